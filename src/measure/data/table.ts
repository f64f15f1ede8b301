import { Readable } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { CSV_COLUMNS, unguarded } from '../report/csv.js';
import type { Columns } from './columns.js';
import { dataError, type Entry, MAX_ROW_LENGTH, quoted, ROW_TOO_LONG } from './entry.js';
import type { Text } from './text.js';

const MAX_TITLE_LINES = 20;
const QUOTING = 'A quote is out of place or never closed: put the cell in quotes, and double each quote inside it.';

interface Header {
  readonly line: number;
  /** Characters before it. */
  readonly offset: number;
  readonly names: readonly string[];
  readonly dialect: Options;
  /** How many of its names are fields. */
  readonly known: number;
}

/** CSV and TSV: any of four delimiters, with titles above the header and empty rows anywhere. */
export async function* tableEntries(text: Text, columns: Columns, prefersTabs: boolean): AsyncGenerator<Entry> {
  const { names, dialect, offset, line: headerLine } = findHeader(text, columns, prefersTabs);
  // Counted as the parser goes, since it runs ahead of this loop and may fail first.
  let nextLine = headerLine;
  const numbered = ({ record, raw }: { record: string[]; raw: string }): { cells: string[]; line: number } => {
    const line = nextLine;
    nextLine += record.reduce((lines, cell) => lines + cell.split('\n').length - 1, 1);
    // A stray quote inside a cell is harmless, but one that opens a cell can swallow the rows below it.
    const isSuspect = (cell: string): boolean => cell[0] === '"' && (dialect.delimiter !== '\t' || cell.includes('\n'));
    if (record.some(isSuspect) && !isWellQuoted(raw, dialect)) {
      throw dataError(text.name, { line, column: record.findIndex(isSuspect) + 1 }, QUOTING);
    }
    return { cells: record, line };
  };
  const parser = parse({ ...dialect, raw: true, max_record_size: MAX_ROW_LENGTH, on_record: numbered as never });
  const source = Readable.from(from(text, offset), { highWaterMark: 1 });
  source.on('error', (error) => parser.destroy(error)).pipe(parser);
  const needed = names.findLastIndex((name) => columns.meaningOf(name)?.isGuess === false) + 1;
  const isExport = CSV_COLUMNS.every((name, at) => names[at] === name);
  try {
    for await (const { cells, line } of parser as AsyncIterable<ReturnType<typeof numbered>>) {
      if (cells.every((cell) => cell.trim() === '') || names.every((name, at) => cells[at]?.trim() === name)) continue;
      const extra = cells.findIndex((cell, at) => at >= names.length && cell.trim() !== '');
      if (extra >= 0 || cells.length < needed) {
        throw dataError(
          text.name,
          { line, column: (extra >= 0 ? extra : cells.length) + 1 },
          `The row has ${cells.length} cell${cells.length === 1 ? '' : 's'} and the header ${names.length}: give each column a cell, and put quotes around any that holds ${quoted(dialect.delimiter)} or a line break.`,
        );
      }
      const place: Entry['place'] = (index) => ({ line, column: index === undefined ? undefined : index + 1 });
      yield { names, values: isExport ? cells.map(unguarded) : cells, isCells: true, headerLine, place };
    }
  } catch (thrown) {
    if (!(thrown instanceof CsvError)) throw thrown;
    const column = typeof thrown.index === 'number' ? thrown.index + 1 : undefined;
    throw dataError(
      text.name,
      { line: nextLine, column },
      thrown.code === 'CSV_MAX_RECORD_SIZE' ? ROW_TOO_LONG : QUOTING,
    );
  } finally {
    source.destroy();
  }
}

/** The header and the delimiter are found together: they are the line and the character that show known names. */
export function findHeader({ name, head }: Text, columns: Columns, prefersTabs: boolean): Header {
  const candidates: Header[] = [];
  let offset = 0;
  for (const [at, line] of head.split('\n', MAX_TITLE_LINES + 1).entries()) {
    for (const delimiter of prefersTabs ? ['\t', ',', ';', '|'] : [',', ';', '\t', '|']) {
      const dialect: Options = {
        delimiter,
        record_delimiter: '\n',
        relax_column_count: true,
        relax_quotes: true,
        ltrim: delimiter !== '\t' && line.includes(`${delimiter} `),
      };
      const names = firstRecord(head.slice(offset), dialect).map((cell) => cell.trim());
      candidates.push({ line: at + 1, offset, names, dialect, known: names.filter(columns.isRead).length });
    }
    offset += line.length + 1;
  }
  const width = ({ names }: Header): number => names.filter(Boolean).length;
  const line = (candidates.find(({ known }) => known > 1) ?? candidates.find(({ known }) => known > 0))?.line;
  const [best] = candidates.filter((header) => header.line === line).sort((a, b) => b.known - a.known);
  if (best) return best;
  const [widest] = candidates.sort((a, b) => Math.min(width(b), 2) - Math.min(width(a), 2));
  throw dataError(
    name,
    { line: widest?.line ?? 1 },
    `No header names a field in ${quoted(widest?.names)}: add one such as input,output,label, or map a column with --column output=NAME.`,
  );
}

function firstRecord(source: string, dialect: Options): string[] {
  try {
    return (parseAll(source, { ...dialect, to: 1 }) as string[][])[0] ?? [];
  } catch {
    return [];
  }
}

function isWellQuoted(raw: string, dialect: Options): boolean {
  return firstRecord(raw, { ...dialect, relax_quotes: false }).length > 0;
}

async function* from(text: Text, offset: number): AsyncGenerator<string> {
  let toSkip = offset;
  for await (const chunk of text.chunks()) {
    if (toSkip < chunk.length) yield chunk.slice(toSkip);
    toSkip = Math.max(0, toSkip - chunk.length);
  }
}
