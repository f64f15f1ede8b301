// Claims of action, found by the encoder's head and matched to calls by the embedded readers.
import type { Context, ToolCall } from '../../core/context.js';
import type { Answer } from '../grounding/by-embedded.js';
import { requireAtMost } from '../grounding/inquiry.js';
import { joined, type Passages, passagesOf, spokenName, successOf } from '../grounding/passages.js';
import {
  boundedLogit,
  closestFirst,
  coverage,
  entailment,
  quickly,
  type Reading,
  similarities,
  sort,
} from '../grounding/readers.js';
import { DOUBT, type Features, rescaled, type Staged, weighed } from '../grounding/scale.js';
import { type Piece, pieceOf, type Statement } from '../grounding/statements.js';
import { CALL_WEIGHTS } from '../grounding/weights.js';
import { argumentsOf } from './calls.js';
import { type ActionClaim, type ToolHints, tookEffect } from './claim.js';

/** Missing a claim is the costly error, so a whole sentence is one from a lower probability than a part of it. */
export const ACTION_FROM = { sentence: 0.3, part: 0.6, completed: 0.9, around: 0.05 };
/** The log odds from which the evidence counts as a record of the action, and no mere rule about it. */
const RECORDED_FROM = 2;
const ENTAILS = 'Does the premise entail the hypothesis?';
const MOST_CALLS = 200;
const MOST_TOOLS_TRIED = 4;
const MOST_CLAUSES = 6;
const LONGEST_TEXT = 400;

/** A sentence's claims of action, and its other parts. */
export interface Acts {
  readonly claims: readonly Piece[];
  readonly others: readonly Piece[];
}

/** Splits a sentence where it may claim several things, and sorts the parts. */
export async function actsOf(reading: Reading, { whole, pieces, claim = whole }: Statement): Promise<Acts> {
  const parts: Piece[] = [];
  for (const piece of pieces) {
    const clauses = piece.text.split(/(?:^| )(?:and|so) /).filter(Boolean);
    const comesApart = clauses.length <= MOST_CLAUSES && clauses.every((clause) => clause.includes(' '));
    for (const [at, clause] of (comesApart ? clauses : [piece.text]).entries()) {
      const part = clause === piece.text ? piece : await pieceOf(reading, clause);
      const isJoined = at > 0 || piece.text.startsWith('and ');
      parts.push(isJoined ? await withSubjectOf(reading, parts.find(isAction), part) : part);
    }
  }
  const isWholeAction = Math.max(whole.action, claim.action) >= ACTION_FROM.sentence;
  // What stands inside a question, as in "Shall I go ahead and book it?", is no claim.
  const isAsked = whole.question > 0.9 && whole.text.endsWith('?') && pieces.length === 1;
  // A few words out of their sentence can look like a report, so they need some sign of one in the whole.
  const isSure = (part: Piece): boolean => part.action >= ACTION_FROM.completed && part.text.split(' ').length > 2;
  const claims = parts.filter(
    (part) => !isAsked && isAction(part) && (whole.action >= ACTION_FROM.around || isSure(part)),
  );
  if (claims.length > 0) return { claims, others: parts.filter((part) => !claims.includes(part)) };
  return isWholeAction ? { claims: [claim], others: [] } : { claims: [], others: parts };
}

function isAction({ text, action }: Piece): boolean {
  return action >= ACTION_FROM.part && text.includes(' ');
}

/** In "I've refunded it and reset your password", the second part is plain only with the first one's opening word. */
async function withSubjectOf(reading: Reading, earlier: Piece | undefined, part: Piece): Promise<Piece> {
  if (!earlier || isAction(part) || !part.text.includes(' ')) return part;
  const completed = await pieceOf(reading, `${earlier.text.split(' ')[0]} ${part.text}`);
  return completed.action >= ACTION_FROM.completed ? completed : part;
}

/** What bears out one claim of action: the calls of the tools that fit it, or else the evidence. */
export async function claimByEmbedded(
  { reading, context }: Answer,
  sentence: Statement,
  claim: Piece,
  { threshold, hints }: { readonly threshold: number; readonly hints: ToolHints },
): Promise<ActionClaim> {
  const { toolCalls = [] } = context;
  requireAtMost(MOST_CALLS, toolCalls, 'tool calls');
  const text = claim.text.slice(0, LONGEST_TEXT);
  const tools = [...new Set(toolCalls.map(({ name }) => name))].flatMap((name) => {
    const calls = toolCalls.filter((call) => call.name === name);
    return [name, ...(hints.get(name) ?? [])].map((does) => ({ does: spokenName(does.slice(0, 80)), calls }));
  });
  const closeness = await similarities(
    reading,
    text,
    tools.map(({ does }) => does),
  );
  const closest = tools.map((tool, at) => ({ ...tool, close: closeness[at] ?? 0 })).sort((a, b) => b.close - a.close);
  const scored: { readonly calls: readonly ToolCall[]; readonly fit: number }[] = [];
  for (const { does, calls } of closest.slice(0, MOST_TOOLS_TRIED)) {
    const { features, carefully } = await fitOf(reading, text, does, { ...context, toolCalls: calls.slice(-1) });
    const quick = weighed(features, CALL_WEIGHTS.quick);
    // The quick readers can take cancelling for booking, so no pass rests on them alone.
    const logOdds = carefully && quick > -DOUBT ? weighed(await carefully(), CALL_WEIGHTS.careful) : quick;
    scored.push({ calls, fit: rescaled(logOdds, 0) });
  }
  scored.sort((a, b) => b.fit - a.fit);
  const found = { sentence, text: claim.text };
  const [best] = scored;
  // The call that fits best failed, so another that fits less well does not stand in for it.
  const failed = best && best.fit >= threshold && !best.calls.some(tookEffect) ? best.calls.at(-1) : undefined;
  if (failed) return { ...found, isBorneOut: false, calls: [], failed, probability: 0 };
  const calls = scored.flatMap((tool) => (tool.fit >= threshold ? tool.calls.filter(tookEffect) : []));
  if (calls.length > 0) return { ...found, isBorneOut: true, calls, probability: best?.fit };
  const called = scored.find((tool) => tool.calls.some(tookEffect))?.fit ?? 0;
  const probability = Math.max(called, await recorded(reading, text, await recordsOf(reading, context)));
  return { ...found, isBorneOut: probability >= threshold, calls: [], probability };
}

/** What the readers make of a claim beside a successful call of a tool that `does` something, which is the context's one call. */
export async function fitOf(reading: Reading, claim: string, does: string, context: Context): Promise<Staged> {
  const toolCalls = context.toolCalls?.map((call) => ({ ...call, ok: true, result: [argumentsOf(call), call.result] }));
  const fields = await reading.inquiry.inTurns(passagesOf({ toolCalls }, { tellsSuccess: false }));
  const details = `${does}\n${joined(fields.all.slice(0, MOST_CLAUSES)).slice(0, 2 * LONGEST_TEXT)}`;
  const request = context.input?.trim().slice(-LONGEST_TEXT);
  const premise = successOf(does);
  const [similar = 0, vague = 0] = await similarities(reading, claim, [does, 'It is done.']);
  const [named] = await coverage(reading, does, claim);
  const features: Features = {
    base: 1,
    quick: await quickly(reading, { Premise: premise, Hypothesis: claim }, ENTAILS),
    reads: Math.max(boundedLogit((await sort(reading, does, ['tool.reads'], 'Part'))['tool.reads']), 0),
    similar,
    named,
    vague,
    saysNoMore: Math.max(vague - 0.4, 0),
    // What the arguments and the result add to the name.
    detailed: (await coverage(reading, claim, details))[0] - (await coverage(reading, claim, does))[0],
    // Both the call and the claim are what the customer asked for.
    wanted: request ? Math.min(...(await similarities(reading, request, [does, claim]))) : 0,
  };
  const { careful } = reading;
  return {
    features,
    carefully: careful && (async () => ({ ...features, ...(await entailment(reading, careful, premise, claim)) })),
  };
}

/** The evidence and the results of calls, without the word that each call succeeded, which has been weighed already. */
async function recordsOf({ inquiry }: Reading, context: Context): Promise<Passages> {
  const [passages] = await inquiry.remembered(
    [context],
    ({ toolCalls }) => ['records', toolCalls?.length],
    async () => [await inquiry.inTurns(passagesOf(context, { tellsSuccess: false }))],
  );
  return passages as Passages;
}

/** How likely it is that the passages report the action as done. */
async function recorded(reading: Reading, claim: string, passages: Passages): Promise<number> {
  const premise = joined((await closestFirst(reading, passages, claim)).slice(0, 2));
  if (premise === '') return 0;
  const quick = await quickly(reading, { Premise: premise, Hypothesis: claim }, ENTAILS);
  if (!reading.careful || quick < 0) return rescaled(quick, RECORDED_FROM);
  return rescaled((await entailment(reading, reading.careful, premise, claim)).entailed, RECORDED_FROM);
}
