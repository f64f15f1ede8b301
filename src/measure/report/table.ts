import { evidenceTexts } from '../../core/context.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { answerOf, questionOf, type RowResult } from '../row.js';
import { counted } from './figures.js';
import { html, type Markup } from './markup.js';
import { pageData } from './page.js';

const MOST_ROWS = 5000;
const LONGEST_TEXT = 2000;
/** The characters of evidence that the rows share, so that a small report holds each row's whole. */
const ALL_EVIDENCE = 5_000_000;

/** The filters and the empty table, with the rows as data for the page's script. */
export function rowsSection(results: readonly RowResult[], newFailures: readonly string[] = []): Markup {
  const isNew = new Set(newFailures);
  const listed = results.length > MOST_ROWS ? mostTelling(results) : results;
  const longestEvidence = Math.max(LONGEST_TEXT, Math.floor(ALL_EVIDENCE / listed.length));
  const rows = listed.map((result) => ({
    id: clipped(result.id),
    group: clipped(result.group),
    label: result.label,
    status: result.status,
    score: result.score,
    reasoning: clipped(result.reasoning),
    input: ending(questionOf(result)),
    output: clipped(answerOf(result)),
    expected: clipped(result.context?.expected),
    evidence: clipped(sourcesOf(result), longestEvidence),
    tags: clipped(result.tags?.join(', ')),
    isNew: isNew.has(result.id) || undefined,
  }));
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
${isNew.size > 0 && html`<option value="isNew">New failures</option>`}
${['PASS', 'FAIL', 'ABSTAIN', 'ERROR'].map((status) => html`<option>${status}</option>`)}</select>
<input id="search" type="search" placeholder="Search the rows" aria-label="Search the rows">
<span id="count" class="note" role="status"></span><button id="export" type="button">Export CSV</button></div>
<div class="scroll"><table><thead><tr id="head"></tr></thead><tbody id="body"></tbody></table></div>
<button id="more" type="button" hidden>Show more</button>
<noscript><p class="note">The table needs JavaScript.</p></noscript>
${pageData('data', rows)}</section>`;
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

/** What the answer could rely on: the evidence, then the tool calls. */
function sourcesOf({ context }: RowResult): string | undefined {
  const calls = (context?.toolCalls ?? []).map((call) => canonicalJson(call));
  return [...evidenceTexts(context?.evidence), ...calls].join('\n\n') || undefined;
}

function clipped(text: string | undefined, longest = LONGEST_TEXT): string | undefined {
  return text === undefined || text.length <= longest ? text : `${text.slice(0, longest)}… [cut]`;
}

/** A long request is often a whole conversation, whose last question stands at its end. */
function ending(text: string | undefined): string | undefined {
  return text === undefined || text.length <= LONGEST_TEXT ? text : `[cut] …${text.slice(-LONGEST_TEXT)}`;
}
