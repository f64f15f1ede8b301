import { canonicalJson } from '../../core/fingerprint.js';
import { withoutAbsent } from '../../core/record.js';
import { answerOf, type RowResult } from '../row.js';

export const CSV_COLUMNS = ['id', 'group', 'label', 'status', 'score', 'reasoning', 'input', 'output'] as const;

/**
 * One line of CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe. The report's script holds
 * this function's source, so it may refer to nothing outside itself.
 */
export function csvLine(values: readonly (string | number | undefined)[]): string {
  const cells = values.map((value) => {
    if (typeof value !== 'string') return value ?? '';
    // Where the separator is a semicolon, a spreadsheet also starts a cell after one, or after a tab or line break.
    const inert = value.replace(/(^|[;\t\r\n])(?='*[ "\u00a0\ufeff]*[=+\-@＝＋－＠])|^(?=[\t\r])/g, "$1'");
    return `"${inert.replaceAll('"', '""')}"`;
  });
  return `${cells.join(',')}\r\n`;
}

/** A cell of our own export, without the apostrophes that `csvLine` added. */
export function unguarded(cell: string): string {
  return cell.replace(/(^|[;\t\r\n])'(?='*[ "\u00a0\ufeff]*[=+\-@＝＋－＠])|^'(?=[\t\r])/g, '$1');
}

/** The columns that follow, each if some row fills it. With them the file is a data set again. */
export const FURTHER_COLUMNS = [
  'evidence',
  'messages',
  'toolCalls',
  'criterion',
  'expected',
  'expectedToolCalls',
  'tags',
  'metadata',
  'drawn',
] as const;

/** A result's further cells, as a data set's reader takes them. */
export function furtherCells({
  context = {},
  tags,
  drawn,
}: RowResult): Record<(typeof FURTHER_COLUMNS)[number], string | undefined> {
  const { evidence, messages, toolCalls, criteria, expected, expectedToolCalls, metadata } = context;
  const json = (value: unknown): string | undefined => (value === undefined ? undefined : canonicalJson(value));
  const plainly = (list?: readonly unknown[]): string | undefined =>
    list?.length === 1 && typeof list[0] === 'string' && /^\s*(?!array\()[^[\s]/.test(list[0]) ? list[0] : json(list);
  return {
    evidence: plainly(evidence),
    messages: json(messages),
    toolCalls: json(toolCalls),
    criterion: plainly(criteria),
    expected,
    expectedToolCalls: json(expectedToolCalls),
    tags: tags?.some((tag) => /[,;\n[{]/.test(tag)) ? json(tags) : tags?.join(', '),
    metadata: json(metadata),
    drawn,
  };
}

/** Results as CSV, line by line, with the byte-order mark by which spreadsheets know UTF-8. */
export function* csvLines(results: readonly RowResult[]): Generator<string> {
  const filled = new Set(results.flatMap((result) => Object.keys(withoutAbsent(furtherCells(result)))));
  const columns = [...CSV_COLUMNS, ...FURTHER_COLUMNS.filter((column) => filled.has(column))];
  yield `\ufeff${columns.join(',')}\r\n`;
  for (const result of results) {
    const row = { ...result, ...furtherCells(result), output: answerOf(result) };
    yield csvLine(columns.map((column) => row[column]));
  }
}
