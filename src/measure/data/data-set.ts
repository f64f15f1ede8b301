import { extname } from 'node:path';
import { abortError } from '../../core/deadline.js';
import { ConfigError } from '../../core/errors.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import type { Row } from '../row.js';
import { type Columns, columnsOf } from './columns.js';
import { dataError, type Entry } from './entry.js';
import { jsonEntries, jsonLinesEntries } from './json.js';
import { unnested } from './nested.js';
import { openText, type Text } from './text.js';
import { rowReader } from './to-row.js';

const FORMATS = ['jsonl', 'json', 'csv', 'tsv', 'yaml'] as const;
const MAX_NAMES = 1000;

export type DataFormat = (typeof FORMATS)[number];

export interface DataSetOptions {
  /** Default: by the file's name, else by its content. */
  readonly format?: DataFormat;
  /** The column of each field that has an unusual name, such as `{ output: 'Bot said' }`. `''` leaves a field unread. */
  readonly columns?: Readonly<Record<string, string>>;
  /** Puts rows that have no group into one when this field is equal. */
  readonly groupBy?: 'evidence' | 'input';
  /** Judges each log's last reply even if the user spoke after it. Without it, such a log is answered, unless it has a label. */
  readonly lastReply?: boolean;
  readonly signal?: AbortSignal;
}

/** A checked data set. Each loop over it reads the file again, so its rows are never all in memory. */
export interface DataSet extends AsyncIterable<Row> {
  readonly name: string;
  /** SHA-256 of the file. */
  readonly hash: string;
  /** The number of rows. */
  readonly size: number;
  /** The names of the recorded scores. */
  readonly recorded: readonly string[];
  /** Columns that hold no field, and are ignored. */
  readonly unread: readonly string[];
}

const CHECKED = Symbol('checked');

export function isDataSet(value: object): value is DataSet {
  return isRecord(value) && CHECKED in value;
}

/**
 * Opens a JSON Lines, JSON, CSV, TSV or YAML file, and checks every row. A fault throws `ConfigError` with its line and
 * column. Letter case, spaces, dashes and underscores in a column's name do not matter. JSON and YAML hold a list of rows,
 * alone or under `rows`, `data`, `items`, `cases`, `examples`, `records` or `tests`. JSON may also hold a list for each
 * column. `0042` and `1.50` stay text in tables and in YAML, and a score may be `0.75`, `0,75` or `75%`.
 *
 * @example for await (const row of await readDataSet('answers.csv', { columns: { output: 'Bot said' } })) show(row);
 */
export async function readDataSet(path: string, options: DataSetOptions = {}): Promise<DataSet> {
  if (typeof path !== 'string' || path === '') throw new ConfigError("readDataSet() needs a file's path.");
  requireKnownOptions('readDataSet()', options, ['format', 'columns', 'groupBy', 'lastReply', 'signal']);
  const { groupBy, lastReply, signal } = options;
  if (options.format !== undefined) requireChoice('The format', options.format, FORMATS);
  if (groupBy !== undefined) requireChoice('The field to group by', groupBy, ['evidence', 'input']);
  const columns = columnsOf(options.columns);
  const text = await openText(path);
  const empty = new ConfigError(`${text.name} has no rows: add at least one.`);
  if (text.head.trim() === '' && text.head.length < 1000) throw empty;
  const format = options.format ?? formatOf(text);

  async function* rows(onRow?: (row: Row, entry: Entry) => void): AsyncGenerator<Row> {
    const toRow = rowReader({
      columns,
      groupBy,
      lastReply,
      fault: (place, problem) => dataError(text.name, place, problem),
    });
    for await (const given of await entriesOf(text, format, columns)) {
      const entry = unnested(given, columns);
      const row = toRow(entry);
      if (!row) continue;
      onRow?.(row, entry);
      yield row;
    }
  }

  const names = new Set<string>();
  const recorded = new Set<string>();
  let size = 0;
  // A column of outputs that is empty from top to bottom is waiting to be filled, and holds no empty answers.
  let awaitsOutputs = true;
  const isOutput = (name: string): boolean => columns.fieldOf(name) === 'output';
  const note = (row: Row, entry: Entry): void => {
    for (const name of entry.names) if (names.size < MAX_NAMES || columns.isRead(name)) names.add(name);
    for (const name in row.recorded) recorded.add(name);
    awaitsOutputs &&=
      entry.isCells === true && !row.output && !row.label && (row.output === undefined || entry.names.some(isOutput));
  };
  for await (const _ of rows(note)) {
    if (signal?.aborted) throw abortError(signal);
    size++;
  }
  if (size === 0) throw empty;
  const [missing] = columns.missingFrom(names);
  if (missing !== undefined) {
    throw new ConfigError(`${text.name} has no column "${missing}": use one of ${[...names].slice(0, 30).join(', ')}.`);
  }

  const dataSet: DataSet = {
    name: text.name,
    hash: text.hash,
    size,
    recorded: [...recorded],
    unread: [...names].filter((name) => name !== '' && !columns.isRead(name)),
    [Symbol.asyncIterator]: () => rows(awaitsOutputs ? (row) => Reflect.deleteProperty(row, 'output') : undefined),
  };
  // Not enumerable, since a copy may give other rows.
  return Object.defineProperty(dataSet, CHECKED, {});
}

/** People mix up .json and .jsonl, and .csv and .tsv, so the name settles only the family. */
export function formatOf({ name, head }: Text): DataFormat {
  const extension = extname(name).slice(1).toLowerCase();
  if (extension === 'csv' || extension === 'tsv') return extension;
  if (extension === 'yaml' || extension === 'yml') return 'yaml';
  const namedLines = extension === 'jsonl' || extension === 'ndjson';
  if (/^\s*(?:\[|\{[ \t]*\n)/.test(head)) return 'json';
  if (namedLines || /^\s*\{.*\}[ \t]*\n\s*\{/.test(head)) return 'jsonl';
  if (extension === 'json' || /^\s*\{/.test(head)) return 'json';
  const [first = ''] = head.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line));
  return /^(?:---|\s*- |\w+:\s*$)/.test(first) ? 'yaml' : 'csv';
}

/** A file's rows as its format gives them. */
export async function entriesOf(text: Text, format: DataFormat, columns: Columns): Promise<AsyncIterable<Entry>> {
  if (format === 'jsonl') return jsonLinesEntries(text);
  if (format === 'json') return jsonEntries(text, columns);
  if (format === 'yaml') return (await import('./yaml.js')).yamlEntries(text, columns);
  return (await import('./table.js')).tableEntries(text, columns, format === 'tsv');
}
