import { binomialCdf } from './binomial.js';
import { type Grouped, numberGroups } from './bootstrap.js';
import { seededRandom } from './random.js';

/** Whether one row came out well in the earlier result and in the later one. */
export interface Pair extends Grouped {
  readonly before: boolean;
  readonly after: boolean;
}

export interface PairedTest {
  readonly better: number;
  readonly worse: number;
  /** Two-sided: the chance of so lopsided a change if neither result were truly better. */
  readonly pValue: number;
  /** Whether `pValue` is at most 0.05. */
  readonly significant: boolean;
}

const FLIPS = 4000;

/** McNemar's exact test. Rows of a group move together, so with groups it flips the sign of each group's net change. */
export function pairedTest(pairs: readonly Pair[]): PairedTest {
  const changed = pairs.filter(({ before, after }) => before !== after);
  const { groupOf, groups } = numberGroups(changed);
  const nets = new Int32Array(groups);
  for (const [at, { after }] of changed.entries()) (nets[groupOf[at] as number] as number) += after ? 1 : -1;
  const pValue = signFlipTest(nets.filter((net) => net !== 0));
  const better = changed.filter(({ after }) => after).length;
  return { better, worse: changed.length - better, pValue, significant: pValue <= 0.05 };
}

function signFlipTest(nets: Int32Array): number {
  if (new Set(nets.map(Math.abs)).size <= 1) {
    const up = nets.filter((net) => net > 0).length;
    return Math.min(1, 2 * binomialCdf(Math.min(up, nets.length - up), nets.length, 0.5));
  }
  const seen = Math.abs(nets.reduce((sum, net) => sum + net, 0));
  const random = seededRandom(1);
  let asExtreme = 1;
  for (let flip = 0; flip < FLIPS; flip++) {
    let sum = 0;
    for (const net of nets) sum += random() < 0.5 ? net : -net;
    if (Math.abs(sum) >= seen) asExtreme++;
  }
  return asExtreme / (FLIPS + 1);
}
