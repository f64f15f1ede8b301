import type { RowResult } from '../row.js';
import { auroc } from '../statistics/auroc.js';
import { balancedAccuracy } from '../statistics/balanced-accuracy.js';
import type { Estimate } from '../statistics/bootstrap.js';
import { rateOf } from '../statistics/rate.js';
import { counted, percentage } from './figures.js';
import { html, type Markup } from './markup.js';

/** The four figures that matter most: the judge's mistakes if there are labels, else what became of the rows. */
export function headline(results: readonly RowResult[]): Markup {
  const labelled = results.flatMap(({ label, group, status, score }) =>
    label ? [{ label, group, status, score }] : [],
  );
  const share = (title: string, rows: readonly { status: string }[], wanted: string, noun: string): Markup => {
    const { count, of, rate, low, high } = rateOf(rows.filter(({ status }) => status === wanted).length, rows.length);
    if (rate === null) return tile(title, '–', `There are no ${noun}`);
    return tile(
      title,
      percentage(rate),
      interval(low, high, percentage),
      `${counted(count)} of ${counted(of)} ${noun}`,
    );
  };
  if (labelled.length === 0) {
    const looped = results.some(({ run }) => run);
    const titles = looped
      ? { PASS: 'Accepted', FAIL: 'Not accepted', ABSTAIN: 'Sent to a person', ERROR: 'Faults' }
      : { PASS: 'Passed', FAIL: 'Failed', ABSTAIN: 'Abstained', ERROR: 'Errors' };
    return html`${Object.entries(titles).map(([status, title]) => share(title, results, status, looped ? 'runs' : 'rows'))}`;
  }
  const [good, bad] = [
    labelled.filter(({ label }) => label === 'pass'),
    labelled.filter(({ label }) => label === 'fail'),
  ];
  const scored = labelled.flatMap((row) => (row.score === undefined ? [] : [{ ...row, score: row.score }]));
  return html`${[
    share('False accepts', bad, 'PASS', 'rows labelled fail'),
    share('False rejects', good, 'FAIL', 'rows labelled pass'),
    estimate('Balanced accuracy', balancedAccuracy(labelled), labelled.length, 'labelled'),
    estimate('AUROC', auroc(scored), scored.length, 'scored'),
  ]}`;
}

function estimate(title: string, figure: Estimate | null, rows: number, kind: string): Markup {
  if (!figure) return tile(title, '–', `It needs ${kind} rows of both labels`);
  const decimals = (value: number): string => value.toFixed(3);
  return tile(
    title,
    decimals(figure.value),
    interval(figure.low, figure.high, decimals),
    `${counted(rows)} ${kind} rows`,
  );
}

function interval(low: number, high: number, shown: (value: number) => string): string {
  return `95% interval ${shown(low)} to ${shown(high)}`;
}

function tile(title: string, value: string, ...notes: string[]): Markup {
  return html`<section class="card tile"><h2>${title}</h2><p class="value">${value}</p>
${notes.map((note) => html`<p class="note">${note}</p>`)}</section>`;
}
