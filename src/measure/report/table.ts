import type { RowResult } from '../row.js';
import { counted } from './figures.js';
import { html, Markup } from './markup.js';

const MOST_ROWS = 5000;
const LONGEST_TEXT = 2000;

/** The filters and the empty table, with the rows as data for the page's script. */
export function rowsSection(results: readonly RowResult[]): Markup {
  const listed = results.length > MOST_ROWS ? mostTelling(results) : results;
  const rows = listed.map((result) => ({
    id: clipped(result.id),
    group: clipped(result.group),
    label: result.label,
    status: result.status,
    score: result.score,
    reasoning: clipped(result.reasoning),
    input: clipped(result.input),
    output: clipped(result.output ?? result.run?.response),
  }));
  // No "<" is left, so no text can end the element or open a comment in it.
  const data = new Markup(JSON.stringify(rows).replaceAll('<', '\\u003c'));
  const labelled = results.some(({ label }) => label !== undefined);
  return html`<section class="card" id="rows"><h2>Rows</h2>
${
  listed.length < results.length &&
  html`<p class="note">The figures above cover all ${counted(results.length)} rows. This table holds ${counted(MOST_ROWS)}
of them, with disagreements and errors taken first. <code>veridict eval --csv</code> writes them all.</p>`
}
<div class="filters">
<select id="show" aria-label="Rows to show"><option value="all">All rows</option>
${
  labelled &&
  html`<option value="disagree">Disagreements</option><option value="falseAccept">False accepts</option>
<option value="falseReject">False rejects</option>`
}
${['PASS', 'FAIL', 'ABSTAIN', 'ERROR'].map((status) => html`<option>${status}</option>`)}</select>
<input id="search" type="search" placeholder="Search the rows" aria-label="Search the rows">
<span id="count" class="note" role="status"></span><button id="export" type="button">Export CSV</button></div>
<div class="scroll"><table><thead><tr id="head"></tr></thead><tbody id="body"></tbody></table></div>
<button id="more" type="button" hidden>Show more</button>
<noscript><p class="note">The table needs JavaScript.</p></noscript>
<script id="data" type="application/json">${data}</script></section>`;
}

/** Takes from each kind of result in turn, so that a flood of one kind does not crowd out another. */
function mostTelling(results: readonly RowResult[]): RowResult[] {
  const seen = new Map<string, number>();
  const turns = Float64Array.from(results, ({ label, status }) => {
    const kind = `${label} ${status}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const isRoutine = status === (label === 'fail' ? 'FAIL' : 'PASS');
    return (seen.get(kind) ?? 0) + (isRoutine ? results.length : 0);
  });
  const last = turns.toSorted()[MOST_ROWS] ?? 0;
  let level = MOST_ROWS - turns.filter((turn) => turn < last).length;
  return results.filter((_, at) => (turns[at] === last ? level-- > 0 : (turns[at] as number) < last));
}

function clipped(text: string | undefined): string | undefined {
  return text === undefined || text.length <= LONGEST_TEXT ? text : `${text.slice(0, LONGEST_TEXT)}… [cut]`;
}
