import { blocksIn, type Cell } from '../blocks.js';
import type { Span } from '../markdown.js';
import { plainCharacters } from '../normal.js';
import { each, matchesOf, type Steps } from '../steps.js';
import { anyOf, blank, report, type Scan, textBefore } from './fact.js';
import { fieldValue, labelOf, scaleNotedIn, scaleOf } from './labels.js';
import { canonical, digitsValue, PLAIN_NUMBER } from './numerals.js';
import { isCurrency, measure, unitNamed } from './units.js';

/** Takes a value that stands in a text, with its name and the other fields of its record. */
export type TakeField = (name: string, value: unknown, record: readonly Cell[]) => Steps;

interface Table {
  /** What each column's heading multiplies its figures by. */
  readonly scales: readonly number[];
  readonly labels: readonly (string | undefined)[];
  /** The scale and the currency that the line above the table, or its corner, gives to all its figures. */
  readonly scale: number;
  readonly currency?: string;
  /** The cells of the first column, for as long as they count the rows. */
  numbering?: Cell[];
  readonly isNumbered: boolean;
}

const NUMBER_HEADING = /^(?:[#№]|n[or°º]?\.?|num(?:ber)?|s[lr]?\.? ?no\.?|(?:item|row|line) ?(?:#|no\.?)|row|index)$/i;
const FIGURE = /^[-(]?([$€£¥₹]?) ?\(?(\d[\d,.]{0,24})\)?$/;
const RANGE = /^(\d{1,3}(?:\.\d\d?)?) ?(?:[-–]|to) ?(\d{1,3}(?:\.\d\d?)?)$/;

/**
 * Reads what the structure of a text says: the cells of a CSV row are apart, a row's number is no fact, and a heading
 * gives its figures their unit and scale. In a source, the fields of records go to `takeField`.
 */
export function* takeRecords(scan: Scan, takeField?: TakeField): Steps {
  if (!/[\n\r:：={[(<]/.test(scan.source)) return;
  const taken: Span[] = [];
  const tables: Table[] = [];
  const noted = takeField ? scaleNotedIn(scan.source) : 1;
  let count = 0;
  for (const block of blocksIn(scan.source)) {
    if (++count % 16 === 0 || block.end - block.start > 5000) yield;
    if (block.kind === 'prose') continue;
    if (block.kind === 'value') {
      if (!takeField) continue;
      yield* takeField('', block.value, []);
      taken.push({ start: block.start, end: block.end });
      continue;
    }
    const { kind, cells } = block;
    if (kind === 'heading') tables.push(tableOf(cells, textBefore(scan.source, block.start, 200)));
    const table = kind === 'row' ? tables.at(-1) : undefined;
    if (table && !takeField) countRow(table, cells[0]);
    for (const [column, cell] of cells.entries()) {
      if (column % 64 === 63) yield;
      const name = table ? nameOf(table, cells, column) : cell.name;
      const isTaken = kind !== 'heading' && readScaled(scan, cell, name, table);
      if (isTaken) taken.push(cell);
      else if (takeField && kind !== 'heading') {
        const value = plainFigure(cell.value);
        const [, low, high] = RANGE.exec(value) ?? [];
        const figures = Number(low) < Number(high) ? [low, high] : PLAIN_NUMBER.test(value) ? [value] : [];
        for (const figure of figures) yield* takeField(name, figure, cells);
        if (figures.length === 1) taken.push(cell);
        if (figures.length === 1 && noted > 1)
          yield* takeField(name, digitsValue(value.replace('-', ''), false) * noted, cells);
      }
      if (scan.source[cell.end] === ',') taken.push({ start: cell.end, end: cell.end + 1 });
    }
  }
  blank(scan, taken);
  blank(
    scan,
    tables.flatMap(({ numbering = [] }) => numbering),
  );
}

/** A cell's figure without a spreadsheet's formatting: wide digits, spaces between thousands, or an exponent. */
function plainFigure(written: string): string {
  const value = written.length < 30 ? plainCharacters(written) : written;
  if (/^-?\d{1,3}(?: \d{3}){1,4}[.,]\d\d?$|^-?\d{1,3}(?: \d{3}){1,2}$/.test(value) && !value.startsWith('0'))
    return value.replaceAll(' ', '');
  return /^-?\d\.\d{1,15}e[-+]\d\d?$/i.test(value) ? String(Number(value)) : value;
}

function tableOf(heading: readonly Cell[], before: string): Table {
  const corner = heading[0]?.value ?? '';
  const caption = [...before.trimEnd().split(/\n+/).slice(-2), corner].findLast((text) => scaleOf(text) > 1) ?? '';
  const currency = labelOf(caption, 2);
  const labels = heading.map(({ value }) => labelOf(value, 2));
  const isNumbered = NUMBER_HEADING.test(corner);
  // "Qty" and "Nights" measure something, though they too may run 1, 2, 3.
  const measures = labels[0] !== undefined || /s$/i.test(corner);
  return {
    labels,
    scales: heading.map(({ value }) => scaleOf(value)),
    scale: scaleOf(caption),
    currency: isCurrency(currency) ? currency : undefined,
    numbering: isNumbered || !measures ? [] : undefined,
    isNumbered,
  };
}

function countRow(table: Table, cell: Cell | undefined): void {
  const numberOf = (some: Cell | undefined): number => Number(/^#?(\d{1,5})[.)]?$/.exec(some?.value ?? '')?.[1]);
  const [number, last] = [numberOf(cell), table.numbering?.at(-1)];
  // A row with no number, such as a total, leaves the numbering as it is.
  if (!cell || Number.isNaN(number)) return;
  if (last ? number === numberOf(last) + 1 : number <= (table.isNumbered ? 99 : 1)) table.numbering?.push(cell);
  else table.numbering = undefined;
}

/** A cell is named by its column, unless the table lies on its side and the row's first cell says more. */
function nameOf({ labels, scales }: Table, cells: readonly Cell[], column: number): string {
  const [own, first] = [cells[column]?.name ?? '', cells[0]?.value ?? ''];
  if (column === 0 || labels[column] !== undefined || (scales[column] ?? 1) > 1 || first.length > 80) return own;
  return /^(?:values?|details?|(?:FY|Q\d)? ?\d{0,4})$/i.test(own) || /\(.+\)/.test(first) ? first : own;
}

/** Reports a figure that stands under a scale, and says whether the cell needs no other reading. */
function readScaled(scan: Scan, { value, start, end }: Cell, name: string, table: Table | undefined): boolean {
  const [, sign, digits = ''] = FIGURE.exec(value) ?? [];
  if (!PLAIN_NUMBER.test(digits)) return false;
  const own = scaleOf(name);
  const scale = own > 1 ? own : (table?.scale ?? 1);
  const label = scale > 1 ? labelOf(name, 2) : undefined;
  const isMoney = Boolean(sign) || label === 'money' || isCurrency(label);
  // A caption's scale is for sums of money, and not for years, rates or prices per share.
  if (scale === 1 || (own === 1 && ((label !== undefined && !isMoney) || /\bper\b|\bEPS\b/i.test(name)))) return false;
  const written = digitsValue(digits, false);
  const currency = (sign && unitNamed(sign)) || table?.currency;
  const scaled = sign ? measure(written * scale, currency ?? '$') : fieldValue(written * scale, label, currency, 2);
  const plain = `number:${canonical(written)}`;
  const needs = anyOf(`number:${canonical(written * scale)}`);
  report(scan, { kind: 'amount', family: scaled.family, needs, gives: [...scaled.gives, plain] }, start, end);
  return true;
}

const ROW = /^\|.*/gm;
const NUMBER_CELL = /^\d[\d,]{0,15}(?:\.\d{1,6})?$/;

/** All that revision 1 reads of records in a text: the units that a Markdown table's heading gives its bare numbers. */
export function readFirstTables(scan: Scan): Steps {
  let labels: (string | undefined)[] = [];
  let lastEnd = 0;
  return each(matchesOf(scan.source, ROW), ({ 0: row, index }) => {
    const cells = row.split('|').map((cell) => cell.trim());
    const isHeading = !['\n', '\r\n'].includes(scan.source.slice(lastEnd, index)) || lastEnd === 0;
    if (isHeading) labels = cells.map((cell) => labelOf(cell, 1));
    lastEnd = index + row.length;
    for (const [column, cell] of cells.entries()) {
      const label = labels[column];
      if (label === undefined || !NUMBER_CELL.test(cell)) continue;
      const { gives } = fieldValue(digitsValue(cell, false), label, undefined, 1);
      report(scan, { kind: 'amount', needs: [], gives }, index, lastEnd);
    }
  });
}
