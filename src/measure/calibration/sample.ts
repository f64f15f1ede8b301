import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import { rowKey } from '../../judges/grounding/fitted.js';
import type { DataSet } from '../data/data-set.js';
import { contextOf } from '../finding.js';
import type { Row } from '../row.js';
import { criteriaKey } from './certified.js';

const SOURCES = {
  review: 'the review queue, which holds only doubtful drafts',
  seeded: 'probe, whose seeded faults are no sample of real ones',
  audit: 'an audit, which draws only from accepted runs',
};

/** The labelled rows of a data set. */
export interface Sample extends AsyncIterable<Row> {
  readonly dataSet: DataSet;
  readonly size: number;
  /** The `criteriaKey` of each list of criteria that a judge will get. */
  readonly criteria: readonly string[];
}

/** Refuses, before any row is paid for, data that cannot be a labelled random sample. */
export async function sampleOf(dataSet: DataSet, recorded: string | undefined): Promise<Sample> {
  const { name } = dataSet;
  const criteria = new Set<string>();
  let size = 0;
  for await (const row of dataSet) {
    const { id, label, drawn, output } = row;
    if (drawn !== undefined && drawn !== 'random') {
      throw new ConfigError(
        `${name}: the row ${id} comes from ${SOURCES[drawn]}: calibrate on a random sample of all drafts.`,
      );
    }
    if (!label) continue;
    size++;
    if (recorded !== undefined) continue;
    if (output === undefined) {
      throw new ConfigError(
        `${name}: the row ${id} has a label but no output: add one, or name its column with --column output=NAME.`,
      );
    }
    criteria.add(criteriaKey(contextOf(row).criteria));
  }
  if (size === 0)
    throw new ConfigError(
      `${name} has no labels: give each row a label, pass or fail, or name their column with --column label=NAME.`,
    );
  return {
    dataSet,
    size,
    criteria: [...criteria].sort(),
    async *[Symbol.asyncIterator]() {
      for await (const row of dataSet) if (row.label) yield row;
    },
  };
}

/** A judge looks better than it is on the rows that it was fitted to, so a certificate from them would be false. */
export async function requireUnseen(sample: Sample, judge: Judge): Promise<void> {
  const seen = new Set(judge.lineage?.fittedRows);
  if (seen.size === 0) return;
  const ids: string[] = [];
  for await (const row of sample) if (seen.has(rowKey(row))) ids.push(row.id);
  if (ids.length === 0) return;
  throw new ConfigError(
    `${sample.dataSet.name}: "veridict fit" has seen ${ids.length} of these rows, such as ${ids[0]}: calibrate on a fresh sample.`,
  );
}
