import { basename } from 'node:path';
import { compareResults } from '../measure/baseline.js';
import { csvLines } from '../measure/report/csv.js';
import { readBaseline, resultFile } from '../measure/result-file.js';
import type { Row } from '../measure/row.js';
import { summarize } from '../measure/summary.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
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
}

export async function evalCommand(data: string, flags: EvalFlags): Promise<ExitStatus> {
  const { out, report, csv, recorded } = flags;
  const ruleOn = gatesOf(flags);
  const threshold = recorded === undefined ? undefined : (thresholdOf(flags) ?? 0.5);
  // --out may replace the baseline, which is read first.
  requireWritable({ '--out': out, '--report': report, '--csv': csv }, [data, flags.policy, ...POLICY_FILE_NAMES]);
  requireWritable({ '--report': report, '--csv': csv }, [flags.baseline]);
  const earlier = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);

  const keepText = (report ?? csv) !== undefined;
  let hasCriteria = false;
  const inspect = ({ criterion }: Row): void => {
    hasCriteria ||= criterion !== undefined;
  };
  const opened = await openData(data, flags);
  const { results, judges, resumed } = await judgeData(opened, flags, { keepText, inspect });
  const { dataSet } = opened;
  const summary = summarize(results);
  const baseline = earlier && compareResults(earlier, results);
  const gates = ruleOn(summary, results, baseline);
  const result = {
    ...summary,
    data: { name: dataSet.name, hash: dataSet.hash },
    fingerprint: judges.length === 1 ? judges[0]?.fingerprint : undefined,
    recorded,
    threshold,
    resumed,
    baseline,
    gates,
  };
  if (flags.json) printJson(result);
  else process.stdout.write(renderEvaluation(summary, gates, baseline));
  if (
    recorded !== undefined &&
    flags.threshold === undefined &&
    results.some(({ score = 0 }) => score < 0 || score > 1)
  ) {
    say('Warning: some scores lie outside 0..1, and the threshold is 0.5: set it with --threshold.');
  }
  if (hasCriteria && summary.criteria.length === 0 && summary.counts.PASS > 0) {
    say("Warning: no judge ruled on the rows' criteria: add `type: model-judge` to the policy if one should.");
  }
  if (results.some(({ drawn }) => drawn === 'review' || drawn === 'audit')) {
    say('Warning: some rows come from the review queue or an audit, so the rates are not those of all drafts.');
  }

  if (out !== undefined) await writeOutput(out, resultFile(result, results));
  if (csv !== undefined) await writeOutput(csv, csvLines(results));
  if (report !== undefined) {
    const { htmlReport } = await import('../measure/report/html-report.js');
    const judge = recorded ?? (summary.models.join(', ') || flags.policy);
    await writeOutput(report, [htmlReport(results, { title: basename(dataSet.name), judge, threshold })]);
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
