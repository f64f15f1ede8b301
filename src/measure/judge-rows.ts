import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { abortError } from '../core/deadline.js';
import { messageOf, VeridictError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { withoutAbsent } from '../core/record.js';
import { shorten } from '../text/quoting.js';
import { contextOf, errorFinding } from './finding.js';
import { openJournal } from './journal.js';
import { answerOf, type Finding, type Row, type RowResult } from './row.js';

export const MAX_CONCURRENCY = 256;
const MAX_BUSY_MS = 50;

/** How one row gets its finding. */
export interface Method {
  /** A hash of all that decides the finding. Without one, nothing is journalled. */
  readonly fingerprint?: string;
  find(row: Row, signal: AbortSignal): Finding | Promise<Finding>;
}

const BY_RECORDED_ERROR: Method = {
  find: ({ error = '' }) =>
    errorFinding('recorded_error', `The file has an error in place of this answer: ${shorten(error, 500)}`),
};

export interface JudgeRowsOptions {
  methodFor(row: Row): Method;
  readonly concurrency: number;
  readonly journal?: string;
  readonly keepText?: boolean;
  readonly signal?: AbortSignal;
  /** How long the rows under way may still take once the signal has aborted. */
  readonly graceMs?: number;
  onResult?(result: RowResult, wasResumed: boolean): void;
}

/** Judges rows, several at once, and gives their results in the rows' order. An abort rejects. */
export async function judgeRows(rows: AsyncIterable<Row>, options: JudgeRowsOptions): Promise<RowResult[]> {
  const { methodFor, concurrency, keepText, signal, graceMs = 0, onResult } = options;
  if (signal?.aborted) throw abortError(signal);
  const journal = options.journal === undefined ? undefined : await openJournal(options.journal);
  const underWay = new AbortController();
  setMaxListeners(0, underWay.signal);
  let timer: NodeJS.Timeout | undefined;
  const windUp = (): void => {
    timer = setTimeout(() => underWay.abort(signal?.reason), graceMs);
  };
  signal?.addEventListener('abort', windUp, { once: true });

  const share = sharer();
  async function resultOf(row: Row): Promise<RowResult> {
    const { fingerprint, find } = row.error === undefined ? methodFor(row) : BY_RECORDED_ERROR;
    const hash = contentHash(row);
    const key = journal && fingerprint && shortHash(hash, fingerprint);
    const resumed = key ? journal?.take(key) : undefined;
    const finding = resumed ?? (await failingClosed(() => find(row, underWay.signal)));
    if (key && !resumed && finding.status !== 'ERROR') journal?.add(key, finding);
    // Field by field, so that all results have one compact layout.
    const result: RowResult = {
      id: row.id,
      // A label is about an output that a person saw, and says nothing of a draft that the loop has just written.
      label: finding.run ? undefined : row.label,
      group: share(row.group),
      drawn: row.drawn,
      status: finding.status,
      score: finding.score,
      reasoning: share(finding.reasoning),
      code: finding.code,
      models: share(finding.models),
      parts: share(finding.parts.map(share)),
      usage: share(finding.usage),
      durationMs: finding.durationMs,
      run: finding.run,
      hash,
      requestHash: shortHash(row.input, row.messages),
      tags: share(row.tags),
      input: keepText ? row.input : undefined,
      output: keepText && row.error === undefined ? answerOf({ output: row.output, run: finding.run }) : undefined,
      context: keepText ? restOf(row, finding) : undefined,
    };
    if (!underWay.signal.aborted) onResult?.(result, resumed !== undefined);
    return result;
  }

  const results: RowResult[] = [];
  const iterator = rows[Symbol.asyncIterator]();
  const faults: unknown[] = [];
  let asked = 0;
  let lastPause = performance.now();
  async function work(): Promise<void> {
    while (faults.length === 0 && !signal?.aborted) {
      const index = asked++;
      const next = await iterator.next();
      if (next.done || signal?.aborted) return;
      results[index] = await resultOf(next.value);
      if (performance.now() - lastPause < MAX_BUSY_MS) continue;
      // Free judges never wait, which would starve timers and Ctrl-C.
      await setImmediate();
      lastPause = performance.now();
    }
  }

  await Promise.all(Array.from({ length: concurrency }, () => work().catch((thrown) => faults.push(thrown))));
  clearTimeout(timer);
  signal?.removeEventListener('abort', windUp);
  if (signal?.aborted) faults.push(abortError(signal));
  journal?.close({ discard: faults.length === 0 && results.every(({ status }) => status !== 'ERROR') });
  await iterator.return?.();
  if (faults.length > 0) throw faults[0];
  return results;
}

/** A hash of all that a judge is shown of a row. */
export function contentHash(row: Row): string {
  return shortHash(contextOf(row));
}

function restOf(row: Row, { gathered }: Finding): RowResult['context'] {
  const { input, output, tags, ...rest } = contextOf(row);
  const evidence = gathered?.evidence?.length ? [...(rest.evidence ?? []), ...gathered.evidence] : rest.evidence;
  const toolCalls = gathered?.toolCalls ? [...(rest.toolCalls ?? []), ...gathered.toolCalls] : rest.toolCalls;
  return withoutAbsent({ ...rest, evidence, toolCalls });
}

async function failingClosed(find: () => Finding | Promise<Finding>): Promise<Finding> {
  try {
    return await find();
  } catch (thrown) {
    return errorFinding(thrown instanceof VeridictError ? thrown.code : 'exception', messageOf(thrown));
  }
}

/** 96 bits, in a string of its own: a slice would keep the whole hash in memory. */
function shortHash(...parts: readonly unknown[]): string {
  return Buffer.from(fingerprintOf(...parts), 'hex').toString('hex', 0, 12);
}

const MAX_VALUES = 2000;

/**
 * Gives a function that returns one copy for equal values. Most rows get the same few reasons and verdicts, so a large
 * evaluation keeps each only once.
 */
function sharer(): <T>(value: T) => T {
  const copies = new Map<string, unknown>();
  return <T>(value: T): T => {
    if (value === undefined) return value;
    const json = JSON.stringify(value);
    if (!copies.has(json)) {
      if (copies.size >= MAX_VALUES) copies.clear();
      // Parsing also frees a string from the larger text that it was cut from.
      copies.set(json, typeof value === 'string' ? JSON.parse(json) : value);
    }
    return copies.get(json) as T;
  };
}
