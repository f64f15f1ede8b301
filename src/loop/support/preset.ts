import { maxLength, nonEmpty } from '../../checks/length.js';
import { requireKnownOptions } from '../../core/options.js';
import { type ModelLike, toModel } from '../../models/to-model.js';
import { modelJudge } from '../../semantic/model-judge.js';
import type { Requirement } from '../gate.js';
import { SUPPORT_CRITERIA } from './criteria.js';

export interface SupportPresetOptions {
  readonly judge: ModelLike;
  /** A decision model for the narrow questions. Default: `local:checker` beside an embedded judge, else none. */
  readonly checker?: ModelLike;
}

/** Options for `selfEvaluating`, less the generator. */
export interface SupportPreset {
  readonly instructions: string;
  readonly mandatory: Requirement[];
  readonly maxAttempts: number;
}

const INSTRUCTIONS = `You are a customer support agent. Answer the customer using only the information provided. \
Answer every part of the request. If the information does not cover a part, say that you do not have that information. \
Never invent an account detail or a policy, and never say that you did something unless the information shows it. \
Write only the reply to the customer, and keep it short.`;

/**
 * A support assistant that answers only from the supplied information.
 *
 * @example selfEvaluating({ generate: model, ...(await supportPreset({ judge: model })) })
 */
export async function supportPreset(options: SupportPresetOptions): Promise<SupportPreset> {
  requireKnownOptions('supportPreset()', options, ['judge', 'checker']);
  const judge = modelJudge(toModel(options.judge), { criteria: SUPPORT_CRITERIA, certified: true });
  return { instructions: INSTRUCTIONS, mandatory: [nonEmpty(), maxLength(5000), judge], maxAttempts: 3 };
}
