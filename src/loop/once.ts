import { fingerprintOf } from '../core/fingerprint.js';
import { COSTS, defineJudge, type Judge, lineageOf } from '../core/judge.js';
import { overallStatus, unitScore, usageOf, type Verdict } from '../core/judgment.js';
import { stoppedShort } from '../judges/rules/run-completed.js';
import { gatesOf, placed } from './gate.js';
import { type Ruling, withStatus } from './ruling.js';
import { completionGates, type LoopOptions, mandatoryGates } from './settings.js';
import { askInTiers } from './tiers.js';

export { placed };

type Options = Omit<LoopOptions<unknown>, 'generate'>;

/** The code of a failure that spared the dearer judges. Its score says nothing of them, so no threshold may pass it. */
export const CUT_SHORT = 'cut_short';

const MADE_FROM = Symbol('madeFrom');

/**
 * A loop's mandatory judges and its guard as one judge, for work that already exists. They are asked cheapest first, as in the
 * loop. The score is the lowest of theirs.
 */
export function judgedOnce(name: string, options: Options): Judge {
  const { shortCircuit = true, timeout } = options;
  const actions = gatesOf(options.actions ? [options.actions.judge] : [], 'actions');
  const isActionsAlone = actions.length > 0 && (options.mandatory ?? options.schema ?? options.evaluator) === undefined;
  const ofText = isActionsAlone ? [] : mandatoryGates(options);
  const gates = [...ofText, ...actions];
  const completion = completionGates();
  const fingerprints = gates.map(({ judge }) => judge?.fingerprint);
  // No threshold overrules a marked failure, so the marks are part of what a certificate measures.
  const marks = (options.mandatory ?? []).map((entry) => placed(entry).onFail ?? 'retry');
  const once = defineJudge(
    name,
    async (context, { signal }) => {
      const usual = context.toolCalls || isActionsAlone ? gates : ofText;
      const asked = stoppedShort(context.execution) ? completion : usual;
      const { rulings } = await askInTiers(asked, context, { signal, shortCircuit });
      const verdict = verdictOf(rulings);
      return verdict.status === 'FAIL' && rulings.length < asked.length ? { ...verdict, code: CUT_SHORT } : verdict;
    },
    {
      timeout,
      cost: COSTS.findLast((cost) => gates.some((gate) => gate.cost === cost)),
      models: [...new Set(gates.flatMap(({ judge }) => judge?.models ?? []))],
      fingerprint: fingerprints.includes(undefined)
        ? undefined
        : fingerprintOf('mandatory', fingerprints, marks, shortCircuit),
      lineage: lineageOf(
        gates.flatMap(({ judge }) => judge ?? []),
        (first) => {
          const mandatory = options.mandatory?.map(placed).map((entry) => ({ ...entry, judge: first(entry.judge) }));
          return judgedOnce(name, { ...options, mandatory });
        },
      ),
    },
  );
  // Not enumerable, since a user's copy may judge otherwise.
  return Object.defineProperty(once, MADE_FROM, { value: options });
}

/** The options of which `judgedOnce` made this judge, if it did. */
export function loopOptionsOf(judge: Judge & { readonly [MADE_FROM]?: Options }): Options | undefined {
  return judge[MADE_FROM];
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
