import { maxLength, nonEmpty } from '../../checks/length.js';
import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import { requireKnownOptions } from '../../core/options.js';
import { type DecisionModel, isDecisionModel, type Model } from '../../models/model.js';
import { type ModelLike, toModel } from '../../models/to-model.js';
import { loadModel } from '../../providers/load-model.js';
import { modelJudge } from '../../semantic/model-judge.js';
import { requireNarrowVersion } from '../../semantic/narrow-options.js';
import type { Requirement } from '../gate.js';
import { SUPPORT_CRITERIA } from './criteria.js';
import { SUPPORT_INSTRUCTIONS } from './instructions.js';
import { narrowSupportJudge } from './narrow-judge.js';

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
  return { instructions: SUPPORT_INSTRUCTIONS, mandatory: [nonEmpty(), maxLength(5000), judge], maxAttempts: 3 };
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
