import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { ConfigError } from '../core/errors.js';
import { byCandidate, type CalibrationResult, calibrationOf, requireLimits } from '../measure/calibration/calibrate.js';
import { USUAL_CUT } from '../measure/calibration/certificate.js';
import type { Limits } from '../measure/calibration/conclude.js';
import { requireUnseen, sampleOf } from '../measure/calibration/sample.js';
import { htmlReport } from '../measure/report/html-report.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
import { type DataFlags, rateFlag } from './data-flags.js';
import { EXIT, type ExitStatus } from './exit.js';
import { judgeData, type OpenData, openData } from './judge-data.js';
import { requireWritable, writeOutput } from './output-file.js';
import type { RowKind } from './row-judges.js';
import { oneLine, printJson, say } from './terminal.js';

export interface CalibrateFlags extends DataFlags {
  readonly maxFalseAccept: string;
  readonly maxFalseReject?: string;
  readonly confidence?: string;
  readonly out?: string;
  readonly report?: string;
}

export async function calibrate(data: string, flags: CalibrateFlags): Promise<ExitStatus> {
  // Trying out recorded scores must not replace the certificate that a policy runs on.
  const { recorded, report, out = `${recorded === undefined ? 'veridict' : 'recorded'}.certificate.json` } = flags;
  const limits = limitsOf(flags);
  requireWritable({ '--out': out, '--report': report }, [data, flags.policy, ...POLICY_FILE_NAMES]);
  const opened = await openData(data, flags);
  const { results, certificate, ...calibration } = await measure(opened, flags, limits);
  const { certified, summary, warnings, threshold } = calibration;

  if (certificate) await writeOutput(out, [`${JSON.stringify(certificate, null, 2)}\n`]);
  if (report !== undefined) {
    const shown = {
      title: basename(opened.dataSet.name),
      judge: recorded ?? flags.policy,
      threshold: certified ? threshold : USUAL_CUT,
    };
    await writeOutput(report, [htmlReport(results, { ...shown, calibration: { ...calibration, ...limits } })]);
  }
  for (const warning of warnings) say(`Warning: ${warning}`);
  const verdict = oneLine(`${certified ? 'Certified' : 'Not certified'}. ${summary}`);
  if (flags.json) printJson({ ...calibration, ...certificate });
  else process.stdout.write(`${verdict}\n`);
  if (flags.json && !certified) say(verdict);
  if (certified && !flags.json) {
    say(recorded === undefined ? `Wrote ${out}. A policy runs under it with the key "certificate".` : `Wrote ${out}.`);
  }
  if (certified) return EXIT.passed;
  if (existsSync(out)) say(`Warning: the earlier ${out} is kept, and a policy that names it may still run under it.`);
  return results.every(({ status }) => status === 'ERROR') ? EXIT.couldNotJudge : EXIT.notPassed;
}

function limitsOf({ maxFalseAccept, maxFalseReject, confidence = '0.95' }: CalibrateFlags): Limits {
  const limits = {
    maxFalseAccept: rateFlag('--max-false-accept', maxFalseAccept),
    maxFalseReject: maxFalseReject === undefined ? undefined : rateFlag('--max-false-reject', maxFalseReject),
    confidence: rateFlag('--confidence', confidence),
  };
  requireLimits(limits);
  return limits;
}

async function measure(opened: OpenData, flags: CalibrateFlags, limits: Limits): Promise<CalibrationResult> {
  const { recorded, report } = flags;
  const sample = await sampleOf(opened.dataSet, recorded);
  const kinds = new Set<RowKind>();
  const { results, judges } = await judgeData(opened, flags, {
    rows: sample,
    keepText: report !== undefined,
    // The policy's certificate may be stale, or not yet written.
    ignoreCertificate: true,
    methodOf: byCandidate,
    admit: (judge) => requireUnseen(sample, judge),
    inspect(_, kind) {
      if (kinds.add(kind).size === 1) return;
      throw new ConfigError(
        'Only some rows have a criterion, so two judges would share one certificate: name one with --policy.',
      );
    },
  });
  return calibrationOf(sample, results, { ...limits, judge: judges[0], recorded });
}
