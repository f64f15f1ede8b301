import { report, type Scan } from './fact.js';
import { fieldValue, labelOf } from './labels.js';
import { digitsValue } from './numerals.js';

const ROW = /^\|.*/gm;
const NUMBER_CELL = /^\d[\d,]{0,15}(?:\.\d{1,6})?$/;

/** Gives the bare numbers of a Markdown table the units of their columns, as in `| Price (USD) |`. */
export function readTables(scan: Scan): void {
  let labels: (string | undefined)[] = [];
  let lastEnd = 0;
  for (const { 0: row, index } of scan.source.matchAll(ROW)) {
    const cells = row.split('|').map((cell) => cell.trim());
    const isHeading = !['\n', '\r\n'].includes(scan.source.slice(lastEnd, index)) || lastEnd === 0;
    if (isHeading) labels = cells.map(labelOf);
    lastEnd = index + row.length;
    for (const [column, cell] of cells.entries()) {
      const label = labels[column];
      if (label === undefined || !NUMBER_CELL.test(cell)) continue;
      const { gives } = fieldValue(digitsValue(cell, false), label, undefined);
      report(scan, { kind: 'amount', needs: [], gives }, index, lastEnd);
    }
  }
}
