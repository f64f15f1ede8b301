import type { Status } from '../../core/judgment.js';
import { shorten } from '../../text/quoting.js';
import type { Comparison } from '../baseline.js';
import { questionOf, type RowResult } from '../row.js';
import { tagRates } from '../summary.js';
import { chart } from './chart.js';
import { curveOf, operatingPoint } from './curve.js';
import { changeInWords, counted, percentage, rateInWords } from './figures.js';
import { html, type Markup } from './markup.js';
import { pill, plainTable } from './page.js';

const STATUSES: readonly Status[] = ['PASS', 'FAIL', 'ABSTAIN', 'ERROR'];

export function confusionMatrix(results: readonly RowResult[]): Markup {
  const lines = (['pass', 'fail'] as const).map((label) => {
    const rows = results.filter((row) => row.label === label);
    const cells = STATUSES.map((status) => {
      const count = rows.filter((row) => row.status === status).length;
      const decided = status === label.toUpperCase() ? 'right' : 'wrong';
      const kind = count === 0 ? 'none' : status === 'PASS' || status === 'FAIL' ? decided : 'undecided';
      return html`<td class="${kind}"><b>${counted(count)}</b>${rows.length > 0 && percentage(count / rows.length)}</td>`;
    });
    return html`<tr><th scope="row">Labelled ${label}</th>${cells}</tr>`;
  });
  return html`<section class="card" id="matrix"><h2>Confusion matrix</h2><table>
<thead><tr><td></td>${STATUSES.map((status) => html`<th scope="col">${status}</th>`)}</tr></thead><tbody>${lines}</tbody></table>
<p class="note">The judge's verdicts for each label. Abstentions and errors stay in every denominator.</p></section>`;
}

/** The ROC curve, and false accepts against coverage. */
export function curves(results: readonly RowResult[], threshold?: number | null, limit?: number): Markup {
  const points = curveOf(results);
  if (points.length === 0) {
    return html`<section class="card"><h2>No curves</h2><p class="note">A curve needs rows of both labels, and a judge
whose scores are finer than yes and no.</p></section>`;
  }
  const at = operatingPoint(results);
  const label = threshold == null ? 'as judged' : `threshold ${Number(threshold.toPrecision(6))}`;
  return html`${chart({
    id: 'roc',
    title: 'ROC curve',
    caption: 'Each point is one threshold. The dotted line is a judge that guesses.',
    axes: ['Bad answers accepted', 'Good answers accepted'],
    points: points.map(({ falseAccept, trueAccept }) => [falseAccept, trueAccept]),
    mark: { at: [at.falseAccept, at.trueAccept], label },
  })}${chart({
    id: 'coverage',
    title: 'False accepts against coverage',
    caption: 'What accepting more of the rows costs in bad answers let through.',
    axes: ['Coverage: rows accepted', 'Bad answers accepted'],
    points: points.map(({ coverage, falseAccept }) => [coverage, falseAccept]),
    mark: { at: [at.coverage, at.falseAccept], label },
    limit,
  })}`;
}

/** What each attempt of the loop bought, and what it cost. */
export function attemptsTable(results: readonly RowResult[]): Markup | undefined {
  const runs = results.flatMap(({ run }) => run ?? []);
  const most = runs.reduce((longest, { attempts }) => Math.max(longest, attempts.length), 0);
  if (most === 0) return undefined;
  const lines = Array.from({ length: most }, (_, at) => {
    const made = runs.flatMap(({ attempts }) => attempts[at] ?? []);
    const accepted = runs.filter(({ status, attempts }) => status === 'ACCEPTED' && attempts.length === at + 1);
    const tokens = made.reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0);
    const seconds = made.reduce((sum, { durationMs }) => sum + durationMs, 0) / made.length / 1000;
    const cells = [...[at + 1, made.length, accepted.length, tokens].map(counted), `${seconds.toFixed(2)} s`];
    return cells;
  });
  const titles = ['Attempt', 'Runs that made it', 'Runs that ended accepted here', 'Tokens', 'Mean time'];
  return html`<section class="card" id="attempts"><h2>What each attempt bought</h2>${plainTable(titles, lines)}</section>`;
}

/** Each gate with its limit and its result. */
export function gatesCard(gates: readonly { gate: string; passed: boolean; message: string }[]): Markup | undefined {
  if (gates.length === 0) return undefined;
  const passes = gates.every(({ passed }) => passed);
  return html`<section class="card certificate${!passes && ' refused'}" id="gates"><h2>${passes ? 'Every gate passed' : 'A gate failed'}</h2>
${gates.map(({ gate, passed, message }) => html`<p>${pill(passed ? 'PASS' : 'FAIL')} <code>${gate}</code>: ${message}</p>`)}</section>`;
}

export function baselineCard(baseline: Comparison & { readonly name?: string }, results: readonly RowResult[]): Markup {
  const questions = new Map(results.map((result) => [result.id, questionOf(result)]));
  const changes = baseline.changes.map(({ id, before, after, isBetter }) => [
    id,
    shorten(questions.get(id) ?? '', 120),
    isBetter ? 'better' : 'worse',
    pill(before),
    pill(after),
  ]);
  return html`<section class="card" id="baseline"><h2>Against the baseline ${baseline.name}</h2><p>${changeInWords(baseline)}</p>
${changes.length > 0 && plainTable(['Row', 'Question', 'Change', 'Before', 'Now'], changes)}</section>`;
}

export function tagsTable(results: readonly RowResult[]): Markup | undefined {
  const { tags } = tagRates(results);
  if (!tags) return undefined;
  const isLabelled = results.some(({ label }) => label !== undefined);
  const lines = tags.map(({ tag, passRate, falseAccept, falseReject }) => [
    tag,
    ...[passRate, ...(isLabelled ? [falseAccept, falseReject] : [])].map(rateInWords),
  ]);
  const titles = ['Tag', 'Passed', ...(isLabelled ? ['False accepts', 'False rejects'] : [])];
  return html`<section class="card" id="tags"><h2>By tag</h2>${plainTable(titles, lines)}</section>`;
}
