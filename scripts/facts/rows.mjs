import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The rows of a set in the folder that the command line names. */
export function readRows(set) {
  const folder = process.argv[2];
  if (!folder || folder.startsWith('--')) {
    console.error(`Name the folder that holds ${set}.jsonl.`);
    process.exit(2);
  }
  const lines = readFileSync(join(folder, `${set}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** A number that depends on the text alone, so that every run makes the same choices. */
export function hashOf(text) {
  return createHash('sha256').update(text).digest().readUInt32LE();
}

/** Rows about one document or task form a group, and a group falls wholly in one half. */
export function halfOf({ id }) {
  const group = id.split('/')[1].replace(/^(sales_[a-z]+_\d+)_.*/, '$1');
  return hashOf(group) % 2 === 0 ? 'development' : 'held out';
}

/** A share with its 95% Wilson interval. */
export function rate(outcomes) {
  const [hits, count, z] = [outcomes.filter(Boolean).length, outcomes.length, 1.96];
  if (count === 0) return 'none';
  const centre = (hits + z ** 2 / 2) / (count + z ** 2);
  const margin = (z * Math.sqrt((hits * (count - hits)) / count + z ** 2 / 4)) / (count + z ** 2);
  const percent = (share) => Math.abs(share * 100).toFixed(1);
  return `${hits}/${count}, ${percent(hits / count)}% (${percent(centre - margin)} to ${percent(centre + margin)})`;
}

/** With --show, prints a miss of the development half. The other half is never shown. */
export function show(row, ...details) {
  if (process.argv.includes('--show') && halfOf(row) === 'development') console.error(row.id, ...details);
}
