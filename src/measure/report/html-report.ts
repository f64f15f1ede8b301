import { createHash } from 'node:crypto';
import { requireKnownOptions } from '../../core/options.js';
import type { RowResult } from '../row.js';
import { counted } from './figures.js';
import { headline } from './headline.js';
import { html, Markup } from './markup.js';
import { attemptsTable, confusionMatrix, curves } from './panels.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';
import { rowsSection } from './table.js';

export interface HtmlReportOptions {
  /** Such as the data file's name. */
  readonly title?: string;
  /** The judge's name. */
  readonly judge?: string;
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

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** Results as one HTML page that needs no other file and can reach no network. */
export function htmlReport(results: readonly RowResult[], options: HtmlReportOptions = {}): string {
  requireKnownOptions('htmlReport()', options, ['title', 'judge', 'threshold', 'calibration']);
  const { title = 'Evaluation', judge, threshold, calibration } = options;
  const policy = `default-src 'none'; script-src ${hashOf(SCRIPT)}; style-src ${hashOf(STYLE)}; base-uri 'none'; form-action 'none'`;
  const labelled = results.filter(({ label }) => label !== undefined).length;
  const models = [...new Set(results.flatMap((result) => result.models))].sort();
  const facts = [
    judge && `Judge: ${judge}`,
    models.length > 0 && `Answered by ${models.slice(0, 5).join(', ')}${models.length > 5 ? ' and others' : ''}`,
    `${counted(results.length)} ${results.length === 1 ? 'row' : 'rows'}, ${counted(labelled)} labelled`,
  ];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Veridict</title><style>${new Markup(STYLE)}</style></head>
<body><main><header><p class="brand">Veridict</p><h1>${title}</h1>
<p class="note">${facts.filter(Boolean).join(' · ')}</p></header>
${
  calibration &&
  html`<section class="card certificate${!calibration.certified && ' refused'}">
<h2>${calibration.certified ? 'Certified' : 'Not certified'}</h2><p>${calibration.summary}</p>
${calibration.warnings.map((warning) => html`<p class="note">${warning}</p>`)}</section>`
}
<div class="tiles">${headline(results)}</div>
<div class="panels">${labelled > 0 && [confusionMatrix(results), curves(results, threshold, calibration?.maxFalseAccept)]}</div>
${attemptsTable(results)}
${rowsSection(results)}
</main><script>${new Markup(SCRIPT)}</script></body></html>
`.source;
}
