import { ConfigError } from '../../core/errors.js';
import type { DataSet } from '../data/data-set.js';

const SOURCES = {
  review: 'the review queue, which holds only doubtful drafts',
  audit: 'an audit, which draws only from accepted runs',
};

/** Refuses, before any row is paid for, data that cannot be a labelled random sample. Gives the number of labels. */
export async function requireSample(dataSet: DataSet, recorded: string | undefined): Promise<number> {
  const { name } = dataSet;
  if (recorded !== undefined && !dataSet.recorded.includes(recorded)) {
    throw new ConfigError(
      `No row of ${name} has the recorded score "${recorded}". It has: ${dataSet.recorded.join(', ') || 'none'}.`,
    );
  }
  let labels = 0;
  for await (const { id, label, drawn, output } of dataSet) {
    if (drawn !== undefined && drawn !== 'random') {
      throw new ConfigError(
        `${name}: the row ${id} comes from ${SOURCES[drawn]}: calibrate on a random sample of all drafts.`,
      );
    }
    if (label && output === undefined && recorded === undefined) {
      throw new ConfigError(
        `${name}: the row ${id} has a label but no output: add one, or name its column with --column output=NAME.`,
      );
    }
    if (label) labels++;
  }
  if (labels === 0) throw new ConfigError(`${name} has no labels: give each row a label, pass or fail.`);
  return labels;
}
