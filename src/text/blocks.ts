import type { Span } from './markdown.js';
import { printedValueAt } from './python.js';

/** A value in a text, under its column's heading or its line's name. */
export interface Cell extends Span {
  readonly name: string;
  readonly value: string;
}

/** A stretch of a text, by its structure. A `heading` names a table's columns, and `lines` are `name: value`. */
export type Block = Span &
  (
    | { readonly kind: 'prose' }
    | { readonly kind: 'value'; readonly value: unknown }
    | { readonly kind: 'heading' | 'row' | 'lines'; readonly cells: readonly Cell[] }
  );

interface Row {
  readonly cells: Omit<Cell, 'name'>[];
  readonly end: number;
}

const LINE = /[^\r\n]*/y;
const BREAK = /\r\n?|\n|$/y;
const RULE = /[ \t>|:+]*[-=][ \t|:+=-]*(?:\r\n?|\n|$)/y;
const CELLS: ReadonlyMap<string, RegExp> = new Map([
  ['|', /(?:[^|\\\r\n]+|\\[^\r\n]?){0,1000}/y],
  ...['\t', ',', ';'].map(
    (mark) =>
      [mark, new RegExp(String.raw` ?"[^"]*(?:""[^"]*){0,1000}" ?(?=[${mark}\r\n]|$)|[^${mark}\r\n]*`, 'y')] as const,
  ),
]);
const LONGEST_HEADING = 4000;
const NAME = String.raw`\p{L}[\p{L}\p{M}\d_.()/$€£%#'-]{0,40}(?: [\p{L}\p{M}\d_()/$€£%#&'-]{1,30}){0,4}`;
const NAMED_LINE = new RegExp(
  String.raw`[ \t]{0,16}(?:[-*•] )?\*{0,2}(${NAME})\*{0,2}(?::\*{0,2}[ \t]+|：| = )(?=\S)`,
  'uy',
);
const NEXT_NAME = new RegExp(String.raw`(?:[,;]| \|) (${NAME}): (?=\S)`, 'gu');
const OPENS_VALUE = /\{\s{0,200}["'\d]|[[(]\s{0,200}(?=[{[("']|[A-Za-z_][\w.]{0,60}\()|\b[A-Z]\w{0,60}\(\w{1,60}=/g;
const OPENS_TABLE = /<table[\s>]/gi;
const HTML_ROW = /(?:\s*<\/?(?:table|thead|tbody|tfoot|colgroup|col)\b[^<>]{0,500}>){0,40}\s*<tr\b[^<>]{0,500}>/iy;
const HTML_CELL = /(\s*<t[dh]\b[^<>]{0,500}>\s*)((?:[^<]|<(?!\/?t[dhr]\b|\/?table\b)){0,5000})<\/t[dh]>/iy;
const HTML_ROW_END = /\s*<\/tr>(?:(?:\s*<\/t(?:body|foot)>)?\s*(<\/table>))?/iy;

/**
 * Cuts a text into tables (Markdown, HTML, CSV or tab-separated), runs of `name: value` lines, JSON or Python values, and the
 * prose between them. It takes linear time, and gives each block as soon as it is known.
 */
export function* blocksIn(text: string): Generator<Block> {
  let proseStart = 0;
  const proseUpTo = (end: number): Block[] => (end > proseStart ? [{ kind: 'prose', start: proseStart, end }] : []);
  let opening = -1;
  // Lines before this place were tried as `name: value` lines, and are prose.
  let notNamed = 0;
  let [end, html] = [-1, -1];
  for (let at = 0; at < text.length; ) {
    if (end < at) end = lineEnd(text, at);
    if (opening < at) opening = nextOpening(text, at);
    if (html < at) html = nextOpening(text, at, OPENS_TABLE);
    if (html < Math.min(end, opening)) {
      for (const block of htmlRowsAt(text, html)) {
        if (block.kind === 'heading') yield* proseUpTo(html);
        yield block;
        proseStart = block.end;
      }
      at = Math.max(proseStart, html + 1);
      continue;
    }
    const startsValue = opening < end && text.slice(at, opening).trim() === '';
    let blocks: Iterable<Block> | undefined = startsValue ? undefined : tableAt(text, at, end);
    if (!blocks && opening >= end && at >= notNamed) {
      const run = namedLinesAt(text, at, opening);
      if (run.blocks.length > 0) blocks = run.blocks;
      notNamed = run.end;
    }
    if (blocks) {
      yield* proseUpTo(at);
      for (const block of blocks) {
        yield block;
        proseStart = block.end;
      }
      at = nextLine(text, proseStart);
      continue;
    }
    let reached = end;
    while (opening < reached) {
      const printed = printedValueAt(text, opening);
      if ('value' in printed && (isData(printed.value) || (startsValue && text[opening] === '['))) {
        yield* proseUpTo(opening);
        yield { kind: 'value', value: printed.value, start: opening, end: printed.end };
        proseStart = printed.end;
      }
      if (printed.end > reached) reached = lineEnd(text, printed.end);
      opening = nextOpening(text, Math.max(printed.end, opening + 1));
    }
    at = nextLine(text, reached);
  }
  yield* proseUpTo(text.length);
}

function lineEnd(text: string, at: number): number {
  LINE.lastIndex = at;
  return LINE.test(text) ? LINE.lastIndex : text.length;
}

function nextLine(text: string, end: number): number {
  BREAK.lastIndex = end;
  return BREAK.test(text) ? BREAK.lastIndex : end;
}

function nextOpening(text: string, from: number, pattern = OPENS_VALUE): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? Number.POSITIVE_INFINITY;
}

/** In prose, `("so-called")` and `{1}` are no data. */
function isData(value: unknown): boolean {
  const isComposite = (item: unknown): boolean => typeof item === 'object' && item !== null;
  return Array.isArray(value) ? value.some(isComposite) : isComposite(value);
}

function tableAt(text: string, start: number, end: number): Iterable<Block> | undefined {
  if (end - start > LONGEST_HEADING) return undefined;
  const line = text.slice(start, end);
  for (const mark of CELLS.keys()) {
    if (!line.includes(mark)) continue;
    const heading = rowAt(text, start, mark);
    if (heading.end !== end) continue;
    const second = nextLine(text, end);
    RULE.lastIndex = second;
    const isRuled = mark === '|' && RULE.test(text) && /[|+]/.test(text.slice(second, RULE.lastIndex));
    if (isRuled) return rowsOf(text, mark, start, heading, RULE.lastIndex);
    if (!namesColumns(heading)) continue;
    const first = rowAt(text, second, mark);
    if (first.cells.length !== heading.cells.length) continue;
    // Prose has commas too. With a space after each, only figures in the cells show a table.
    const isSpaced = /[,;]/.test(mark) && line.includes(`${mark} `);
    const hasFigure = first.cells.some(({ value, start: from }) => isFigure(value) && text[from - 1] === ' ');
    if (!isSpaced || hasFigure) return rowsOf(text, mark, start, heading, second);
  }
  return undefined;
}

function isFigure(value: string): boolean {
  return /^[-+($€£]{0,2}\d[\d,.]*[%)]?$/.test(value);
}

/** Headings are short names. The first or the last may be empty, and later ones may be years. */
function namesColumns({ cells }: Row): boolean {
  const isName = ({ value }: Row['cells'][number], column: number): boolean =>
    value === '' || !/\p{L}/u.test(value)
      ? column === 0
        ? /^[#№]?$/.test(value)
        : /^(?:19|20)\d\d$|^%$/.test(value) || (value === '' && column > 2 && column === cells.length - 1)
      : value.length <= 60 && value.split(' ').length <= 6 && !/[!?:;{}=。]|: |\p{L}{5}\.$|[$€£]\d/u.test(value);
  return cells.length > 1 && cells.every(isName);
}

function* rowsOf(text: string, mark: string, start: number, heading: Row, from: number): Generator<Block> {
  const names = heading.cells.map(({ value }) => value);
  const named = ({ cells }: Row): Cell[] =>
    cells.map(({ value, start, end }, column) => ({ name: names[column] ?? '', value, start, end }));
  yield { kind: 'heading', cells: named(heading), start, end: text.slice(0, from).trimEnd().length };
  for (let at = from; at < text.length; ) {
    const row = rowAt(text, at, mark);
    const fits = mark === '|' ? text.slice(at, row.end).includes('|') : row.cells.length === names.length;
    if (!fits) return;
    yield { kind: 'row', cells: named(row), start: at, end: row.end };
    at = nextLine(text, row.end);
  }
}

/** The rows of an HTML table, for as long as they are plain. The first is its heading. */
function* htmlRowsAt(text: string, start: number): Generator<Block> {
  let at = start;
  const next = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  let names: string[] | undefined;
  for (let from = at; next(HTML_ROW); from = at) {
    const cells: Cell[] = [];
    for (let cell = next(HTML_CELL); cell; cell = next(HTML_CELL)) {
      const [, tag = '', written = ''] = cell;
      const value = written.replace(/<[^<>]*>|&nbsp;/g, ' ').trim();
      const first = cell.index + tag.length;
      cells.push({
        name: names?.[cells.length] ?? (names ? '' : value),
        value,
        start: first,
        end: first + written.length,
      });
    }
    const end = next(HTML_ROW_END);
    // A first row with a figure names no columns, and its table is left as text.
    if (!end || (!names && !namesColumns({ cells, end: at }))) return;
    yield { kind: names ? 'row' : 'heading', cells, start: from, end: at };
    names ??= cells.map(({ value }) => value);
    if (end[1]) return;
  }
}

function rowAt(text: string, from: number, mark: string): Row {
  const pattern = CELLS.get(mark) as RegExp;
  const cells: Row['cells'] = [];
  let at = from;
  for (; ; at++) {
    pattern.lastIndex = at;
    const written = pattern.exec(text)?.[0] ?? '';
    const trimmed = written.trim();
    const quotes = Number(mark !== '|' && trimmed.length > 1 && trimmed[0] === '"' && trimmed.endsWith('"'));
    const start = at + written.length - written.trimStart().length + quotes;
    const end = start + trimmed.length - 2 * quotes;
    const value = quotes ? text.slice(start, end).replaceAll('""', '"') : trimmed;
    cells.push({ value: mark === '|' ? value.replace(/^(\*\*|`)(.+)\1$/, '$2') : value, start, end });
    at += written.length;
    if (text[at] !== mark) break;
  }
  if (mark === '|' && cells.length > 1) {
    if (cells.at(-1)?.value === '') cells.pop();
    if (/^[> ]*$/.test(cells[0]?.value ?? '')) cells.shift();
  }
  return { cells, end: at };
}

/** A run of `name: value` lines, as records. It is none where most values are sentences, as in a dialogue. */
function namedLinesAt(text: string, from: number, limit: number): { blocks: Block[]; end: number } {
  const blocks: { kind: 'lines'; cells: Cell[]; start: number; end: number }[] = [];
  let names = new Set<string>();
  let lead = 0;
  let at = from;
  // A long run is taken a part at a time, each ending with a record.
  while (at < text.length) {
    NAMED_LINE.lastIndex = at;
    const name = NAMED_LINE.exec(text)?.[1];
    const end = name === undefined ? at : lineEnd(text, at);
    if (name === undefined || end > limit) break;
    const cells = cellsOfLine(text, name, NAMED_LINE.lastIndex, end);
    let last = blocks.at(-1);
    if (!last || names.has(name) || last.cells.length >= 500) {
      if (at - from > 20_000) break;
      last = { kind: 'lines', cells: [], start: at, end };
      blocks.push(last);
      names = new Set();
    }
    for (const cell of cells) {
      last.cells.push(cell);
      names.add(cell.name);
      lead += cell.value.length > 80 || /(?:\p{L}{2}|\s\S{1,20})[.!?。]$/u.test(cell.value.slice(-24)) ? -1 : 1;
    }
    last.end = end;
    at = nextLine(text, end);
  }
  return { blocks: lead > 0 ? blocks : [], end: at };
}

/** One line may hold several, as in `name: Pro, price: 19`. */
function cellsOfLine(text: string, first: string, from: number, end: number): Cell[] {
  const cells: Cell[] = [];
  let [name, start] = [first, from];
  const close = (to: number): void => {
    const value = text.slice(start, to).trimEnd();
    cells.push({ name, value, start, end: start + value.length });
  };
  for (const { 0: whole, 1: next = '', index } of text.slice(from, end).matchAll(NEXT_NAME)) {
    close(from + index);
    [name, start] = [next, from + index + whole.length];
  }
  close(end);
  return cells;
}
