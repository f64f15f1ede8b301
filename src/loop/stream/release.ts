import type { Context } from '../../core/context.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import { type Judgment, usageOf } from '../../core/judgment.js';
import { addUsage } from '../../core/usage.js';
import { decide } from '../decide.js';
import { draftContext } from '../drafting.js';
import type { Gate } from '../gate.js';
import { type Ruling, withStatus } from '../ruling.js';
import { canSpend, type Run } from '../run.js';
import type { Settings } from '../settings.js';
import { askInTiers, type TierResult } from '../tiers.js';
import type { GrowingAnswer } from './answer.js';
import { type StreamGates, streamGates } from './gates.js';

/** What a streamed run keeps from one attempt to the next. */
export interface Stream extends StreamGates {
  /** All that the reader has been given. */
  released: string;
  /** The white space before the sentence that failed last. */
  gap?: string;
  /** The finished text has failed, so an addition is shown only if it wins acceptance. */
  isAdding: boolean;
  /** The last attempt broke off, so the released text is no whole answer. */
  isCutOff: boolean;
  /** These get no second chance, unless the sources have grown. */
  readonly failed: Failure[];
  readonly onText: (text: string) => void;
}

/** What the judges said of a text. */
export interface Finding extends TierResult {
  readonly text: string;
  /** It failed before, and was not judged again. */
  readonly isRepeat?: boolean;
}

interface Failure extends Finding {
  /** The shortest beginning that is known to hold the fault. */
  readonly upTo: string;
  /** It failed as a finished text, so more text may save it. */
  readonly isWhole?: boolean;
  readonly sources: number;
}

/** With no early judge, nothing is shown before all is accepted. So it is with a schema, since half of JSON is of no use. */
export function openStream(settings: Settings, request: Context, onText: Stream['onText']): Stream {
  if (typeof onText !== 'function') throw new ConfigError('onText must be a function.');
  const hasCriteria = request.criteria?.some((criterion) => typeof criterion === 'string' || !criterion.incremental);
  const gates = streamGates(settings.readValue ? [] : settings.mandatory, hasCriteria);
  return { ...gates, released: '', isAdding: false, isCutOff: false, failed: [], onText };
}

export function passed({ rulings, unpaid }: TierResult): boolean {
  return !unpaid && decide(rulings).decision === 'ACCEPT';
}

/** Whether more text cannot help. An abstention is not that: a longer text may settle it. */
export function stops({ rulings, unpaid }: TierResult): boolean {
  return unpaid || withStatus(rulings, 'FAIL').length + withStatus(rulings, 'ERROR').length > 0;
}

/** Gives the reader what is new in a text that every early judge has passed. */
export function release({ signal }: Run, stream: Stream, text: string): void {
  if (!signal.aborted && !stream.isAdding) show(stream, text);
}

/** A listener's fault is a warning, and changes nothing about the run. */
export function show(stream: Stream, text: string): void {
  const more = text.slice(stream.released.length);
  if (more === '') return;
  stream.released = text;
  (async () => stream.onText(more))().catch((thrown: unknown) =>
    process.emitWarning(`An onText listener threw: ${messageOf(thrown)}`, 'VeridictWarning'),
  );
}

/** Asks some gates, and counts their tokens. */
export function ask(run: Run, gates: readonly Gate[], context: Context): Promise<TierResult> {
  return askInTiers(gates, context, {
    signal: run.signal,
    shortCircuit: run.settings.shortCircuit,
    canSpend: () => canSpend(run),
    onRuling({ judgment }) {
      run.state.usage = addUsage(run.state.usage, usageOf([judgment]));
    },
  });
}

/** A context for the early judges, without the request's criteria that wait for the end. */
export function earlyContext(context: Context): Context {
  if (!context.criteria) return context;
  const criteria = context.criteria.filter((criterion) => typeof criterion !== 'string' && criterion.incremental);
  return { ...context, criteria: criteria.length > 0 ? criteria : undefined };
}

/** The earlier failure of a beginning of this text, if it has had one. */
export function failedBefore(run: Run, stream: Stream, answer: GrowingAnswer, text: string): Finding | undefined {
  const earlier = stream.failed.find(
    ({ upTo, isWhole, sources }) =>
      sources === sourcesOf(run) &&
      (isWhole ? answer.isClosed && text === upTo : answer.ends.includes(upTo.length) && text.startsWith(upTo)),
  );
  return earlier && { ...earlier, isRepeat: true };
}

export async function judgeBeginning(run: Run, stream: Stream, answer: GrowingAnswer, text: string): Promise<Finding> {
  const context = earlyContext(draftContext(run, text, { unfinished: true }));
  return failedBefore(run, stream, answer, text) ?? { text, ...(await ask(run, stream.early, context)) };
}

/**
 * After a failure of several sentences at once, releases those before the first bad one, and notes that one. The
 * judges' spans say where to look, and without them it halves the range.
 */
export async function releaseUpToFault(run: Run, stream: Stream, answer: GrowingAnswer, found: Finding): Promise<void> {
  const ends = answer.ends.filter((end) => end > stream.released.length && end <= found.text.length);
  const faults = faultsIn(found.rulings);
  const firstFault = Math.min(...faults.map(({ start }) => start));
  let good = -1;
  let bad = faults.length > 0 ? ends.findIndex((end) => end > firstFault) : -1;
  if (bad < 0) bad = ends.length - 1;
  const soonestEnd = Math.min(...faults.map(({ end }) => end));
  let upTo = found.text.slice(
    0,
    ends.find((end) => end >= soonestEnd),
  );
  let next = faults.length > 0 ? bad - 1 : (good + bad) >> 1;
  while (next > good && !stream.isAdding) {
    const shorter = await judgeBeginning(run, stream, answer, found.text.slice(0, ends[next]));
    if (passed(shorter)) {
      good = next;
      release(run, stream, shorter.text);
    } else {
      bad = next;
      if (withStatus(shorter.rulings, 'FAIL').length > 0) upTo = shorter.text;
    }
    next = (good + bad) >> 1;
  }
  stream.failed.push({ ...found, upTo, sources: sourcesOf(run) });
  stream.gap = /^\s*/.exec(found.text.slice(stream.released.length))?.[0];
}

/** The places that failed judgments point to. */
export function faultsIn(rulings: readonly Ruling[]): NonNullable<Judgment['span']>[] {
  const within = ({ status, span, checks }: Judgment): NonNullable<Judgment['span']>[] =>
    status === 'FAIL' ? [...(span ? [span] : []), ...checks.flatMap(within)] : [];
  return rulings.flatMap(({ judgment }) => within(judgment));
}

export function sourcesOf({ state }: Run): number {
  return state.evidence.length + state.toolCalls.length;
}
