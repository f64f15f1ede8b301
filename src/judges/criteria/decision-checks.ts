import { ConfigError, requireFraction } from '../../core/errors.js';
import type { Verdict } from '../../core/judgment.js';
import { askDecision } from '../../models/asking/ask-decision.js';
import type { Asked, AskOptions } from '../../models/asking/asked.js';
import type { DecisionAnswer, DecisionModel, DecisionRequest } from '../../models/model.js';

/** Where a decision model's probability is cut. Between the two, it abstains. */
export interface Cutoffs {
  /** A probability at or above it passes. Default: 0.5. */
  readonly threshold: number;
  /** A probability below it fails. Default: the threshold. */
  readonly failBelow: number;
}

export function toCutoffs({ threshold = 0.5, failBelow = threshold }: Partial<Cutoffs>): Cutoffs {
  requireFraction('threshold', threshold);
  requireFraction('failBelow', failBelow);
  if (failBelow > threshold) {
    throw new ConfigError(`failBelow (${failBelow}) must not be above the threshold (${threshold}).`);
  }
  return { threshold, failBelow };
}

/** One verdict for each question, in order, from one reply of a decision model. */
export async function decisionChecks(
  model: DecisionModel,
  request: DecisionRequest,
  cutoffs: Cutoffs,
  options: AskOptions,
): Promise<Asked<Verdict[]>> {
  const asked = await askDecision(model, request, options);
  return asked.failure ? asked : { ...asked, value: asked.value.map((answer) => checkOf(model, answer, cutoffs)) };
}

function checkOf(model: DecisionModel, answer: DecisionAnswer, { threshold, failBelow }: Cutoffs): Verdict {
  if ('refusal' in answer) {
    const reasoning = `${model.id} answered with a refusal${answer.refusal ? `: ${answer.refusal}` : '.'}`;
    return { status: 'ERROR', code: 'refusal', reasoning };
  }
  const { probability } = answer;
  const score = { kind: 'numerical', value: probability, min: 0, max: 1 } as const;
  // Rounding must not make 0.4999 read as "0.5, below 0.5".
  const rounded = Number(probability.toPrecision(3));
  const crosses = [threshold, failBelow].some((cutoff) => rounded >= cutoff !== probability >= cutoff);
  const stated = `The probability that this is satisfied is ${crosses ? probability : rounded}`;
  if (probability >= threshold) return { status: 'PASS', score, probability, reasoning: `${stated}.` };
  if (probability < failBelow)
    return { status: 'FAIL', score, probability, reasoning: `${stated}, below ${failBelow}.` };
  return { status: 'ABSTAIN', probability, reasoning: `${stated}, between ${failBelow} and ${threshold}.` };
}
