import type { Context } from '../../core/context.js';
import { ConfigError, requireWholeNumber, VeridictError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import type { ModelLike } from '../../models/to-model.js';
import { findingsByCapable } from './by-capable.js';
import { findingsByEmbedded, readAnswer } from './by-embedded.js';
import { checkOf } from './finding.js';
import { type FittedWeights, readFitted } from './fitted.js';
import { sentencesToJudge, verdictOfAll } from './inquiry.js';
import { defaultChunkSize, type Method, methodOf, type NarrowJudgeOptions } from './options.js';
import { readersOf } from './readers.js';
import { version1, versionedJudge, versionFor, type Work } from './versions.js';
import { GROUNDED_WEIGHTS } from './weights.js';

export interface GroundedOptions extends NarrowJudgeOptions {
  /** Characters of evidence that a hosted model, or one of your own, is shown at once. From 500. Default: 24,000. */
  readonly chunkSize?: number;
  /** For an embedded model: the file that `veridict fit` wrote, as its path or its parsed JSON. */
  readonly weights?: string | FittedWeights;
}

/**
 * Checks each sentence of the output against the evidence and the results of successful tool calls. A sentence's check
 * has its `span`, the `passage`, and a `code`: `supported`, `contradicted`, `unsupported` or `not_a_claim`.
 *
 * @example await grounded(model).evaluate({ output: 'Returns are free.', evidence: ['Returns cost $6.'] })
 */
export function grounded(model: ModelLike, options: GroundedOptions = {}): Judge {
  const method = methodOf('grounded()', model, options, ['chunkSize', 'weights']);
  const chunkSize = options.chunkSize ?? defaultChunkSize(method.model);
  requireWholeNumber('chunkSize', chunkSize, 500);
  const promptVersion = options.promptVersion ?? (options.weights === undefined ? undefined : 2);
  const canBeFitted = method.as === 'decision' && method.model.embedded && versionFor(promptVersion) === 2;
  if (options.weights !== undefined && !canBeFitted) {
    throw new ConfigError('weights serve version 2 of grounded on an embedded model: use local, or leave them out.');
  }
  const fitted = options.weights === undefined ? undefined : readFitted(options.weights, method.model);
  const weights = fitted?.weights ?? GROUNDED_WEIGHTS;

  const judging =
    (checksOf: (...given: Parameters<Work>) => Promise<Verdict[]>): Work =>
    async (inquiry, context, isBeginning) => {
      requireSources(context);
      return verdictOf(await checksOf(inquiry, context, isBeginning), method);
    };
  return versionedJudge('grounded', method, {
    promptVersion,
    timeout: options.timeout,
    requires: ['output'],
    incremental: true,
    settings: chunkSize,
    fitted: weights,
    fittedRows: fitted?.seen,
    first: judging(async (inquiry, context) =>
      (await version1()).sentenceChecks(inquiry, method, context, { chunkSize }),
    ),
    second: judging(async (inquiry, context, isBeginning) => {
      const sentences = await sentencesToJudge(inquiry, context);
      if (method.as === 'chat' || !method.model.embedded) {
        const findings = await findingsByCapable(inquiry, method, sentences, context, chunkSize);
        return sentences.map((sentence, at) => checkOf(sentence, at, findings[at] ?? { result: 'unsupported' }));
      }
      const answer = await readAnswer({ ...(await readersOf(method.model)), inquiry }, sentences, context);
      const findings = await findingsByEmbedded(answer, { weights, threshold: method.threshold, isBeginning });
      return sentences.map((sentence, at) => checkOf(sentence, at, findings[at] ?? { result: 'unsupported' }));
    }),
  });
}

function requireSources({ evidence, toolCalls }: Context): void {
  if (evidence || toolCalls) return;
  throw new VeridictError('missing_context', 'The judge "grounded" needs context.evidence: supply it, even as [].');
}

function verdictOf(checks: readonly Verdict[], { as }: Method): Verdict {
  if (checks.length === 0)
    return { status: 'ABSTAIN', code: 'no_sentences', reasoning: 'The output has no sentence to check.' };
  if (checks.some(({ code }) => code !== 'not_a_claim'))
    return verdictOfAll(checks, 'The evidence supports every claim.');
  const score =
    as === 'chat'
      ? ({ kind: 'boolean', value: true } as const)
      : ({ kind: 'numerical', value: 1, min: 0, max: 1 } as const);
  return { status: 'PASS', code: 'no_claims', reasoning: 'The output makes no claim.', score, checks };
}
