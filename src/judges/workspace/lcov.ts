import { quote } from '../../text/quoting.js';
import {
  byFile,
  type CoverageMetric,
  type FileCounts,
  note,
  type Tally,
  toCount,
  toLine,
  wasHit,
} from './coverage-tally.js';

const SUMMARY_KEYS = { lines: ['LH', 'LF'], branches: ['BRH', 'BRF'], functions: ['FNH', 'FNF'] } as const;
// FN gives a first line, whatever the exporter put there, and perhaps a last, before a name that may hold commas.
const FUNCTION_PLACE = /^[^,]*,(?:\s*-?\d+,)?/;

/** The values of one source file's record, by key. */
type Entries = Map<string, string[]>;

/** Reads an lcov tracefile. Records of the same source file are merged. */
export function readLcov(text: string, metric: CoverageMetric): FileCounts {
  const details: Tally = new Map();
  const summaries: Tally = new Map();
  for (const [file, entries] of recordsOf(text)) {
    for (const [item, hit] of itemsOf(entries, metric)) note(details, file, item, hit);
    const [covered, total] = SUMMARY_KEYS[metric].map((key) => entries.get(key)?.[0]);
    if (total !== undefined && !details.has(file)) note(summaries, file, '', toCount(covered ?? '0'), toCount(total));
  }
  // Some exporters can write the totals alone.
  return new Map([...byFile(summaries), ...byFile(details)]);
}

function* recordsOf(text: string): Generator<[string, Entries]> {
  let record: [string, Entries] | undefined;
  for (const [untrimmed] of text.matchAll(/[^\n]+/g)) {
    const line = untrimmed.trim();
    if (line === '' || line.startsWith('#') || line.startsWith('TN:')) continue;
    const [, key = '', value = ''] = /^([A-Z]+):(.*)$/.exec(line) ?? [];
    const startsFile = key === 'SF' || key === 'KF';
    if (startsFile && !record) record = [value.trim(), new Map()];
    else if (line === 'end_of_record' && record) {
      yield record;
      record = undefined;
    } else if (key && record && !startsFile) {
      if (!record[1].get(key)?.push(value)) record[1].set(key, [value]);
    } else throw new Error(`it is not lcov, Cobertura or JaCoCo XML, or is damaged at ${quote(line)}`);
  }
  if (record) throw new Error(`it is cut off in the record of ${quote(record[0])}`);
}

/** Each line, branch or function of a record, with 1 if it ran. */
function itemsOf(entries: Entries, metric: CoverageMetric): [string, number][] {
  const rows = (key: string): string[][] => (entries.get(key) ?? []).map((value) => value.split(','));
  if (metric === 'lines') return rows('DA').map(([line, hits]) => [toLine(line), wasHit(hits)]);
  if (metric === 'branches') return rows('BRDA').map((fields) => [fields.slice(0, -1).join(), wasHit(fields.at(-1))]);

  // From lcov 2.2, FNL places a function, and FNA counts the calls under each of its names.
  const places = new Map(rows('FNL').map(([index, line]) => [index, `line ${line}`]));
  return [
    ...Array.from(places.values(), (place): [string, number] => [place, 0]),
    ...rows('FNA').map(([index, hits]): [string, number] => [places.get(index) ?? `#${index}`, wasHit(hits)]),
    ...numbered((entries.get('FN') ?? []).map((value) => [value.replace(FUNCTION_PLACE, '').trim(), 0])),
    ...numbered(rows('FNDA').map(([hits, ...name]) => [name.join().trim(), wasHit(hits)])),
  ];
}

// Methods of two classes in one file can share a name.
function numbered(functions: readonly [string, number][]): [string, number][] {
  const seen = new Map<string, number>();
  return functions.map(([name, hit]) => {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return [`${name}#${seen.get(name)}`, hit];
  });
}
