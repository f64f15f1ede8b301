import { readFile, stat } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { applyEdits, modify, parseTree } from 'jsonc-parser';
import { ConfigError } from '../../core/errors.js';
import { type Columns, columnsOf } from '../data/columns.js';
import { type DataSetOptions, entriesOf, formatOf, readDataSet } from '../data/data-set.js';
import type { Entry } from '../data/entry.js';
import { findHeader } from '../data/table.js';
import { openText, type Text, wholeText } from '../data/text.js';
import type { Label, Row } from '../row.js';

const MAX_MIB = 64;

/** A data set whose labels can be changed, while all else in its file stays. */
export interface LabelFile {
  readonly rows: readonly Row[];
  /** The file's text with these labels, one for each row. */
  textWith(labels: readonly (Label | undefined)[]): string;
}

/** Writes the labels that differ from the file's own. An empty string takes one away. */
type Writer = (changes: ReadonlyMap<number, Label | ''>) => string;

/** Gives nothing for a file that cannot be changed in place: YAML, where rows may share a label through an anchor, or a pipe. */
export async function openLabelFile(path: string, options: DataSetOptions): Promise<LabelFile | undefined> {
  if (path === '-' || !(await stat(path)).isFile()) return undefined;
  const text = await openText(path);
  const format = options.format ?? formatOf(text);
  if (format === 'yaml') return undefined;
  const source = await wholeText(text, MAX_MIB, 'label a sample of its rows');
  const columns = columnsOf(options.columns);
  const rows: Row[] = [];
  for await (const row of await readDataSet(path, options)) rows.push(row);
  const entries: Entry[] = [];
  for await (const entry of await entriesOf(text, format, columns)) {
    if (entry.values.some((value) => value != null)) entries.push(entry);
  }
  const mapped = Object.entries(options.columns ?? {}).find(([field]) => field.toLowerCase() === 'label')?.[1];
  if (
    entries.length !== rows.length ||
    entries[0]?.isScattered ||
    (mapped !== undefined && !entries.some((entry) => labelAt(entry, columns) >= 0))
  ) {
    return undefined;
  }
  const isTable = format === 'csv' || format === 'tsv';
  const write = isTable
    ? tableWriter(source, text, entries, columns, format === 'tsv')
    : jsonWriter(source, entries, columns, mapped);
  const bytes = await readFile(path);
  // The file is saved as UTF-8, which a spreadsheet knows only by this mark.
  const mark = isTable && (bytes[0] === 0xef || bytes[0] === 0xff || /[^\0-\x7f]/.test(source)) ? '\ufeff' : '';
  const lineEnd = bytes.includes('\r') ? '\r\n' : '\n';
  return {
    rows,
    textWith(labels) {
      const changes = rows.flatMap(({ label }, at) => (label === labels[at] ? [] : [[at, labels[at] ?? ''] as const]));
      return mark + write(new Map(changes)).replaceAll('\n', lineEnd);
    },
  };
}

function labelAt({ names }: Pick<Entry, 'names'>, columns: Columns): number {
  return names.findIndex((name) => columns.fieldOf(name) === 'label');
}

function jsonWriter(source: string, entries: readonly Entry[], columns: Columns, mapped = 'label'): Writer {
  const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  return (changes) => {
    const pieces: string[] = [];
    let done = 0;
    for (const [at, label] of changes) {
      const entry = entries[at] as Entry;
      const { line, column = 1 } = entry.place();
      const start = (lineStarts[line - 1] ?? 0) + column - 1;
      const end = start + (parseTree(source.slice(start))?.length ?? 0);
      const row = source.slice(start, end);
      const key = entry.names[labelAt(entry, columns)] ?? mapped;
      pieces.push(source.slice(done, start), applyEdits(row, modify(row, [key], label || null, {})));
      done = end;
    }
    return pieces.join('') + source.slice(done);
  };
}

function tableWriter(
  source: string,
  text: Text,
  entries: readonly Entry[],
  columns: Columns,
  prefersTabs: boolean,
): Writer {
  const header = findHeader(text, columns, prefersTabs);
  const { names, dialect, offset } = header;
  const delimiter = String(dialect.delimiter);
  const own = labelAt(header, columns);
  const column = own < 0 ? names.length : own;
  const rowAt = new Map(entries.map((entry, at) => [entry.place().line, at]));
  let line = header.line;
  const records = (parse(source.slice(offset), dialect) as string[][]).map((cells) => {
    const row = rowAt.get(line);
    line += cells.join('').split('\n').length;
    return { cells, row };
  });
  if (records.filter(({ row }) => row !== undefined).length !== entries.length) {
    throw new ConfigError(`${text.name} cannot be changed in place: name a file for the labelled rows with --out.`);
  }
  const quoted = (cell: string): string =>
    cell.includes(delimiter) || /["\n]|^\s/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return (changes) => {
    const lines = records.map(({ cells, row }) => {
      const isEmpty = row === undefined && cells.every((cell) => cell.trim() === '');
      // A record that is neither empty nor a row is the header, which a long export repeats.
      const label =
        row === undefined ? (own < 0 ? 'label' : undefined) : (changes.get(row) ?? (own < 0 ? '' : undefined));
      const written = isEmpty || label === undefined ? cells : Object.assign([...cells], { [column]: label });
      return `${Array.from(written, (cell) => quoted(cell ?? '')).join(delimiter)}\n`;
    });
    return source.slice(0, offset) + lines.join('');
  };
}
