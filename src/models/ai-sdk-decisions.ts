import { abortError } from '../core/deadline.js';
import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { addUsage, type Usage } from '../core/usage.js';
import { type AiSdkIdentity, addressOf, faultOf, idOf } from './ai-sdk.js';
import { definedQuestion, readAnswers, uncheckedAnswers } from './decisions.js';
import type { DecisionModel, DecisionRequest } from './model.js';

/** A decision model of the Vercel AI SDK, specification v4. */
export interface AiSdkDecisionModel extends AiSdkIdentity {
  readonly supportedQuestionTypes?: readonly string[];
  doDecide(options: never): PromiseLike<unknown>;
}

/** The decision port over an AI SDK model, without time-outs, retries or splitting. */
export function fromAiSdkDecisions(model: AiSdkDecisionModel): DecisionModel {
  const id = idOf(model);
  if (model.supportedQuestionTypes?.includes('boolean') === false) {
    throw new ConfigError(`${id} does not answer yes/no questions: use a model that supports the type "boolean".`);
  }
  return {
    id,
    fingerprint: fingerprintOf('ai-sdk-decisions', model.provider, model.modelId, addressOf(model)),
    async decide(request, { signal } = {}) {
      try {
        const result = await model.doDecide(callOf(request, signal) as never);
        const { answers, usage: counts, response } = isRecord(result) ? result : {};
        const usage = addUsage(counts as Partial<Usage> | undefined);
        const version = isRecord(response) && response.modelId;
        return {
          answers: readAnswers(id, request, uncheckedAnswers(answers, 'probability'), usage),
          usage,
          model: typeof version === 'string' && version ? version : model.modelId,
        };
      } catch (thrown) {
        throw signal?.aborted ? abortError(signal) : faultOf({ id }, thrown);
      }
    },
  };
}

function callOf({ state, questions }: DecisionRequest, abortSignal?: AbortSignal): object {
  const typed = questions.map((question) => [question.id, { type: 'boolean', ...definedQuestion(question) }]);
  return { state: [{ type: 'json', value: state }], questions: Object.fromEntries(typed), abortSignal };
}
