import { stoppedShort } from '../checks/run-completed.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { COSTS, defineJudge, type Judge } from '../core/judge.js';
import { overallStatus, unitScore, usageOf, type Verdict } from '../core/judgment.js';
import { type Ruling, withStatus } from './ruling.js';
import { completionGates, type LoopOptions, mandatoryGates } from './settings.js';
import { askInTiers } from './tiers.js';

/**
 * A loop's mandatory judges as one judge, for text that already exists. They are asked cheapest first, as in the
 * loop. The score is the lowest of theirs.
 */
export function judgedOnce(name: string, options: Omit<LoopOptions<unknown>, 'generate'>): Judge {
  const { shortCircuit = true, timeout } = options;
  const gates = mandatoryGates(options);
  const completion = completionGates();
  const fingerprints = gates.map(({ judge }) => judge?.fingerprint);
  return defineJudge(
    name,
    async (context, { signal }) => {
      const asked = stoppedShort(context.execution) ? completion : gates;
      return verdictOf((await askInTiers(asked, context, { signal, shortCircuit })).rulings);
    },
    {
      timeout,
      cost: COSTS.findLast((cost) => gates.some((gate) => gate.cost === cost)),
      models: [...new Set(gates.flatMap(({ judge }) => judge?.models ?? []))],
      fingerprint: fingerprints.includes(undefined)
        ? undefined
        : fingerprintOf('mandatory', fingerprints, shortCircuit),
    },
  );
}

function verdictOf(rulings: readonly Ruling[]): Verdict {
  const checks = rulings.map(({ judgment, onFail }) =>
    judgment.status === 'FAIL' && onFail !== 'retry' ? { ...judgment, onFail } : judgment,
  );
  const status = overallStatus(checks);
  const reasoning =
    status === 'PASS'
      ? 'Every mandatory judge passed.'
      : withStatus(rulings, status)
          .map(({ judgment }) => `${judgment.name}: ${judgment.reasoning}`)
          .join('\n');
  const common = { reasoning, checks, usage: usageOf(checks) };
  if (status === 'ERROR' || status === 'ABSTAIN') return { status, ...common };
  const decided = checks.filter((check) => check.status === 'PASS' || check.status === 'FAIL');
  return {
    status,
    ...common,
    score: { kind: 'numerical', value: Math.min(...decided.map(unitScore)), min: 0, max: 1 },
  };
}
