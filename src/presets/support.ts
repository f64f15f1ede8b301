import { ConfigError } from '../core/errors.js';
import type { Judge } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { modelJudge } from '../judges/criteria/model-judge.js';
import { SUPPORT_CRITERIA } from '../judges/criteria/support-criteria.js';
import { requireNarrowVersion } from '../judges/grounding/options.js';
import { maxLength, nonEmpty } from '../judges/rules/length.js';
import { narrowSupportJudge } from '../judges/v1/support/narrow-judge.js';
import type { Requirement } from '../loop/gate.js';
import { loadModel } from '../models/load-model.js';
import { type DecisionModel, isDecisionModel, type Model } from '../models/model.js';
import { type ModelLike, toModel } from '../models/to-model.js';

/** The generator's system prompt under the support preset. */
const SUPPORT_INSTRUCTIONS = `You are a customer support agent. Answer only from the information provided. \
Cover every part of the request, and say so if the information for a part is missing. Never invent an account detail, \
a policy or an action. Write only the reply to the customer.`;

/**
 * A small model heeds what it read last, and is right most often in the information's own words. Reminded here that it
 * may plead ignorance, it does so for half of what it is told, and that is harder to catch than an invented fact.
 */
const SUPPORT_REMINDER = 'Answer the customer in one or two sentences, in the words of the information.';

export interface SupportPresetOptions {
  readonly judge: ModelLike;
  /** Beside an embedded judge, the decision model for sentences and questions. Default: `local:checker`. */
  readonly checker?: ModelLike;
  /** The version of the instructions, the criteria and the way in which they are judged. Default: the latest. */
  readonly promptVersion?: number;
}

/** Options for `selfEvaluating`, less the generator. */
export interface SupportPreset {
  readonly instructions: string;
  readonly evidenceReminder?: string;
  /** Judges of the request, asked before any draft. */
  readonly request?: Requirement[];
  readonly mandatory: Requirement[];
  readonly maxAttempts: number;
}

/**
 * A support assistant that answers only from the supplied information.
 *
 * @example selfEvaluating({ generate: model, ...(await supportPreset({ judge: model })) })
 */
export async function supportPreset(options: SupportPresetOptions): Promise<SupportPreset> {
  requireKnownOptions('supportPreset()', options, ['judge', 'checker', 'promptVersion']);
  requireNarrowVersion(options.promptVersion);
  const judge = await criteriaJudge(toModel(options.judge), options.checker);
  return {
    instructions: SUPPORT_INSTRUCTIONS,
    evidenceReminder: SUPPORT_REMINDER,
    mandatory: [nonEmpty(), maxLength(5000), judge],
    maxAttempts: 3,
  };
}

async function criteriaJudge(judge: Model, given: ModelLike | undefined): Promise<Judge> {
  if (!judge.embedded || !isDecisionModel(judge))
    return modelJudge(judge, { criteria: SUPPORT_CRITERIA, promptVersion: 1, measured: true });
  const checker = given && toDecisionModel(given);
  if (judge.embedded.engine === 't5') return narrowSupportJudge({ checker: checker ?? judge });
  return narrowSupportJudge({ checker: checker ?? (await loadModel('local:checker')), screener: judge });
}

function toDecisionModel(given: ModelLike): DecisionModel {
  const model = toModel(given);
  if (isDecisionModel(model)) return model;
  throw new ConfigError(
    `The checker must be a decision model, and ${model.id} is none: use one such as local:checker.`,
  );
}
