import { formatDuration } from '../../core/duration.js';
import type { Usage } from '../../core/usage.js';
import { shorten } from '../../text/quoting.js';
import {
  differenceOf,
  mostDifferent,
  type RowPair,
  type Side,
  type SideBySide,
  type SideOfRow,
} from '../side-by-side.js';
import { chanceInWords, changeInWords, counted, rateInWords } from './figures.js';
import { html, type Markup } from './markup.js';
import { page, pill, plainTable } from './page.js';

const MOST_ROWS = 2000;
const LONGEST_TEXT = 4000;

const STYLE = `
.sides { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 300px), 1fr)); margin-top: 10px; }
.text { white-space: pre-wrap; overflow-wrap: anywhere; margin: 6px 0; max-height: 22em; overflow-y: auto; }
.sides > div { border-left: 3px solid var(--rule); padding-left: 12px; min-width: 0; }
.sides > .preferred { border-left-color: var(--good); }
main:has(#differing:checked) .same { display: none; }
#differing { flex: none; }
`;

const tokensOf = ({ inputTokens, outputTokens }: Usage): string => counted(inputTokens + outputTokens);

/** The figures of both sides: a title, then A's and B's. */
export function figuresOf({ a, b }: SideBySide): string[][] {
  const lines: [string, (side: Side) => string | undefined][] = [
    ['Generator', ({ generator }) => generator],
    ['Passed', ({ passRate }) => rateInWords(passRate)],
    ['Balanced accuracy', ({ balancedAccuracy }) => balancedAccuracy?.toFixed(3)],
    ['Errors', ({ counts }) => counted(counts.ERROR)],
    ['Tokens', ({ usage }) => tokensOf(usage)],
    ['Cost of the run', ({ cost }) => cost?.toPrecision(3)],
    ['Median time', ({ latency }) => formatDuration(latency.medianMs)],
    ['95th percentile', ({ latency }) => formatDuration(latency.p95Ms)],
  ];
  return lines.flatMap(([title, read]) =>
    (read(a) ?? read(b)) === undefined ? [] : [[title, read(a) ?? '–', read(b) ?? '–']],
  );
}

/** What changed from A to B, and what the judge preferred. */
export function findingsOf(compared: SideBySide): string[] {
  const change = `From A to B: ${changeInWords(compared).replace(/^O/, 'o')}`;
  if (!compared.preferences) return [change];
  const { a, b, tie, error, pValue } = compared.preferences;
  const said = pValue > 0.05 ? 'The difference may be noise' : `${a > b ? 'A' : 'B'} is preferred by more than noise`;
  const errors = error > 0 ? ` It gave no verdict on ${error}.` : '';
  return [
    change,
    `The judge preferred A in ${a} rows, B in ${b} and neither in ${tie}.${errors} ${said} (${chanceInWords(pValue)}).`,
  ];
}

/** Two results as one HTML page, with both answers to each row. */
export function sideBySideReport(compared: SideBySide): string {
  const { a, b, rows } = compared;
  const body = html`<section class="card">${plainTable(['', `A: ${a.name}`, `B: ${b.name}`], figuresOf(compared))}
${findingsOf(compared).map((finding) => html`<p>${finding}</p>`)}</section>
<label class="filters"><input id="differing" type="checkbox"> Only the rows that differ</label>
${rows.length > MOST_ROWS && html`<p class="note">These are the ${counted(MOST_ROWS)} rows that differ most. <code>--json</code> gives them all.</p>`}
${mostDifferent(rows).slice(0, MOST_ROWS).map(rowCard)}`;
  return page({
    title: `${a.name} against ${b.name}`,
    note: `${counted(rows.length)} rows in both results`,
    body,
    style: STYLE,
  });
}

function rowCard(row: RowPair): Markup {
  const { id, input, expected, preference } = row;
  const text = (given: string): Markup => html`<p class="text" dir="auto">${shorten(given, LONGEST_TEXT)}</p>`;
  const side = (name: 'a' | 'b', { output, label, status, reasoning, usage, durationMs }: SideOfRow): Markup =>
    html`<div class="${preference?.preferred === name && 'preferred'}"><p><b>${name.toUpperCase()}</b> ${pill(status)}
<span class="note">${label && `labelled ${label}, `}${tokensOf(usage)} tokens, ${formatDuration(durationMs)}</span></p>
${output !== undefined && text(output)}<p class="note">${reasoning}</p></div>`;
  const verdict =
    preference && { a: 'A is better', b: 'B is better', tie: 'A tie', error: 'No verdict' }[preference.preferred];
  return html`<section class="card row${differenceOf(row) === 0 && ' same'}"><p class="note">${id}</p>${input !== undefined && text(input)}
${expected !== undefined && html`<p class="note">Expected: ${shorten(expected, LONGEST_TEXT)}</p>`}
<div class="sides">${side('a', row.a)}${side('b', row.b)}</div>
${preference && html`<p class="note"><b>${verdict}.</b> ${preference.reasoning}</p>`}</section>`;
}
