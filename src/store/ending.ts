import { randomInt } from 'node:crypto';
import { toContext } from '../core/context.js';
import type { Judgment } from '../core/judgment.js';
import { NO_USAGE } from '../core/usage.js';
import type { HistoryEntry } from '../loop/history.js';
import type { Outcome } from '../loop/outcome.js';
import { actionRowsOf, type NewActionRow } from './actions.js';
import { type Counts, countsOf } from './counts.js';
import { drawAttempt } from './draw.js';
import { type FindSecrets, maskIf } from './mask.js';
import { maskEnding } from './mask-ending.js';
import type { Completion, StoredDraft } from './run.js';
import { type ReviewRow, type RunRow, toColumn, toFlag, toTime } from './sql/tables.js';

const RANDOM_STEPS = 2 ** 47;

/** All that an outcome adds to the store. */
export interface Finished {
  readonly columns: Partial<Omit<RunRow, 'seq'>>;
  readonly items: Omit<ReviewRow, 'seq' | 'decided_at' | 'label' | 'decision' | `claim${string}`>[];
  readonly actions: readonly NewActionRow[];
  readonly counts: Counts;
}

export function finishedOf(row: Omit<RunRow, 'seq'>, completion: Completion, find?: FindSecrets): Finished {
  const { outcome, models = [], freeKey, preferred } = completion;
  const { history, status, usage, requestJudgments } = outcome;
  const now = Date.now();
  const fingerprint = completion.fingerprint === undefined ? row.fingerprint : toColumn(completion.fingerprint);
  const version = completion.version?.version ?? null;
  const final = finalAttempt(outcome);
  const attempts = history.map(({ attempt }) => attempt);
  const drawn = drawAttempt(attempts, final, row.draw_share, randomInt(RANDOM_STEPS) / RANDOM_STEPS);
  const actions = actionRowsOf(row, completion.actions ?? []);
  const heldCalls = actions.filter(({ state }) => state === 'held');
  const held = status === 'HUMAN_REVIEW' && row.kind !== 'shadow' && heldCalls.length === 0;
  const ofRun = { run_id: row.id, policy: row.policy, fingerprint, version, created_at: now };
  const calls = heldCalls.map(({ id }) => ({ ...ofRun, id, attempt: final, held: 1, drawn: 0, served: 0 }) as const);
  const items = [...new Set([held ? final : undefined, drawn])]
    .filter((attempt) => attempt !== undefined)
    .map((attempt, index) => ({
      ...ofRun,
      id: index === 0 ? row.id : `${row.id}.${attempt}`,
      attempt,
      held: toFlag(held && attempt === final),
      drawn: toFlag(attempt === drawn),
      served: toFlag(status === 'ACCEPTED' && attempt === final),
    }));

  const stopped = requestJudgments?.some((judgment) => judgment.status !== 'PASS');
  const given = {
    // `runOf` takes the request's judgments out again, since no caller may see them.
    shown: { ...outcome.toJSON(), id: row.id, ...(stopped && { requestJudgments }) },
    drafts: history.map((entry) => draftOf(entry, preferred)),
  };
  const { shown, drafts } = row.mask ? maskEnding(given, find) : given;
  const request = completion.request && maskIf(row.mask === 1, toContext(completion.request), find);
  const judges = history.flatMap(({ judgments }) => judgments.flatMap(modelsOf));
  return {
    items: [...calls, ...items],
    actions,
    counts: countsOf(outcome, drafts, final),
    columns: {
      status,
      reason: outcome.reason,
      accepted_by: outcome.acceptedBy ?? null,
      fingerprint,
      version,
      generator: row.generator ?? (completion.version ? toColumn(completion.version.generator) : null),
      finished_at: now,
      expires_at: null,
      drawn_attempt: drawn ?? null,
      attempts: outcome.attempts,
      duration_ms: Math.round(outcome.durationMs),
      input_tokens: Math.round(usage.inputTokens),
      output_tokens: Math.round(usage.outputTokens),
      models: JSON.stringify([...new Set([...models, ...judges])]),
      outcome: JSON.stringify(shown),
      drafts: JSON.stringify(drafts),
      ...(request && {
        request: request.json,
        request_masked: request.masked ? 1 : row.request_masked,
      }),
      ...(freeKey && { key_hash: null, request_hash: null }),
    },
  };
}

/** The attempt that was served, which preferred judges can make an earlier one, else the last. 0 if there is none. */
function finalAttempt({ history, response }: Outcome<unknown>): number {
  const served = history.find(({ draft, evaluation }) => draft === response && evaluation?.passed);
  return (served ?? history.at(-1))?.attempt ?? 0;
}

function draftOf(
  { attempt, draft, score, evaluation, judgments: all }: HistoryEntry,
  preferred?: ReadonlySet<Judgment>,
): StoredDraft {
  const judgments = all.map((judgment) =>
    preferred?.has(judgment) ? { ...judgment, preferred: true as const } : judgment,
  );
  return { attempt, draft, masked: false, score, ...(evaluation && { evaluation }), judgments };
}

function modelsOf({ model, checks }: Judgment): string[] {
  return [...(model === undefined ? [] : [model]), ...checks.flatMap(modelsOf)];
}

/** Ends a run that nobody works on any more, and frees its idempotency key for the caller's retry. */
export function interruption(id: string, createdAt: number, cause: string): Completion {
  const message = `${cause} before the run ended: send it again.`;
  return { outcome: faultOutcome(id, createdAt, 'interrupted', message), freeKey: true };
}

/** The outcome of a run that the service, not the loop, had to end. */
export function faultOutcome(id: string, createdAt: number, code: string, message: string): Outcome {
  const fields = {
    id,
    status: 'FAILED',
    reason: 'generator_error',
    response: null,
    code,
    message,
    attempts: 0,
    history: [],
    usage: NO_USAGE,
    startedAt: toTime(createdAt),
    durationMs: 0,
    selfJudged: false,
  } as const;
  return { ...fields, toJSON: () => fields };
}
