import type { Context } from '../../core/context.js';
import { factsInSteps } from '../../text/facts/read.js';
import type { Span } from '../../text/markdown.js';
import { type Objection, objectionsInSteps } from '../rules/facts/objections.js';
import type { Inquiry } from './inquiry.js';

const AUTHORITY = { fromQuestion: ['identifier'], allow: [], placement: true } as const;

/**
 * Gives the amounts, dates, identifiers and links in a span of the output that no source has, or has for something else.
 * An answer may repeat the customer's own amount or date: whether it asserts that is for a model to say.
 */
export async function strayFacts(inquiry: Inquiry, context: Context): Promise<(span: Span) => Objection[]> {
  const facts = await inquiry.inTurns(factsInSteps(context.output ?? ''));
  const objections = facts.length > 0 ? await inquiry.inTurns(objectionsInSteps(facts, context, AUTHORITY)) : [];
  const strays = objections.filter(({ cause }) => cause !== 'from the user');
  return ({ start, end }) => strays.filter(({ fact }) => fact.start < end && fact.end > start);
}
