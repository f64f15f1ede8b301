import type { Context } from '../../../core/context.js';
import type { Verdict } from '../../../core/judgment.js';
import { checkOf } from '../../grounding/finding.js';
import { type Inquiry, requireAtMost } from '../../grounding/inquiry.js';
import { defaultChunkSize, type Method } from '../../grounding/options.js';
import { sourcesOf } from '../../grounding/sources.js';
import { evidenceTextOf } from '../english/passages.js';
import { statementsOf } from '../english/statements.js';
import { findingsByChat } from './by-chat.js';
import { findingsByDecision } from './by-decision.js';
import type { Signs } from './signs.js';
import { GROUNDED_WEIGHTS } from './weights.js';

const MAX_SENTENCES = 500;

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
