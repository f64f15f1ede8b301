import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import { cacheFolder } from '../local/hub/cache.js';
import {
  type CalibrationResult,
  calibrate as calibrateJudge,
  requireLimits,
} from '../measure/calibration/calibrate.js';
import { USUAL_CUT } from '../measure/calibration/certificate.js';
import type { Limits } from '../measure/calibration/conclude.js';
import { requireSample } from '../measure/calibration/sample.js';
import type { DataSet } from '../measure/data/data-set.js';
import { htmlReport } from '../measure/report/html-report.js';
import { concurrencyOf, type DataFlags, dataSetOf, rateFlag } from './data-flags.js';
import { EXIT, type ExitStatus } from './exit.js';
import { interruptSignal } from './interrupt.js';
import { requireWritable, writeOutput } from './output-file.js';
import { progressBar } from './progress-bar.js';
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
  requireWritable({ '--out': out, '--report': report }, [data, flags.policy]);
  const signal = interruptSignal();
  const dataSet = await dataSetOf(data, flags, signal);
  const { results, certificate, ...calibration } = await measure(dataSet, flags, limits, signal);
  const { certified, summary, warnings, threshold } = calibration;

  if (certificate) await writeOutput(out, [`${JSON.stringify(certificate, null, 2)}\n`]);
  if (report !== undefined) {
    const shown = {
      title: basename(dataSet.name),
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

async function measure(
  dataSet: DataSet,
  flags: CalibrateFlags,
  limits: Limits,
  signal: AbortSignal,
): Promise<CalibrationResult> {
  const { recorded } = flags;
  if (recorded !== undefined && [flags.policy, flags.model, flags.judgeModel, flags.criterion].some(Boolean)) {
    throw new ConfigError('--recorded asks no judge: leave out the flags that choose one.');
  }
  const concurrency = concurrencyOf(flags);
  const labels = await requireSample(dataSet, recorded);
  const loaded = recorded === undefined ? await uncertifiedJudge(dataSet, flags, signal) : undefined;
  const bar = flags.quiet ? undefined : progressBar(labels);
  try {
    const judge = loaded?.judge;
    const journal = judge && journalOf(judge, dataSet, flags);
    const keepText = flags.report !== undefined;
    return await calibrateJudge(dataSet, {
      ...limits,
      judge,
      recorded,
      concurrency,
      journal,
      keepText,
      signal,
      onResult: bar?.add,
    });
  } finally {
    bar?.stop();
    await loaded?.close();
  }
}

/** The judge that `eval` would ask, but without the policy's certificate, which may be stale or not yet written. */
async function uncertifiedJudge(
  dataSet: DataSet,
  flags: CalibrateFlags,
  signal: AbortSignal,
): Promise<{ judge: Judge; close(): Promise<void> }> {
  const { loadRowJudges, rowKinds } = await import('./row-judges.js');
  const kindOf = await rowKinds(flags);
  const kinds = new Set<ReturnType<typeof kindOf>>();
  for await (const row of dataSet) if (row.label) kinds.add(kindOf(row));
  if (kinds.size > 1) {
    throw new ConfigError(
      'Only some rows have a criterion, so two judges would share one certificate: name one with --policy.',
    );
  }
  if (kinds.has('judge by criterion')) {
    const { judges, close } = await loadRowJudges(kinds, flags, signal);
    return { judge: judges[0] as Judge, close };
  }
  const { policyOf } = await import('./policy-flags.js');
  const policy = await policyOf(flags, { signal, criteria: flags.criterion, ignoreCertificate: true });
  try {
    return { judge: await policy.judge(), close: policy.close };
  } catch (thrown) {
    await policy.close();
    throw thrown;
  }
}

/** Where results wait for a run that was interrupted. Without a cache to write to, the run goes on unresumable. */
function journalOf({ fingerprint }: Judge, { hash }: DataSet, { fresh }: CalibrateFlags): string | undefined {
  const path = join(cacheFolder(process.env), 'calibrate', `${fingerprintOf(hash, fingerprint).slice(0, 24)}.jsonl`);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (fresh) rmSync(path, { force: true });
    return path;
  } catch {
    say('Warning: the cache cannot be written, so an interrupted run starts again.');
    return undefined;
  }
}
