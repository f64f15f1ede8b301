import { type Context, evidenceTexts } from '../core/context.js';
import { askJudge, type Judge } from '../core/judge.js';
import { type Judgment, type Status, unitScore, usageOf } from '../core/judgment.js';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.js';
import type { LoggedContext } from '../loop/guard/replay.js';
import { endedInFault, type Outcome } from '../loop/outcome.js';
import type { Assistant } from '../loop/self-evaluating.js';
import type { Finding, PartResult, Row } from './row.js';

const MAX_REASONING = 2000;
const NONE: readonly never[] = Object.freeze([]);

/** All of a row that a judge may see. It is built field by field, so the id, label, group and scores cannot slip in. */
export function contextOf(row: Row): Context {
  const { input, output, evidence, messages, toolCalls, expected, expectedToolCalls, tags, metadata, criterion } = row;
  return {
    input,
    output,
    evidence,
    messages,
    toolCalls,
    expected,
    expectedToolCalls,
    tags,
    metadata,
    criteria: typeof criterion === 'string' ? [criterion] : criterion,
  };
}

export async function judgeRow(judge: Judge, row: Row, signal: AbortSignal): Promise<Finding> {
  const logged: LoggedContext = { ...contextOf(row), conversation: row.conversation };
  const judgment = await askJudge(judge, logged, { signal });
  const { status, reasoning, code, durationMs = 0 } = judgment;
  return {
    status,
    score: scoreOf(judgment),
    reasoning: shortened(reasoning),
    code,
    models: modelsOf([judgment]),
    parts: partsOf(judgment.checks, judge.name, ''),
    usage: usageOf([judgment]),
    durationMs,
  };
}

/** Takes another judge's score in place of a judgment. */
export function recordedFinding({ recorded = {} }: Row, name: string, threshold: number): Finding {
  const key = findName(Object.keys(recorded), name);
  const score = key === undefined ? undefined : recorded[key];
  if (score === undefined) return errorFinding('missing_score', `The row has no recorded score "${name}".`);
  const passes = score >= threshold;
  const reasoning = `The recorded score is ${passes ? 'at or above' : 'below'} ${threshold}.`;
  return {
    status: passes ? 'PASS' : 'FAIL',
    score,
    reasoning,
    models: NONE,
    parts: NONE,
    usage: NO_USAGE,
    durationMs: 0,
  };
}

/** The name as written, else the only one that differs from it in letter case. */
export function findName(names: readonly string[], wanted: string): string | undefined {
  if (names.includes(wanted)) return wanted;
  const alike = names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
  return alike.length === 1 ? alike[0] : undefined;
}

export function errorFinding(code: string, reasoning: string): Finding {
  return { status: 'ERROR', reasoning, code, models: NONE, parts: NONE, usage: NO_USAGE, durationMs: 0 };
}

/** Runs the whole loop on a row that has no output. */
export async function runRow(assistant: Assistant<unknown>, row: Row, signal: AbortSignal): Promise<Finding> {
  const starts: number[] = [];
  let isWriting = false;
  const outcome = await assistant.run(contextOf(row), {
    signal,
    onEvent({ type }) {
      if (type === 'attempt') starts.push(performance.now());
      if (type === 'attempt' || type === 'draft') isWriting = type === 'attempt';
    },
  });
  const ended = performance.now();
  const { status, reason, code, response, history, usage, durationMs } = outcome;
  const attempts = usageByAttempt(outcome).map((spent, at) => ({
    usage: spent,
    durationMs: Math.round((starts[at + 1] ?? ended) - (starts[at] ?? ended)),
  }));
  const passed = history.findLast(({ draft }) => draft === response);
  const passedAt = passed && (history.find(({ evaluation }) => evaluation?.decision === 'ACCEPT') ?? passed).attempt;
  const last = passed ?? history.at(-1);
  const issues = [...(last?.validationIssues ?? []), ...(last?.evaluationIssues ?? [])].join(' ');
  const silence = reason === 'timeout' && isWriting ? 'The generator gave no answer. ' : '';
  return {
    status: statusOf(outcome),
    reasoning: shortened(silence + (outcome.message ?? (issues || 'Every mandatory judge passed.'))),
    code,
    models: modelsOf(history.flatMap(({ judgments }) => judgments)),
    parts: partsOf(last?.judgments ?? [], 'loop', ''),
    usage,
    durationMs,
    gathered: gatheredBy(outcome, row),
    run: {
      status,
      reason,
      attempts,
      passedAt,
      response: response ?? undefined,
      draft: response === null ? last?.draft : undefined,
    },
  };
}

/** With these the row can be judged again. A bot that reports no calls has made none. */
function gatheredBy({ request }: Outcome<unknown>, row: Row): Finding['gathered'] {
  const own = new Set(evidenceTexts(row.evidence));
  const evidence = request?.evidence?.filter((piece) => !own.has(typeof piece === 'string' ? piece : piece.text));
  return { evidence, toolCalls: request?.toolCalls?.slice(row.toolCalls?.length) };
}

/** The judges' tokens are known for each attempt. The generator's are known for the run, and are shared out evenly. */
function usageByAttempt({ attempts, history, usage, reason }: Outcome<unknown>): Usage[] {
  // A draft that came back unchanged shows its earlier judgments, which were not paid for again.
  const paid = reason === 'no_progress' ? history.slice(0, -1) : history;
  const judging = Array.from({ length: attempts }, (_, at) => usageOf(paid[at]?.judgments ?? []));
  const judged = addUsage(...judging);
  const shareOf = (kind: keyof Usage, at: number): number => Math.floor((usage[kind] - judged[kind] + at) / attempts);
  return judging.map((own, at) =>
    addUsage(own, { inputTokens: shareOf('inputTokens', at), outputTokens: shareOf('outputTokens', at) }),
  );
}

function statusOf(outcome: Outcome<unknown>): Status {
  if (endedInFault(outcome) || outcome.reason === 'judge_error') return 'ERROR';
  return outcome.status === 'ACCEPTED' ? 'PASS' : outcome.status === 'HUMAN_REVIEW' ? 'ABSTAIN' : 'FAIL';
}

function scoreOf(judgment: Judgment): number | undefined {
  if (judgment.status === 'ERROR') return undefined;
  if (judgment.status !== 'ABSTAIN') return unitScore(judgment);
  if (judgment.probability !== undefined) return judgment.probability;
  // A policy that abstains ranks by its doubtful judges, provided that each of them gave a probability.
  const doubts = judgment.checks.filter(({ status }) => status === 'ABSTAIN').map(scoreOf);
  if (doubts.length === 0 || doubts.includes(undefined)) return undefined;
  return Math.min(...judgment.checks.flatMap((check) => scoreOf(check) ?? []));
}

/** The judges among these checks, juries' members, and criteria. Sentences and claims differ from row to row. */
function partsOf(checks: readonly Judgment[], judge: string, path: string): PartResult[] {
  return checks.flatMap((check): PartResult[] => {
    const { name, status } = check;
    if (check.criterionId !== undefined) return [{ judge, criterion: name, status, score: scoreOf(check) }];
    if (check.durationMs === undefined || check.span) return [];
    const own = path + name;
    return [{ judge: own, status, score: scoreOf(check) }, ...partsOf(check.checks, own, `${own} > `)];
  });
}

function modelsOf(judgments: readonly Judgment[]): string[] {
  const named = judgments.flatMap(({ model, checks }) => [...(model ? [model] : []), ...modelsOf(checks)]);
  return [...new Set(named)].sort();
}

function shortened(reasoning: string): string {
  return reasoning.length > MAX_REASONING ? `${reasoning.slice(0, MAX_REASONING)}…` : reasoning;
}
