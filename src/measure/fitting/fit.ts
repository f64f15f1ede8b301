// `veridict fit`: the embedded grounding judge, fitted to a user's labels and measured on rows that it did not see.
import { abortError } from '../../core/deadline.js';
import { ConfigError, messageOf, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { checkerName, type FittedWeights, rowKey, WEIGHTS_FORMAT } from '../../judges/grounding/fitted.js';
import { readersOf } from '../../judges/grounding/readers.js';
import type { Weights } from '../../judges/grounding/scale.js';
import { GROUNDED_WEIGHTS } from '../../judges/grounding/weights.js';
import type { DecisionModel } from '../../models/model.js';
import type { DataSet } from '../data/data-set.js';
import { contextOf } from '../finding.js';
import type { Label, Row } from '../row.js';
import { balancedAccuracy } from '../statistics/balanced-accuracy.js';
import type { Estimate } from '../statistics/bootstrap.js';
import { pairedTest } from '../statistics/paired.js';
import { claimsIn, withAnswer } from './examples.js';
import { type Example, fitWeights, logOddsOf } from './weights.js';

export const FOLDS = 5;
const FEWEST_OF_A_LABEL = 15;
/** Each row's evidence is kept until the fit ends. */
const MOST_ROWS = 5000;
/** Holds the weights to the defaults, so that a few labels cannot undo what many taught. */
const PULL = 2;
/** A gain counts from this many standard errors on, which chance alone gives one time in ten. */
const STANDS_OUT = 1.28;

export interface Fit {
  readonly rows: number;
  /** The rows that the judge could not read. They take no part. */
  readonly skipped: readonly { readonly id: string; readonly reasoning: string }[];
  /** The balanced accuracy of the default weights. */
  readonly before: Estimate;
  /** The same, with each row judged by weights that were fitted without its group. */
  readonly after: Estimate;
  readonly gain: number;
  readonly better: number;
  readonly worse: number;
  /** Absent unless the gain is more than chance. */
  readonly weights?: FittedWeights;
}

interface LabelledExample extends Example {
  readonly label: Label;
  readonly group: string;
}

/** The labelled rows. It refuses, before any model is loaded, data that nothing could be fitted to. */
export async function rowsToFit(dataSet: DataSet): Promise<Row[]> {
  const { name } = dataSet;
  const rows: Row[] = [];
  for await (const row of dataSet) {
    if (!row.label) continue;
    const lacking = row.output === undefined ? 'output' : !row.evidence && !row.toolCalls && 'evidence';
    if (lacking) {
      throw new ConfigError(
        `${name}: the row ${row.id} has a label but no ${lacking}: add it, or name its column with --column ${lacking}=NAME.`,
      );
    }
    if (rows.push(row) > MOST_ROWS)
      throw new ConfigError(`${name} has over ${MOST_ROWS} labelled rows: fit to a sample.`);
  }
  requireEnough(
    name,
    rows.map((row) => ({ label: row.label as Label, group: groupOf(row) })),
  );
  return rows;
}

export async function fitGrounding(
  rows: readonly Row[],
  model: DecisionModel,
  { signal, onRow }: { readonly signal: AbortSignal; onRow(wasRead: boolean): void },
): Promise<Fit> {
  const readers = await readersOf(model);
  const read: LabelledExample[] = [];
  const skipped: { id: string; reasoning: string }[] = [];
  for (const row of rows) {
    const label = row.label as Label;
    try {
      const claims = await withAnswer(readers, contextOf(row), signal, claimsIn);
      const example = { ...claims, isGood: label === 'pass', label, group: groupOf(row), weight: 1 };
      // Most of the careful reader's work is done here, so that the progress that is shown is true.
      await logOddsOf(example, GROUNDED_WEIGHTS);
      read.push(example);
    } catch (thrown) {
      if (signal.aborted) throw abortError(signal);
      skipped.push({ id: row.id, reasoning: messageOf(thrown) });
    }
    onRow(skipped.at(-1)?.id !== row.id);
  }
  if (skipped.length > rows.length / 2) {
    throw new VeridictError(
      'judge_error',
      `${skipped.length} of ${rows.length} rows could not be judged. ${skipped[0]?.reasoning}`,
    );
  }
  requireEnough('What could be judged', read);

  const fit = (some: readonly LabelledExample[]): Promise<Weights> =>
    fitWeights(balanced(some), GROUNDED_WEIGHTS, PULL);
  const [before, after] = [await passes(read, () => GROUNDED_WEIGHTS), await passes(read, await heldOut(read, fit))];
  const [old, fitted] = [accuracyOf(read, before), accuracyOf(read, after)];
  const { better, worse } = pairedTest(
    read.map(({ isGood, group }, at) => ({ group, before: before[at] === isGood, after: after[at] === isGood })),
  );
  const result = {
    rows: read.length,
    skipped,
    before: old,
    after: fitted,
    gain: fitted.value - old.value,
    better,
    worse,
  };
  if (fitted.low <= 0.5 || !isMoreThanLuck(read, before, after)) return result;
  const seen = [...new Set(rows.map(rowKey))].sort();
  return { ...result, weights: { ...WEIGHTS_FORMAT, checker: checkerName(model), weights: await fit(read), seen } };
}

/** Gives each example the weights that were fitted without its fold. Groups are dealt out in the order of their hashes. */
export async function heldOut<T extends { readonly group: string }, W>(
  examples: readonly T[],
  fit: (others: readonly T[]) => Promise<W>,
): Promise<(example: T) => W> {
  const groups = [...new Set(examples.map(({ group }) => group))];
  const order = groups.map((group) => [fingerprintOf(group), group] as const).sort();
  const folds = new Map(order.map(([, group], at) => [group, at % FOLDS]));
  const fitted: W[] = [];
  for (let fold = 0; fold < FOLDS; fold++)
    fitted.push(await fit(examples.filter(({ group }) => folds.get(group) !== fold)));
  return ({ group }) => fitted[folds.get(group) as number] as W;
}

/** Both labels count the same, however few rows one has. */
export function balanced<T extends Example>(examples: readonly T[], total = examples.length): T[] {
  const good = examples.filter(({ isGood }) => isGood).length;
  return examples.map((one) => ({ ...one, weight: total / 2 / (one.isGood ? good : examples.length - good) }));
}

/** Copies of one answer stay together, or each would be measured on weights that had seen it. */
function groupOf(row: Row): string {
  return row.group ?? rowKey(row);
}

function requireEnough(what: string, rows: readonly Pick<LabelledExample, 'label' | 'group'>[]): void {
  const [good, bad] = ['pass', 'fail'].map((wanted) => rows.filter(({ label }) => label === wanted).length) as [
    number,
    number,
  ];
  if (Math.min(good, bad) < FEWEST_OF_A_LABEL) {
    throw new ConfigError(
      `${what} has ${good} rows labelled pass and ${bad} labelled fail, and fitting needs ${FEWEST_OF_A_LABEL} of each: label more, or name their column with --column label=NAME.`,
    );
  }
  const groups = new Set(rows.map(({ group }) => group)).size;
  if (groups < 2)
    throw new ConfigError(
      `${what} has one group of rows, so none can be held out: add other answers, or group them otherwise.`,
    );
}

async function passes(
  examples: readonly LabelledExample[],
  weightsFor: (example: LabelledExample) => Weights,
): Promise<boolean[]> {
  const passed: boolean[] = [];
  for (const example of examples) passed.push((await logOddsOf(example, weightsFor(example))) >= 0);
  return passed;
}

function accuracyOf(examples: readonly LabelledExample[], passed: readonly boolean[]): Estimate {
  return balancedAccuracy(examples.map((one, at) => ({ ...one, status: passed[at] ? 'PASS' : 'FAIL' }))) as Estimate;
}

/** Whether the gain in balanced accuracy stands out from the changes of single rows, by the normal approximation. */
function isMoreThanLuck(
  examples: readonly LabelledExample[],
  before: readonly boolean[],
  after: readonly boolean[],
): boolean {
  const changes = balanced(examples).map(
    ({ isGood, weight }, at) => weight * (Number(after[at] === isGood) - Number(before[at] === isGood)),
  );
  return changes.reduce((sum, change) => sum + change) > STANDS_OUT * Math.hypot(...changes);
}
