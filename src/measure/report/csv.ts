import type { RowResult } from '../row.js';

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

/** Results as CSV, line by line, with the byte-order mark by which spreadsheets know UTF-8. */
export function* csvLines(results: Iterable<RowResult>): Generator<string> {
  yield `\ufeff${CSV_COLUMNS.join(',')}\r\n`;
  for (const result of results) {
    const row = { ...result, output: result.output ?? result.run?.response };
    yield csvLine(CSV_COLUMNS.map((column) => row[column]));
  }
}
