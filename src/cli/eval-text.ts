import { formatDuration } from '../core/duration.js';
import type { Usage } from '../core/usage.js';
import type { Comparison } from '../measure/baseline.js';
import type { LoopSummary } from '../measure/loop-summary.js';
import { changeInWords, percentage } from '../measure/report/figures.js';
import { answerOf, questionOf, type RowResult } from '../measure/row.js';
import type { Interval, Rate } from '../measure/statistics/rate.js';
import type { Counts, PartRates, Summary } from '../measure/summary.js';
import type { GateResult } from './eval-gates.js';
import { oneLine } from './terminal.js';

const MAX_LINES = 10;

/** An evaluation as people read it. */
export function renderEvaluation(
  summary: Summary,
  results: readonly RowResult[],
  gates: readonly GateResult[],
  comparison?: Comparison,
): string {
  const { falseAccept, falseReject, loop } = summary;
  const isLabelled = falseAccept.of + falseReject.of > 0;
  const sections = [
    headline(summary),
    summary.judges.length > 1 ? partTable('Judge', summary.judges, isLabelled) : [],
    partTable('Criterion', summary.criteria, isLabelled),
    partTable(
      'Tag',
      (summary.tags ?? []).map(({ tag, ...rates }) => ({ judge: tag, ...rates })),
      isLabelled,
    ),
    loop ? loopLines(loop) : [],
    failures(results, comparison),
    disagreements(summary, 'fail', 'Accepted, though labelled fail', falseAccept.count),
    disagreements(summary, 'pass', 'Refused, though labelled pass', falseReject.count),
    summary.errors.map(
      ({ code, count, id, reasoning }) =>
        `ERROR ${oneLine(code)}: ${count} of ${summary.rows} rows. First ${cut(id, 60)}: ${cut(reasoning, 300)}`,
    ),
    comparison ? comparisonLines(comparison) : [],
    gates.map(({ gate, passed, message }) => `${passed ? 'PASS' : 'FAIL'} ${gate}: ${message}`),
  ];
  return `${sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}

function headline(summary: Summary): string[] {
  const { rows, counts, countsByLabel, falseAccept, falseReject, usage, latency } = summary;
  const estimate = (name: string, value: number | null, interval: Interval | null, note = ''): string[][] =>
    value === null || !interval
      ? []
      : [[name, value.toFixed(3), `${interval.low.toFixed(3)} to ${interval.high.toFixed(3)}`, note]];
  const scored = summary.aurocRows < falseAccept.of + falseReject.of ? `${summary.aurocRows} rows with a score` : '';
  const tokens = tokensOf(usage);
  return [
    `${rows} row${rows === 1 ? '' : 's'}: ${Object.entries(counts)
      .map(([status, count]) => `${count} ${status}`)
      .join(', ')}`,
    ...(tokens > 0
      ? [
          `${tokens} tokens. A row takes ${formatDuration(latency.medianMs)} (median), ${formatDuration(latency.p95Ms)} (95th percentile).`,
        ]
      : []),
    '',
    ...table([
      ['', '', '95% interval', ''],
      ...rateRow('Passed', summary.passRate),
      ...rateRow('False accepts', falseAccept, countsByLabel.fail),
      ...rateRow('False rejects', falseReject, countsByLabel.pass),
      ...estimate('Balanced accuracy', summary.balancedAccuracy, summary.balancedAccuracyInterval),
      ...estimate('AUROC', summary.auroc, summary.aurocInterval, scored),
    ]),
  ];
}

/** A table's row for a rate, or none if it has no base. */
export function rateRow(name: string, { count, of, rate, low, high }: Rate, counts?: Counts): string[][] {
  if (rate === null) return [];
  const undecided =
    counts && counts.ABSTAIN + counts.ERROR > 0 ? ` (${counts.ABSTAIN} abstained, ${counts.ERROR} erred)` : '';
  return [[name, percentage(rate), `${percentage(low)} to ${percentage(high)}`, `${count} of ${of}${undecided}`]];
}

function partTable(title: string, parts: readonly PartRates[], isLabelled: boolean): string[] {
  if (parts.length === 0) return [];
  const share = ({ rate, low, high }: Rate): string =>
    rate === null ? '-' : `${percentage(rate)} (${Math.floor(low * 100)}-${Math.ceil(high * 100)})`;
  const manyJudges = parts.some(({ judge }) => judge !== parts[0]?.judge);
  const rows = parts
    .slice(0, 2 * MAX_LINES)
    .map(({ judge, criterion, counts, ...rates }) => [
      cut(criterion === undefined ? judge : manyJudges ? `${judge}: ${criterion}` : criterion, 44),
      ...Object.values(counts).map(String),
      ...(isLabelled ? [share(rates.falseAccept), share(rates.falseReject)] : [share(rates.passRate)]),
    ]);
  const head = [
    title,
    'PASS',
    'FAIL',
    'ABSTAIN',
    'ERROR',
    ...(isLabelled ? ['False accepts', 'False rejects'] : ['Passed']),
  ];
  return [...table([head, ...rows]), ...(parts.length > rows.length ? ['and more: see --json'] : [])];
}

function loopLines({ firstAttempt, rescued, failed, reasons, attempts }: LoopSummary): string[] {
  const endings = Object.entries(reasons).map(([reason, count]) => `${count} ${reason}`);
  const bought = attempts.map(({ attempt, runs, accepted, usage, latency }) => [
    ...[attempt, runs, accepted, tokensOf(usage), accepted > 0 ? Math.round(tokensOf(usage) / accepted) : '-'].map(
      String,
    ),
    formatDuration(latency.medianMs),
  ]);
  return [
    ...table([
      ...rateRow('Passed first time', firstAttempt),
      ...rateRow('Rescued by a retry', rescued),
      ...rateRow('Not accepted', failed),
    ]),
    `Runs ended as: ${endings.join(', ')}`,
    '',
    ...table([['Attempt', 'Runs', 'Accepted', 'Tokens', 'Tokens per acceptance', 'Median time'], ...bought]),
  ];
}

/** The rows with no label that did not pass, those that newly fail first. */
function failures(results: readonly RowResult[], comparison?: Comparison): string[] {
  const isNew = new Set(comparison?.newFailures.ids);
  const failed = results
    .filter(({ label, status }) => label === undefined && (status === 'FAIL' || status === 'ABSTAIN'))
    .sort((a, b) => Number(isNew.has(b.id)) - Number(isNew.has(a.id)));
  const lines = failed.slice(0, MAX_LINES).flatMap((result) => {
    const texts = { Question: questionOf(result), Expected: result.context?.expected, Answer: answerOf(result) };
    return [
      `${result.status} ${cut(result.id, 60)}: ${cut(result.reasoning, 200)}`,
      ...Object.entries(texts).flatMap(([name, text]) =>
        text === undefined ? [] : `  ${`${name}:`.padEnd(9)} ${cut(text, 100)}`,
      ),
    ];
  });
  return [...lines, ...more(failed.length - MAX_LINES)];
}

function disagreements({ disagreements: all }: Summary, label: string, title: string, count: number): string[] {
  const rows = all
    .filter((row) => row.label === label)
    .slice(0, MAX_LINES)
    .map(({ id, score, reasoning }) => [`  ${cut(id, 60)}`, score?.toFixed(2) ?? '', cut(reasoning, 100)]);
  return count === 0 ? [] : [`${title}:`, ...table(rows), ...more(count - rows.length)];
}

function comparisonLines(comparison: Comparison): string[] {
  const { better, worse, changes } = comparison;
  const rows = changes
    .slice(0, MAX_LINES)
    .map(({ id, before, after, isBetter }) => [
      `  ${isBetter ? 'better' : 'worse'}`,
      cut(id, 60),
      `${before} to ${after}`,
    ]);
  return [
    `Baseline: ${changeInWords(comparison).replace(/^./, (first) => first.toLowerCase())}`,
    ...table(rows),
    ...more(better + worse - rows.length),
  ];
}

function more(count: number): string[] {
  return count > 0 ? [`  and ${count} more: --out, --csv and --report list every row`] : [];
}

function tokensOf({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}

/** Text on one line, no longer than this. */
export function cut(text: string, length: number): string {
  const characters = [...oneLine(text).replaceAll('\t', ' ')];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** Lines with their cells in columns. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}
