import { requireKnownOptions } from '../../core/options.js';
import type { Comparison } from '../baseline.js';
import type { RowResult } from '../row.js';
import { counted } from './figures.js';
import { headline } from './headline.js';
import { html } from './markup.js';
import { page } from './page.js';
import { attemptsTable, baselineCard, confusionMatrix, curves, gatesCard, tagsTable } from './panels.js';
import { SCRIPT } from './script.js';
import { rowsSection } from './table.js';
import { thresholdsSection } from './thresholds.js';

export interface HtmlReportOptions {
  /** Such as the data file's name. */
  readonly title?: string;
  /** The judge's name. */
  readonly judge?: string;
  /** The model or the bot that wrote the answers. */
  readonly generator?: string;
  /** The gates that ruled on the result. */
  readonly gates?: readonly {
    readonly gate: string;
    readonly limit?: number;
    readonly passed: boolean;
    readonly message: string;
  }[];
  /** What `compareResults` gave, with the baseline's name. */
  readonly baseline?: Comparison & { readonly name?: string };
  /** The threshold at which the rows were judged, if there was a single one. */
  readonly threshold?: number | null;
  /** What a calibration on these rows concluded. */
  readonly calibration?: {
    readonly certified: boolean;
    readonly summary: string;
    readonly maxFalseAccept: number;
    readonly warnings: readonly string[];
  };
}

/** Results as one HTML page that needs no other file and can reach no network. */
export function htmlReport(results: readonly RowResult[], options: HtmlReportOptions = {}): string {
  requireKnownOptions('htmlReport()', options, [
    'title',
    'judge',
    'generator',
    'gates',
    'baseline',
    'threshold',
    'calibration',
  ]);
  const { title = 'Evaluation', judge, generator, gates = [], baseline, threshold, calibration } = options;
  const labelled = results.filter(({ label }) => label !== undefined).length;
  const models = [...new Set(results.flatMap((result) => result.models))].sort();
  const facts = [
    generator && `Generator: ${generator}`,
    judge && `Judge: ${judge}`,
    models.length > 0 && `Answered by ${models.slice(0, 5).join(', ')}${models.length > 5 ? ' and others' : ''}`,
    `${counted(results.length)} ${results.length === 1 ? 'row' : 'rows'}, ${counted(labelled)} labelled`,
  ];
  const limit = calibration?.maxFalseAccept ?? gates.find(({ gate }) => gate === '--max-false-accept')?.limit;
  const body = html`${gatesCard(gates)}${
    calibration &&
    html`<section class="card certificate${!calibration.certified && ' refused'}">
<h2>${calibration.certified ? 'Certified' : 'Not certified'}</h2><p>${calibration.summary}</p>
${calibration.warnings.map((warning) => html`<p class="note">${warning}</p>`)}</section>`
  }
<div class="tiles">${headline(results)}</div>
<div class="panels">${labelled > 0 && [confusionMatrix(results), curves(results, threshold, limit)]}</div>
${thresholdsSection(results, threshold, limit)}
${baseline && baselineCard(baseline, results)}
${tagsTable(results)}
${attemptsTable(results)}
${rowsSection(results, baseline?.newFailures.ids)}`;
  return page({ title, note: facts.filter(Boolean).join(' · '), body, script: SCRIPT });
}
