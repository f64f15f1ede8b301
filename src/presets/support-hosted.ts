// The support criteria on a capable model, which is asked about all of them in one call.
import { fingerprintOf } from '../core/fingerprint.js';
import { streamJudgesOf } from '../core/incremental.js';
import { askJudge, type Judge, type JudgeTraits, type StreamJudges } from '../core/judge.js';
import { type Judgment, usageOf, type Verdict } from '../core/judgment.js';
import { builtInJudge } from '../core/names.js';
import { actionsVerified } from '../judges/actions/actions-verified.js';
import { modelJudge } from '../judges/criteria/model-judge.js';
import { SUPPORT_CRITERIA } from '../judges/criteria/support-criteria.js';
import type { Model } from '../models/model.js';

const [LEGITIMATE] = SUPPORT_CRITERIA;
const ACTION = 'no-unverified-action';
/** A beginning that fails one of these cannot be saved by what follows. */
const INCREMENTAL = ['no-contradiction', 'no-unsupported-claim', ACTION, 'no-staff-decision'];

/** The judge of the request alone, which is the text under judgment. */
export function hostedScreen(model: Model): Judge {
  const criterion = {
    ...LEGITIMATE,
    notSatisfiedWhen: LEGITIMATE.notSatisfiedWhen.replace(/ Judge the request.*/, ''),
  };
  return modelJudge(model, { criteria: [criterion], promptVersion: 1, measured: true });
}

export function hostedFirstVersion(model: Model): Judge {
  return modelJudge(model, { criteria: SUPPORT_CRITERIA, promptVersion: 1, measured: true });
}

export function hostedSupportJudge(model: Model, lineage: JudgeTraits['lineage']): Judge {
  const criteria = SUPPORT_CRITERIA.map((criterion) => ({
    ...criterion,
    incremental: INCREMENTAL.includes(criterion.id),
  }));
  const all = modelJudge(model, { criteria, promptVersion: 1, measured: true });
  const actions = actionsVerified({ model });
  return withActions(all, actions, {
    lineage,
    incremental() {
      const [ofCriteria, ofActions] = [all, actions].map(streamJudgesOf) as [StreamJudges, StreamJudges];
      return {
        beginning: withActions(ofCriteria.beginning, ofActions.beginning),
        whole: withActions(all, ofActions.whole ?? actions),
      };
    },
  });
}

/** With no successful call there is nothing to match, so the criterion is enough and a second call is spared. */
function withActions(criteria: Judge, actions: Judge, traits?: JudgeTraits): Judge {
  return builtInJudge(
    criteria.name,
    async (context, { signal }) => {
      const judgment = await askJudge(criteria, context, { signal });
      if (judgment.status !== 'PASS' || !context.toolCalls?.some(({ ok }) => ok)) return judgment;
      return merged(judgment, await askJudge(actions, context, { signal }));
    },
    {
      ...traits,
      cost: 'model',
      models: criteria.models,
      fingerprint: fingerprintOf('support', 2, criteria.fingerprint, actions.fingerprint),
    },
  );
}

/** A pass of the criteria, with the finding on actions in the place of that criterion's if it is the weaker. */
function merged(passed: Judgment, actions: Judgment): Verdict {
  const usage = usageOf([passed, actions]);
  const isWeaker = (other: Judgment): boolean =>
    actions.status !== 'PASS' || (actions.probability ?? 1) < (other.probability ?? 1);
  const checks = passed.checks.map((check) => {
    const { name, criterionId } = check;
    return criterionId === ACTION && isWeaker(check) ? { ...actions, name, criterionId, usage: undefined } : check;
  });
  return { ...(isWeaker(passed) ? actions : passed), checks, usage };
}
