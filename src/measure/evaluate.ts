import { ConfigError, requireWholeNumber } from '../core/errors.js';
import { type Judge, requireJudge } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord } from '../core/record.js';
import type { Assistant } from '../loop/self-evaluating.js';
import type { GivenContext } from '../text/conversation/context.js';
import { columnsOf } from './data/columns.js';
import { isDataSet, readDataSet } from './data/data-set.js';
import { unnested } from './data/nested.js';
import { rowReader } from './data/to-row.js';
import { judgeRows, MAX_CONCURRENCY, type Method } from './judge-rows.js';
import { byJudge, byLoop, byRecordedScore, defaultConcurrency } from './methods.js';
import type { Row, RowResult } from './row.js';
import { type Summary, summarize } from './summary.js';

/** A row as a program gives it: the id is optional, and evidence may be one string. */
export type GivenRow = Omit<Row, 'id' | 'evidence' | 'messages'> & {
  readonly messages?: GivenContext['messages'];
  readonly id?: string | number;
  readonly evidence?: string | GivenContext['evidence'];
};

export interface EvaluateDataSetOptions {
  /** For the rows that have an output. */
  readonly judge?: Judge;
  /** For the rows that have none. */
  readonly assistant?: Assistant<unknown>;
  /** The name of a recorded score, in place of both. */
  readonly recorded?: string;
  /** A recorded score at or above it passes. Default: 0.5. */
  readonly threshold?: number;
  /** Rows at once. Default: 4, or 1 if the judge builds or asks an embedded model. */
  readonly concurrency?: number;
  /** A file that keeps results as they come, for resuming. It is deleted when a run ends with no error row. */
  readonly journal?: string;
  /** Any text that changes when the assistant does. Without it, the assistant's rows are not resumed. */
  readonly assistantVersion?: string;
  /** Keeps each row's input and output in its result, for a report. */
  readonly keepText?: boolean;
  readonly signal?: AbortSignal;
  /** Hears each result as it comes. */
  readonly onResult?: (result: RowResult, wasResumed: boolean) => void;
}

/** The rates, and each row's result in the rows' order. */
export interface DataSetEvaluation extends Summary {
  readonly results: readonly RowResult[];
}

const OPTIONS = [
  'judge',
  'assistant',
  'recorded',
  'threshold',
  'concurrency',
  'journal',
  'assistantVersion',
  'keepText',
  'signal',
  'onResult',
] satisfies (keyof EvaluateDataSetOptions)[];

/**
 * Judges every row of a file, a data set or a list, and measures the judge against the labels. It rejects for bad data
 * or an abort; a judge's fault is an `ERROR` row.
 *
 * @example const { falseAccept, counts } = await evaluateDataSet('answers.csv', { judge: grounded(checker) });
 */
export async function evaluateDataSet(
  data: string | Iterable<GivenRow> | AsyncIterable<GivenRow>,
  options: EvaluateDataSetOptions,
): Promise<DataSetEvaluation> {
  requireKnownOptions('evaluateDataSet()', options, OPTIONS);
  const { judge, journal, keepText, signal, onResult } = options;
  const methodFor = methodsOf(options);
  const concurrency = options.concurrency ?? defaultConcurrency(judge ? [judge] : []);
  requireWholeNumber('concurrency', concurrency, 1);
  if (concurrency > MAX_CONCURRENCY) throw new ConfigError(`concurrency must be at most ${MAX_CONCURRENCY}.`);
  const rows = typeof data === 'string' ? await readDataSet(data, { signal }) : await rowsOf(data);
  const results = await judgeRows(rows, { methodFor, concurrency, journal, keepText, signal, onResult });
  if (results.length === 0) throw new ConfigError('There are no rows, so nothing was measured: give at least one.');
  return { ...summarize(results), results };
}

function methodsOf(options: EvaluateDataSetOptions): (row: Row) => Method {
  const { judge, assistant, recorded, threshold, assistantVersion } = options;
  if (threshold !== undefined && (recorded === undefined || !Number.isFinite(threshold))) {
    throw new ConfigError('threshold must be a number, and applies only to a recorded score.');
  }
  if (judge !== undefined) requireJudge(judge, 'judge');
  if (assistant !== undefined && typeof assistant?.run !== 'function') {
    throw new ConfigError('assistant must be what selfEvaluating() returns.');
  }
  const judging = judge && byJudge(judge);
  const running = assistant && byLoop(assistant, assistantVersion);
  const method = recorded === undefined ? (judging ?? running) : byRecordedScore(recorded, threshold);
  if (!method || (recorded !== undefined && (judge || assistant))) {
    throw new ConfigError('evaluateDataSet() needs a judge, an assistant or both, or else a recorded score.');
  }
  return (row) => {
    if (running && row.output === undefined) return running;
    if (method !== running) return method;
    throw new ConfigError(`The row ${row.id} has an output: give a judge for it, or leave the output out.`);
  };
}

/** A list is checked in full before any row is judged. A stream can be checked only as it comes. */
async function rowsOf(data: Iterable<GivenRow> | AsyncIterable<GivenRow>): Promise<AsyncIterable<Row>> {
  if (typeof data !== 'object' || data === null || !(Symbol.iterator in data || Symbol.asyncIterator in data)) {
    throw new ConfigError("The data must be a file's path, a data set or a list of rows.");
  }
  if (isDataSet(data)) return data;
  async function* checked(): AsyncGenerator<Row> {
    const fault = ({ line }: { line: number }, problem: string): Error => new ConfigError(`Row ${line}: ${problem}`);
    const columns = columnsOf();
    const toRow = rowReader({ columns, fault });
    let line = 0;
    for await (const given of data) {
      const place = { line: ++line };
      if (!isRecord(given)) throw fault(place, 'A row must be an object, such as { output, label }.');
      const row = toRow(
        unnested({ names: Object.keys(given), values: Object.values(given), place: () => place }, columns),
      );
      if (row) yield row;
    }
  }
  if (Array.isArray(data)) for await (const _ of checked());
  return checked();
}
