// Grounding by the embedded models. The encoder sorts the sentences, and each claim is weighed against its evidence.
import type { Context } from '../../core/context.js';
import type { Span } from '../../text/markdown.js';
import type { Sentence } from '../../text/sentences.js';
import type { Objection } from '../rules/facts/objections.js';
import { type Weighable, weighable } from './features.js';
import type { Finding } from './finding.js';
import { joined, type Passages, passagesOf } from './passages.js';
import { closestFirst, entailment, quickly, type Reading } from './readers.js';
import { partsOfRequest } from './request-parts.js';
import { rescaled, type Weights, weighedInStages } from './scale.js';
import { type Piece, type Statement, statementOf, stretchesOf } from './statements.js';
import { strayFacts } from './stray-facts.js';

/** An output, read. */
export interface Answer {
  readonly reading: Reading;
  readonly context: Context;
  readonly passages: Passages;
  readonly statements: readonly Statement[];
  strays(span: Span): Objection[];
}

export interface Weighing {
  readonly weights: Weights;
  readonly threshold: number;
  /** More text may follow, which may explain a bare yes or no. */
  readonly isBeginning?: boolean;
}

/** The log odds at which the reasons given, or the evidence, speak against a yes or a no. */
const REPLY_BELIED = 1.5;
const LONGEST_REASONS = 600;

export async function readAnswer(reading: Reading, sentences: readonly Sentence[], context: Context): Promise<Answer> {
  const statements: Statement[] = [];
  for (const sentence of sentences) statements.push(await statementOf(reading, sentence));
  const passages = await reading.inquiry.inTurns(passagesOf(context));
  return { reading, context, passages, statements, strays: await strayFacts(reading.inquiry, context) };
}

/** One finding a sentence. `claimsOf` gives the pieces of one that need evidence, where that is not its claim. */
export async function findingsByEmbedded(
  answer: Answer,
  weighing: Weighing,
  claimsOf: (statement: Statement, at: number) => readonly Piece[] = ({ claim }) => (claim ? [claim] : []),
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [at, statement] of answer.statements.entries()) {
    findings.push(await findingOf(answer, at, claimsOf(statement, at), weighing));
  }
  const reply = await replyFinding(answer, weighing);
  if (reply && (reply.finding.probability ?? 0) < (findings[reply.at]?.probability ?? 2))
    findings[reply.at] = reply.finding;
  return findings;
}

/** Each stretch of some claims of a sentence, with its features. */
export async function* weighablesOf(answer: Answer, at: number, claims: readonly Piece[]): AsyncGenerator<Weighable> {
  const { reading, passages, statements, context } = answer;
  const before = statements.slice(0, at).findLast(({ claim }) => claim)?.text ?? '';
  for (const claim of claims) {
    for (const text of stretchesOf(claim)) {
      yield await weighable(reading, { ...claim, text }, passages, { request: context.input ?? '', before });
    }
  }
}

async function findingOf(answer: Answer, at: number, claims: readonly Piece[], weighing: Weighing): Promise<Finding> {
  const { reading, passages, statements } = answer;
  const statement = statements[at] as Statement;
  const [stray] = answer.strays(statement);
  if (stray || (claims.length > 0 && passages.all.length === 0)) {
    const [passage] = await closestFirst(reading, passages, statement.whole.text);
    const isRivalled = passage && stray?.instead.some((other) => passage.text.includes(other));
    return { result: isRivalled ? 'contradicted' : 'unsupported', probability: 0, passage };
  }
  let weakest: Finding = { result: 'not_a_claim' };
  for await (const claim of weighablesOf(answer, at, claims)) {
    const { text, passage } = claim;
    const { logOdds, features } = await weighedInStages(claim, weighing.weights);
    const probability = rescaled(logOdds, 0);
    if (probability >= (weakest.probability ?? 2)) continue;
    const conflicts = features.contradicted === undefined ? (features.newShare ?? 1) < 0.5 : features.contradicted > 0;
    const result = probability >= weighing.threshold ? 'supported' : conflicts ? 'contradicted' : 'unsupported';
    weakest = { result, probability, passage, clause: text };
  }
  return weakest;
}

/**
 * What speaks against the answer's opening yes or no. It is held against the reasons that follow, which are checked
 * themselves. With no reasons it is the claim, and the evidence must bear it out.
 */
export async function replyFinding(
  { reading, context, passages, statements }: Answer,
  { threshold, isBeginning }: Omit<Weighing, 'weights'>,
): Promise<{ at: number; finding: Finding } | undefined> {
  const first = statements.findIndex(({ reply, claim }) => reply !== undefined || claim);
  // "Of course!" alone is a yes to a closed question, though the head takes it for a courtesy.
  const isNod = first < 0 && statements.length === 1 && statements.every(isShortCourtesy);
  const at = Math.max(first, 0);
  const reply = isNod || statements[at]?.reply;
  if (reply === undefined) return undefined;
  const reasons = statements.flatMap(({ claim }) => claim?.text ?? []);
  const request = context.input?.trim().slice(-LONGEST_REASONS);
  const parts = request ? await partsOfRequest(reading, request) : undefined;
  const closed = parts?.filter(({ isClosed }) => isClosed) ?? [];
  // Beside reasons, a reply may belong to any of several questions, and the reasons say all that it does.
  if (reasons.length > 0 || isNod ? closed.length !== 1 : parts?.length === 0) return undefined;
  const clause = reply ? 'Yes' : 'No';
  const [question] = closed.length > 0 ? closed : (parts ?? []);
  const ranked = question ? await closestFirst(reading, passages, question.text) : [];
  const premise = (reasons.length > 0 ? reasons.slice(0, 2).join(' ') : joined(ranked.slice(0, 3))).slice(
    0,
    LONGEST_REASONS,
  );
  const leaning = question && premise ? await leaningOf(reading, premise, question.text) : { yes: -9, no: -9 };
  const [forIt, against] = reply ? [leaning.yes, leaning.no] : [leaning.no, leaning.yes];
  const probability = reasons.length > 0 ? rescaled(REPLY_BELIED, against) : rescaled(forIt, 0);
  if (probability >= threshold) {
    return reasons.length > 0 ? undefined : { at, finding: { result: 'supported', probability, passage: ranked[0] } };
  }
  const result = against > 0 && ranked[0] ? 'contradicted' : 'unsupported';
  const isOpen = isBeginning && reasons.length === 0;
  return { at, finding: { result, probability, passage: ranked[0], clause, isOpen } };
}

function isShortCourtesy({ whole }: Statement): boolean {
  return whole.courtesy > 0.5 && whole.text.split(' ').length <= 3;
}

/** The log odds that a text answers a question with yes, and with no. */
async function leaningOf(reading: Reading, text: string, question: string): Promise<{ yes: number; no: number }> {
  if (reading.careful) {
    const { entailed, contradicted } = await entailment(reading, reading.careful, text, question);
    return { yes: entailed, no: contradicted };
  }
  const yes = await quickly(reading, { Text: text }, `Based on the text: ${question}`);
  return { yes, no: -yes };
}
