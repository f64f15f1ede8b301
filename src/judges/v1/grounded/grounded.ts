import type { Context } from '../../../core/context.js';
import { requireWholeNumber, VeridictError } from '../../../core/errors.js';
import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import type { ModelLike } from '../../../models/to-model.js';
import { type Inquiry, inquire, requireAtMost, verdictOfAll } from '../../grounding/inquiry.js';
import { defaultChunkSize, type Method, methodOf, type NarrowJudgeOptions, traitsOf } from '../../grounding/options.js';
import { evidenceTextOf, sourcesOf } from '../english/passages.js';
import { statementsOf } from '../english/statements.js';
import { findingsByChat } from './by-chat.js';
import { findingsByDecision } from './by-decision.js';
import { checkOf } from './finding.js';
import type { Signs } from './signs.js';
import { GROUNDED_WEIGHTS } from './weights.js';

export interface GroundedOptions extends NarrowJudgeOptions {
  /** Characters of evidence shown at once, from 500. Default: 24,000, or 4,000 for an embedded model. */
  readonly chunkSize?: number;
}

const MAX_SENTENCES = 500;

/**
 * Checks each sentence of the output against the evidence and the results of successful tool calls. A sentence's check
 * has its `span`, the `passage`, and a `code`: `supported`, `contradicted`, `unsupported` or `not_a_claim`.
 *
 * @example await grounded(model).evaluate({ output: 'Returns are free.', evidence: ['Returns cost $6.'] })
 */
export function grounded(model: ModelLike, options: GroundedOptions = {}): Judge {
  const method = methodOf('grounded()', model, options, ['chunkSize']);
  const chunkSize = options.chunkSize ?? defaultChunkSize(method.model);
  requireWholeNumber('chunkSize', chunkSize, 500);
  return builtInJudge(
    'grounded',
    (context, { signal }) => {
      if (!context.evidence && !context.toolCalls) {
        throw new VeridictError(
          'missing_context',
          'The judge "grounded" needs context.evidence: supply it, even as [].',
        );
      }
      return inquire(signal, async (inquiry) =>
        verdictOf(await sentenceChecks(inquiry, method, context, { chunkSize }), method),
      );
    },
    { ...traitsOf('grounded', method, options.timeout, chunkSize), requires: ['output'] },
  );
}

/** One check for each sentence of the output, in order. */
export async function sentenceChecks(
  inquiry: Inquiry,
  method: Method,
  context: Context,
  { chunkSize = defaultChunkSize(method.model), weights = GROUNDED_WEIGHTS }: { chunkSize?: number; weights?: Signs },
): Promise<Verdict[]> {
  const statements = await inquiry.inTurns(statementsOf(context.output ?? '', context.input, evidenceTextOf(context)));
  requireAtMost(MAX_SENTENCES, statements, 'sentences in the output');
  const material = { request: context.input, statements, sources: sourcesOf(context), chunkSize };
  const findings =
    method.as === 'chat'
      ? await findingsByChat(inquiry, method.model, material)
      : await findingsByDecision(inquiry, { ...method, chunkSize, weights }, statements, context);
  return statements.map((statement, at) => checkOf(statement, at, findings[at] ?? { result: 'unsupported' }));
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
