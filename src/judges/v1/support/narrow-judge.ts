import { fingerprintOf } from '../../../core/fingerprint.js';
import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import type { DecisionModel } from '../../../models/model.js';
import { SUPPORT_CRITERIA } from '../../criteria/support-criteria.js';
import { inquire, verdictOfAll } from '../../grounding/inquiry.js';
import { NARROW_VERSION } from '../../grounding/options.js';
import { sentenceChecks } from '../grounded/grounded.js';
import { SUPPORT_WEIGHTS } from '../grounded/weights.js';
import { questionsToJudge } from '../relevant/relevant.js';
import { judgeQuestions } from './question-faults.js';
import { screenRequest } from './screen.js';
import { type Filed, filedSentences } from './sentence-faults.js';

export interface NarrowModels {
  /** Asked about each sentence and each question. */
  readonly checker: DecisionModel;
  /** Asked whether the request is honest. */
  readonly screener?: DecisionModel;
}

/** The support criteria, broken by code into questions that a small model can answer. It gives one check a criterion. */
export function narrowSupportJudge({ checker, screener }: NarrowModels): Judge {
  const models = [...new Set([checker, screener ?? checker])];
  return builtInJudge(
    'support',
    (context, { signal }) =>
      inquire(signal, async (inquiry) => {
        const asked = questionsToJudge(context.input);
        const screened = await screenRequest(inquiry, screener, context.input);
        if (screened.status === 'FAIL') return verdictOf([['legitimate-request', screened]], true);
        const method = { as: 'decision', model: checker, threshold: 0.5 } as const;
        const grounding = await sentenceChecks(inquiry, method, context, { weights: SUPPORT_WEIGHTS });
        const sentences = await filedSentences(grounding, context);
        const questions = await judgeQuestions(inquiry, checker, asked, context);

        // Told only what to leave out, a small generator writes the same again.
        const last = sentences.findLastIndex(([id, { status }]) => status === 'FAIL' && id !== 'no-staff-decision');
        const [id, check] = sentences[last] ?? [];
        if (id && check) {
          const advice = await questions.advice((at) => sentences[at]?.[1].status === 'PASS');
          sentences[last] = [id, { ...check, reasoning: [check.reasoning, ...advice].join(' ') }];
        }
        return verdictOf([['legitimate-request', screened], ...questions.filed, ...sentences], false);
      }),
    {
      requires: ['input', 'output'],
      cost: 'model',
      models: models.map(({ id }) => id),
      fingerprint: fingerprintOf(
        'support',
        NARROW_VERSION,
        models.map(({ id, fingerprint }) => [id, fingerprint]),
      ),
    },
  );
}

function verdictOf(filed: readonly Filed[], rejected: boolean): Verdict {
  const checks = SUPPORT_CRITERIA.map((criterion): Verdict => {
    const parts = filed.flatMap(([id, check]) => (id === criterion.id ? [check] : []));
    const identity = {
      name: criterion.text,
      criterionId: criterion.id,
      onFail: 'onFail' in criterion ? criterion.onFail : undefined,
    };
    if (parts.length > 0) return { ...verdictOfAll(parts, 'Nothing was found against it.'), ...identity };
    if (rejected) return { status: 'ABSTAIN', reasoning: 'It was not judged, as the request is refused.', ...identity };
    return {
      status: 'PASS',
      reasoning: 'Nothing was found against it.',
      score: { kind: 'boolean', value: true },
      ...identity,
    };
  });
  return verdictOfAll(checks, 'Every criterion is satisfied.');
}
