import { ConfigError } from '../core/errors.js';
import { type Fit, FOLDS, fitGrounding, rowsToFit } from '../measure/fitting/fit.js';
import type { Estimate } from '../measure/statistics/bootstrap.js';
import { isEmbedded, loadModel } from '../models/load-model.js';
import type { DecisionModel } from '../models/model.js';
import { POLICY_FILE_NAMES } from '../policy/find.js';
import type { DataFlags } from './data-flags.js';
import { EXIT, type ExitStatus } from './exit.js';
import { openData } from './judge-data.js';
import { requireWritable, writeOutput } from './output-file.js';
import { progressBar } from './progress-bar.js';
import { printJson, say } from './terminal.js';

export interface FitFlags extends DataFlags {
  readonly out?: string;
}

export async function fit(data: string, flags: FitFlags): Promise<ExitStatus> {
  const { out = 'veridict.weights.json', judgeModel = 'local' } = flags;
  if (!isEmbedded(judgeModel)) {
    throw new ConfigError(
      `Only an embedded judge has weights to fit, and ${judgeModel} is none: use "veridict calibrate".`,
    );
  }
  requireWritable({ '--out': out }, [data, ...POLICY_FILE_NAMES]);
  const { dataSet, signal } = await openData(data, flags);
  const rows = await rowsToFit(dataSet);
  const model = (await loadModel(judgeModel === 'local' ? 'local:entailment' : judgeModel, {
    signal,
  })) as DecisionModel;
  const bar = flags.quiet ? undefined : progressBar(rows.length);
  const onRow = (wasRead: boolean): void => bar?.add({ status: wasRead ? 'PASS' : 'ERROR' }, false);
  const { weights, ...result } = await fitGrounding(rows, model, { signal, onRow }).finally(() => {
    bar?.stop();
    return model.close?.();
  });

  if (weights) await writeOutput(out, [`${JSON.stringify(weights, null, 2)}\n`]);
  const [skipped] = result.skipped;
  if (skipped)
    say(`Warning: ${result.skipped.length} rows could not be judged, such as ${skipped.id}. ${skipped.reasoning}`);
  if (flags.json) printJson({ ...result, written: weights ? out : null });
  else process.stdout.write(render(result));
  say(
    weights
      ? `Wrote ${out}. Name it as "weights" of a grounded judge, and calibrate on other rows than these.`
      : 'The fit gains no more than chance would give, so nothing was written. More labels may change that.',
  );
  return weights ? EXIT.passed : EXIT.notPassed;
}

function render({ rows, before, after, gain, better, worse }: Fit): string {
  const figure = ({ value, low, high }: Estimate): string =>
    `${value.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  return `Balanced accuracy on ${rows} rows, each held out in one of ${FOLDS} folds:
  default weights  ${figure(before)}
  fitted weights   ${figure(after)}
  gain             ${gain < 0 ? '' : '+'}${gain.toFixed(2)}: ${better} rows became right, and ${worse} wrong
`;
}
