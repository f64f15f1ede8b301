import { basename } from 'node:path';
import { ConfigError } from '../core/errors.js';
import { compareResults } from '../measure/baseline.js';
import { csvLines } from '../measure/report/csv.js';
import { readBaseline, resultFile } from '../measure/result-file.js';
import type { Row } from '../measure/row.js';
import { summarize } from '../measure/summary.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
import type { Policy } from '../policy/load.js';
import { usesPreset } from '../policy/settings.js';
import { type DataFlags, thresholdOf } from './data-flags.js';
import { type GateFlags, gatesOf } from './eval-gates.js';
import { renderEvaluation } from './eval-text.js';
import { EXIT, type ExitStatus } from './exit.js';
import { judgeData, openData } from './judge-data.js';
import { requireWritable, writeOutput } from './output-file.js';
import { printJson, say } from './terminal.js';

export interface EvalFlags extends DataFlags, GateFlags {
  readonly out?: string;
  readonly report?: string;
  readonly csv?: string;
  readonly junit?: string;
  readonly text?: boolean;
}

/** Up to this many rows keep their texts even if no report needs them. More would outweigh their results in memory. */
const MOST_ROWS_WITH_TEXT = 10_000;

const UNRULED = "no judge ruled on the rows' criteria: add `type: model-judge` to the policy if one should";

export async function evalCommand(data: string, flags: EvalFlags): Promise<ExitStatus> {
  const { out, report, csv, junit, recorded } = flags;
  const ruleOn = gatesOf(flags);
  const threshold = recorded === undefined ? undefined : (thresholdOf(flags) ?? 0.5);
  // --out may replace the baseline, which is read first.
  requireWritable({ '--out': out, '--report': report, '--csv': csv, '--junit': junit }, [
    data,
    flags.policy,
    ...POLICY_FILE_NAMES,
  ]);
  requireWritable({ '--report': report, '--csv': csv, '--junit': junit }, [flags.baseline]);
  const earlier = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);

  const withCriteria = new Set<string>();
  const expectations: Record<string, string> = {};
  const inspect = ({ id, criterion, expected, expectedToolCalls }: Row): void => {
    if (criterion !== undefined) withCriteria.add(id);
    if (expected !== undefined) expectations.expected = 'matches-expected';
    if (expectedToolCalls !== undefined) expectations.expectedToolCalls = 'tools-match-expected';
  };
  // The preset would stand in, download its models, and never look at what is expected.
  const vet = ({ outline: { bot, settings } }: Policy): void => {
    const [type] = Object.values(expectations);
    if (!bot || !type || settings.preset !== undefined || !usesPreset(settings)) return;
    throw new ConfigError(`The policy names a bot and no judge: add "mandatory: [{ type: ${type} }]".`);
  };
  const opened = await openData(data, flags);
  const { dataSet } = opened;
  const isSmall = dataSet.size <= MOST_ROWS_WITH_TEXT;
  const keepText = isSmall || (report ?? csv) !== undefined;
  const { results, judges, resumed, generator, cost } = await judgeData(opened, flags, { keepText, inspect, vet });
  const summary = summarize(results);
  const baseline = earlier && compareResults(earlier, results);
  const gates = ruleOn(summary, results, baseline);
  // A row that passed on other grounds has not passed its own criterion.
  const unruled = results.some(
    ({ id, status, parts }) =>
      status === 'PASS' && withCriteria.has(id) && parts.every(({ criterion }) => criterion === undefined),
  );
  if (unruled && gates.length > 0)
    gates.push({
      gate: 'criterion',
      passed: false,
      message: `${UNRULED}, or leave them unread with --column criterion=`,
    });
  const result = {
    ...summary,
    data: { name: dataSet.name, hash: dataSet.hash },
    fingerprint: judges.length === 1 ? judges[0]?.fingerprint : undefined,
    generator,
    cost,
    recorded,
    threshold,
    resumed,
    baseline,
    gates,
  };
  if (flags.json) printJson(result);
  else process.stdout.write(renderEvaluation(summary, results, gates, baseline));
  if (
    recorded !== undefined &&
    flags.threshold === undefined &&
    results.some(({ score = 0 }) => score < 0 || score > 1)
  ) {
    say('Warning: some scores lie outside 0..1, and the threshold is 0.5: set it with --threshold.');
  }
  if (unruled) say(`Warning: ${UNRULED}.`);
  for (const [field, type] of Object.entries(expectations)) {
    if (summary.counts.PASS === 0 || summary.judges.some(({ judge }) => judge.includes(type))) continue;
    say(
      `Warning: the rows have ${field}, and no judge is named ${type}: add \`type: ${type}\` to the policy, unless another judge reads it.`,
    );
  }
  if (results.some(({ drawn }) => drawn === 'review' || drawn === 'audit')) {
    say('Warning: some rows come from the review queue or an audit, so the rates are not those of all drafts.');
  }

  if (out !== undefined) await writeOutput(out, resultFile(result, results, isSmall && flags.text !== false));
  if (csv !== undefined) await writeOutput(csv, csvLines(results));
  if (junit !== undefined)
    await writeOutput(junit, (await import('./eval-junit.js')).junitLines(basename(dataSet.name), results, gates));
  if (report !== undefined) {
    const { htmlReport } = await import('../measure/report/html-report.js');
    const judge = recorded ?? (summary.models.join(', ') || flags.policy);
    const compared = baseline && { name: basename(flags.baseline ?? ''), ...baseline };
    const shown = { title: basename(dataSet.name), judge, generator, threshold, gates, baseline: compared };
    await writeOutput(report, [htmlReport(results, shown)]);
  }

  const { counts, rows, errors } = summary;
  if (errors[0] && !gates.some(({ gate, passed }) => gate === '--max-error-rate' && passed)) {
    say(
      `veridict: ${counts.ERROR} of ${rows} rows could not be judged, and ${counts.PASS} of ${rows} passed. ${errors[0].reasoning}`,
    );
    return EXIT.couldNotJudge;
  }
  const failed = gates.filter(({ passed }) => !passed);
  if (flags.json) for (const { gate, message } of failed) say(`FAIL ${gate}: ${message}`);
  return failed.length > 0 ? EXIT.notPassed : EXIT.passed;
}
