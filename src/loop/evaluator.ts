import type { Context } from '../core/context.js';
import type { OnFail } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import { defineJudge } from '../core/judge.js';
import type { Verdict } from '../core/judgment.js';
import { type Decision, Evaluation, type EvaluationFields } from './evaluation.js';
import type { Gate } from './gate.js';

/** A user's own evaluation of a draft. It is asked with the model judges, and cannot overrule any other judge. */
export type Evaluator = (
  context: Context,
  options: { readonly signal: AbortSignal },
) => EvaluationFields | PromiseLike<EvaluationFields>;

const MARKS: Readonly<Partial<Record<Decision, OnFail>>> = { REJECT: 'reject', HUMAN_REVIEW: 'review' };

export function evaluatorGate(evaluator: Evaluator): Gate {
  if (typeof evaluator !== 'function')
    throw new ConfigError('evaluator must be a function that returns an evaluation.');
  return {
    cost: 'model',
    async ask(context, signal) {
      let evaluation: Evaluation | undefined;
      const judge = defineJudge('evaluator', async (given, options) => {
        evaluation = new Evaluation(await evaluator(given, options));
        return verdictOf(evaluation);
      });
      const judgment = await judge.evaluate(context, { signal });
      if (!evaluation || judgment.status === 'ERROR') {
        return { judgment, byModel: true, onFail: 'retry', issues: [], scores: [] };
      }
      const { passed, issues, decision, score, feedback } = evaluation;
      return {
        judgment,
        byModel: true,
        onFail: MARKS[decision] ?? 'retry',
        issues: passed || issues.length > 0 ? issues : [{ message: judgment.reasoning, category: 'evaluator' }],
        scores: [score],
        advice: feedback,
      };
    },
  };
}

function verdictOf({ passed, score, issues, feedback, decision }: Evaluation): Verdict {
  return {
    status: passed ? 'PASS' : 'FAIL',
    reasoning: feedback || `The evaluator decided ${decision}.`,
    score: { kind: 'numerical', value: score, min: 0, max: 1 },
    checks: issues.map(({ category, message }) => ({ name: category, status: 'FAIL', reasoning: message })),
  };
}
