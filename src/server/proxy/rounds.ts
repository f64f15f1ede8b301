import { addUsage, type Usage } from '../../core/usage.js';
import { type HistoryEntry, publicEntry } from '../../loop/history.js';
import { type Outcome, type Reason, STATUS_BY_REASON } from '../../loop/outcome.js';
import type { ChatReply, ChatToolCall } from '../../models/model.js';
import type { NewAction } from '../../store/actions.js';
import type { Completion } from '../../store/run.js';
import { parsedValue } from '../../text/conversation/results.js';
import { expiryOf } from '../held-calls.js';
import { isShadow, type Order } from './order.js';
import { type Checked, keyOf } from './tool-calls.js';

/** One run of the loop within a request. All but the last end in tool calls that were denied. */
export interface Round {
  readonly completion: Completion;
  /** The generator's last reply, unchecked. */
  readonly reply?: ChatReply;
  readonly checked?: readonly Checked[];
  /** The tokens of the turn of calls and of their judges, which the loop does not know of. */
  readonly spent?: Usage;
}

/** How a request ends whose last round ended in tool calls. */
export interface Ending {
  readonly reason: Reason | 'tool_calls';
  readonly code?: string;
  readonly message?: string;
  /** The calls that are handed over. */
  readonly calls?: readonly ChatToolCall[];
  /** The last round's doubtful calls wait for a person. */
  readonly holds?: boolean;
}

/** The rounds of one request as one run. */
export function completionOf(order: Order, rounds: readonly Round[], ending?: Ending): Completion {
  const completions = rounds.map(({ completion }) => completion);
  const [first, last] = [completions[0], completions.at(-1)] as [Completion, Completion];
  const models = [
    ...new Set(
      rounds.flatMap(({ completion, reply }) => [...(completion.models ?? []), ...(reply ? [reply.model] : [])]),
    ),
  ];
  if (!ending && rounds.length === 1) return { ...last, models };

  const actions = rounds.flatMap(({ checked = [] }, index) =>
    actionsOf(order, checked, index === rounds.length - 1 ? ending : undefined),
  );
  const history: HistoryEntry[] = [];
  let attempts = 0;
  for (const { outcome } of completions) {
    history.push(...outcome.history.map((entry) => renumbered(entry, attempts + entry.attempt)));
    attempts += outcome.attempts;
  }
  const { startedAt } = first.outcome;
  const changes = {
    ...(ending && endedBy(order, ending, actions)),
    attempts,
    startedAt,
    durationMs: Date.now() - Date.parse(startedAt),
    usage: addUsage(...rounds.flatMap(({ completion, spent }) => [completion.outcome.usage, spent])),
  };
  const toJSON = (): object => ({ ...last.outcome.toJSON(), ...changes, history: history.map(publicEntry) });
  const { requestJudgments } = first.outcome;
  const outcome = { ...last.outcome, ...changes, history, requestJudgments, toJSON } as unknown as Outcome<unknown>;
  const preferred = new Set(completions.flatMap((completion) => [...(completion.preferred ?? [])]));
  return { ...last, request: first.request, outcome, models, preferred, actions };
}

function endedBy(
  { id, policy }: Order,
  { reason, code, message, calls }: Ending,
  actions: readonly NewAction[],
): object {
  const toolCalls = calls?.map((call) => ({ name: call.name, arguments: parsedValue(call.arguments) }));
  if (reason === 'tool_calls') return { status: 'TOOL_CALLS', reason, code, message, fallback: undefined, toolCalls };
  const pending = actions.flatMap(({ action, decision, expiresAt }, index) =>
    decision === 'HUMAN_REVIEW' ? [{ id: `${id}.a${index + 1}`, ...action, expiresAt: expiresAt?.toISOString() }] : [],
  );
  return {
    status: STATUS_BY_REASON[reason],
    reason,
    code,
    message,
    ...(pending.length > 0 && !isShadow(policy) && { pending }),
  };
}

/** The checks that came to something. A call that was only dropped with its turn, or was stored when it was held, is left out. */
function actionsOf(order: Order, checked: readonly Checked[], ending?: Ending): NewAction[] {
  const kept = { DENY: true, ALLOW: ending?.calls !== undefined, HUMAN_REVIEW: ending?.holds === true };
  return checked
    .filter(({ check }) => kept[check.decision] && !check.reason.startsWith('approv'))
    .map(({ check: { action, decision, reason, feedback, judgments } }) => ({
      ...{ action, decision, reason, feedback, judgments },
      ...(decision === 'HUMAN_REVIEW' && { key: keyOf(order), expiresAt: expiryOf(order.policy) }),
    }));
}

function renumbered(entry: HistoryEntry, attempt: number): HistoryEntry {
  const toJSON = (): object => ({ ...publicEntry(entry), attempt });
  return Object.defineProperty({ ...entry, attempt }, 'toJSON', { value: toJSON });
}
