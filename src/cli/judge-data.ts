import { accessSync, constants, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { abortError } from '../core/deadline.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import type { DataSet } from '../measure/data/data-set.js';
import { type JudgeRowsOptions, judgeRows, type Method } from '../measure/judge-rows.js';
import { byRecordedScore, defaultConcurrency, requireRecorded } from '../measure/methods.js';
import type { Row, RowResult } from '../measure/row.js';
import { cacheFolder } from '../models/embedded/hub/cache.js';
import { VENDORS } from '../models/hosted/vendors.js';
import { isEmbedded } from '../models/load-model.js';
import { concurrencyOf, type DataFlags, dataSetOf, thresholdOf } from './data-flags.js';
import { interruptSignal } from './interrupt.js';
import { progressBar } from './progress-bar.js';
import type { RowJudgeOptions, RowJudges, RowKind } from './row-judges.js';
import { say } from './terminal.js';

/** After Ctrl-C, the rows under way are already being paid for, so they may finish. */
const GRACE_MS = 5000;
const HOSTED_CALLS = 32;

type Rows = AsyncIterable<Row> & { readonly size: number };

export interface OpenData {
  readonly path: string;
  readonly dataSet: DataSet;
  /** Aborts at Ctrl-C. */
  readonly signal: AbortSignal;
}

export interface JudgeDataOptions extends RowJudgeOptions {
  /** The rows to judge. Default: all. */
  readonly rows?: Rows;
  /** Keeps each row's input and output in its result. */
  readonly keepText?: boolean;
  /** Sees every row that a judge will get, before any model is loaded. */
  readonly inspect?: (row: Row, kind: RowKind) => void;
  /** Sees each judge, before it is asked about any row. */
  readonly admit?: (judge: Judge) => Promise<void>;
}

export interface JudgedData {
  readonly results: readonly RowResult[];
  /** None under `--recorded`. Two when, with no policy, only some rows have a criterion. */
  readonly judges: readonly Judge[];
  /** How many results came from an unfinished earlier run. */
  readonly resumed: number;
  /** The model or the bot that answered the rows with no output. */
  readonly generator?: string;
  /** What the models' calls cost, if the policy prices them and no row was resumed. */
  readonly cost?: number;
}

/** Reads and checks DATA. */
export async function openData(path: string, flags: DataFlags): Promise<OpenData> {
  const { recorded } = flags;
  if (recorded !== undefined && (flags.policy ?? flags.model ?? flags.judgeModel ?? flags.criterion) !== undefined) {
    throw new ConfigError(
      '--recorded takes the place of a judge: leave out --policy, --model, --judge-model and --criterion.',
    );
  }
  // Left alone, V8 lets the heap reach four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  const signal = interruptSignal();
  const dataSet = await dataSetOf(path, flags, signal);
  if (dataSet.unread.length > 0 && !flags.quiet)
    say(`Columns that are not read: ${dataSet.unread.slice(0, 12).join(', ')}.`);
  if (recorded !== undefined) requireRecorded(dataSet, recorded);
  return { path, dataSet, signal };
}

/** Judges the rows as the flags say, with progress and resuming. Ctrl-C throws `cancelled`. */
export async function judgeData(opened: OpenData, flags: DataFlags, options: JudgeDataOptions): Promise<JudgedData> {
  const { path, dataSet, signal } = opened;
  const { rows = dataSet, keepText } = options;
  const [threshold, wanted] = [thresholdOf(flags), concurrencyOf(flags)];
  const common = { keepText, signal, graceMs: GRACE_MS };
  if (flags.recorded !== undefined) {
    const method = byRecordedScore(flags.recorded, threshold);
    return { judges: [], ...(await withProgress(rows, flags, { ...common, concurrency: 1, methodFor: () => method })) };
  }

  const { loadRowJudges, rowKinds } = await import('./row-judges.js');
  const kindOf = await rowKinds(flags, options);
  const kinds = await kindsIn(opened, kindOf, options);
  const { withModules } = await import('./with-policy.js');
  return withModules(async () => {
    const loaded = await loadRowJudges(kinds, flags, signal, options);
    try {
      for (const judge of loaded.judges) await options.admit?.(judge);
      const judged = await withProgress(rows, flags, {
        ...common,
        concurrency: concurrencyFor(loaded, wanted),
        journal: journalFor(path, loaded, flags),
        methodFor: (row) => loaded.methods.get(kindOf(row)) as Method,
      });
      const cost = judged.resumed === 0 ? loaded.cost() : undefined;
      return { judges: loaded.judges, generator: loaded.generators[0], cost, ...judged };
    } finally {
      await loaded.close();
    }
  });
}

/** Finds what the rows need, and refuses those that would waste a model's time. */
async function kindsIn(
  { dataSet, signal }: OpenData,
  kindOf: (row: Row) => RowKind,
  { rows = dataSet, inspect }: JudgeDataOptions,
): Promise<Set<RowKind>> {
  const kinds = new Set<RowKind>();
  let labelledRequests = 0;
  for await (const row of rows) {
    if (signal.aborted) throw abortError(signal);
    if (row.error !== undefined) continue;
    inspect?.(row, kindOf(row));
    kinds.add(kindOf(row));
    if (row.output !== undefined) continue;
    const hasRequest = row.input?.trim() || row.messages?.length;
    // A label and an unread column, but no output: most likely that column is the output.
    if (!hasRequest || (row.label && dataSet.unread.length > 0)) {
      const instead = hasRequest ? ', or run the loop with --column label=' : ', or use --recorded';
      throw new ConfigError(
        `${dataSet.name}: the row ${row.id} has no output to judge: add one, name its column with --column output=NAME${instead}.`,
      );
    }
    if (row.label) labelledRequests++;
  }
  if (labelledRequests > 0)
    say(
      `Warning: ${labelledRequests} rows have a label and no output. They run the loop, and their labels are not used.`,
    );
  return kinds;
}

/** Never more rows than a model serves at once, since a wait in its queue would count against the row's deadline. */
function concurrencyFor({ judges, generators }: RowJudges, wanted: number | undefined): number {
  let rows = wanted ?? defaultConcurrency(judges, generators);
  for (const model of [...judges.flatMap((judge) => judge.models ?? []), ...generators]) {
    const most = isEmbedded(model) ? 1 : (VENDORS[model.split(':')[0] ?? '']?.limits?.concurrency ?? HOSTED_CALLS);
    if (rows <= most) continue;
    say(`--concurrency is lowered to ${most}, as ${model} serves no more at once.`);
    rows = most;
  }
  return rows;
}

/** One journal for each data file and judge, so that evaluations side by side leave each other alone. */
function journalFor(data: string, { methods }: RowJudges, { fresh }: DataFlags): string | undefined {
  const fingerprints = [...methods.values()].flatMap(({ fingerprint }) => fingerprint ?? []);
  if (fingerprints.length === 0) return undefined;
  const folder = join(cacheFolder(process.env), 'eval');
  const path = join(folder, `${fingerprintOf(resolve(data), fingerprints).slice(0, 24)}.jsonl`);
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    if (fresh) rmSync(path, { force: true });
    return path;
  } catch (thrown) {
    say(`Warning: this run cannot be resumed (${messageOf(thrown)}): set VERIDICT_CACHE_DIR.`);
    return undefined;
  }
}

async function withProgress(
  rows: Rows,
  { quiet }: DataFlags,
  options: JudgeRowsOptions,
): Promise<Omit<JudgedData, 'judges'>> {
  const bar = quiet ? undefined : progressBar(rows.size);
  let [kept, resumed] = [0, 0];
  const onResult = (result: RowResult, wasResumed: boolean): void => {
    if (result.status !== 'ERROR') kept++;
    if (wasResumed) resumed++;
    bar?.add(result, wasResumed);
  };
  try {
    const results = await judgeRows(rows, { ...options, onResult }).finally(() => bar?.stop());
    if (resumed > 0)
      say(`Resumed: ${resumed} of ${rows.size} results come from an unfinished run. --fresh judges all rows again.`);
    return { results, resumed };
  } catch (thrown) {
    if (!options.signal?.aborted) throw thrown;
    const next = options.journal ? 'run the same command to resume' : 'only a judge with a fingerprint can be resumed';
    throw new VeridictError('cancelled', `Stopped after ${kept} of ${rows.size} rows: ${next}.`);
  }
}
