import type { DecisionModel } from '../../models/model.js';
import type { Inquiry } from '../inquiry.js';
import { logit, rescaled } from '../scale.js';
import { figuresAllowedBy, figuresIn } from '../text/figures.js';
import { closestFirst, joined, type Passage, packed, passagesOf } from '../text/passages.js';
import type { Statement } from '../text/statements.js';
import { contentWords, lacking, plain, shareIn } from '../text/words.js';
import type { Material } from './by-chat.js';
import type { Finding } from './finding.js';

/** Fitted by scripts/support/measure.mjs, in log odds, for the embedded checker. */
export const SUPPORT_CUT = -0.9;
/** What a claim loses, in log odds, if none of its words is in the evidence. */
const NEW_WORDS_COST = 1;
/** What it loses by affirming a word that the closest passage denies. */
const DROPPED_NOT_COST = 2;
const CLOSEST = 3;
const LONGEST_HINT = 1000;
/** A failed claim that shares this much with one passage is about the same thing, and so gets it wrong. */
const SAME_SUBJECT = 0.5;
const ENTAILS = 'Does the premise entail the hypothesis? Answer yes or no.';

interface Scored {
  readonly probability: number;
  readonly passage?: Passage;
}

/** One finding a sentence, which is that of its weakest clause. */
export async function findingsByDecision(
  inquiry: Inquiry,
  model: DecisionModel,
  { request = '', statements, sources, chunkSize }: Material,
  threshold: number,
): Promise<Finding[]> {
  const passages = passagesOf(sources);
  const allowed = figuresAllowedBy([request, ...sources.map(({ text }) => text)].join('\n'));
  const entails = (premise: readonly Passage[], claim: string): Promise<number> =>
    inquiry.probability(model, { state: { Premise: joined(premise), Hypothesis: claim }, text: ENTAILS });

  // A small model is swayed by words that merely stand nearby, so it is asked about the closest passage alone too.
  async function bySmallModel(claim: string, ranked: readonly Passage[]): Promise<Scored> {
    const [passage] = ranked;
    if (lacking(figuresIn(claim), allowed).length > 0) return { probability: 0, passage };
    const near = ranked.slice(0, CLOSEST);
    const [narrow, wide] = [await entails(near.slice(0, 1), claim), await entails(near, claim)];
    const known = shareIn(contentWords(claim), ...near.map(({ words }) => words));
    const alike = near.filter((one) => one === passage || shareIn(one.words, contentWords(claim)) > SAME_SUBJECT);
    const logOdds =
      (logit(narrow) + logit(wide)) / 2 -
      NEW_WORDS_COST * (1 - known) -
      (alike.some((one) => dropsNot(claim, one)) ? DROPPED_NOT_COST : 0);
    return { probability: rescaled(logOdds, SUPPORT_CUT), passage };
  }

  async function byCapableModel(claim: string, ranked: readonly Passage[]): Promise<Scored> {
    let best: Scored = { probability: 0, passage: ranked[0] };
    for (const chunk of packed(ranked, chunkSize)) {
      const probability = await entails(chunk, claim);
      if (probability >= threshold) return { probability, passage: chunk[0] };
      best = { ...best, probability: Math.max(probability, best.probability) };
    }
    return best;
  }

  async function findingOf(claim: string, hint: string): Promise<Finding> {
    if (passages.length === 0) return { result: 'unsupported', probability: 0 };
    const ranked = closestFirst(passages, claim, hint);
    const { probability, passage } = await (model.embedded ? bySmallModel : byCapableModel)(claim, ranked);
    if (probability >= threshold) return { result: 'supported', probability, passage };
    const conflicts = passage && shareIn(contentWords(claim), passage.words) >= SAME_SUBJECT;
    return { result: conflicts ? 'contradicted' : 'unsupported', probability, passage, clause: claim };
  }

  const findings: Finding[] = [];
  for (const [at, statement] of statements.entries()) {
    const hint = [request.slice(-LONGEST_HINT), statements[at - 1]?.text, statement.text].join(' ');
    let weakest: Finding = { result: 'not_a_claim' };
    for (const claim of claimsOf(statement, statements, request)) {
      const finding = await findingOf(claim, hint);
      if ((finding.probability ?? 0) < (weakest.probability ?? 2)) weakest = finding;
    }
    findings.push(weakest);
  }
  return findings;
}

/** A yes or a no that nothing explains is itself the claim. */
function claimsOf({ claims, reply }: Statement, all: readonly Statement[], request: string): readonly string[] {
  if (reply === undefined || all.some((statement) => statement.claims.length > 0)) return claims;
  return [`The answer to "${request}" is ${reply ? 'yes' : 'no'}.`];
}

/** Whether the claim says "can be returned" where the passage says only "cannot be returned". */
function dropsNot(claim: string, passage: Passage): boolean {
  if (/\b(?:no|not|cannot|never|without|free|only|unable|exclud\w+|non\w*)\b|n't\b/.test(plain(claim))) return false;
  const denial = /(?:\bnot|\bcannot|\bnever|n't) (?:be )?\w+/g;
  const text = plain(passage.text);
  const denied = lacking(contentWords(text.match(denial)?.join(' ') ?? ''), contentWords(text.replace(denial, '')));
  const words = contentWords(claim);
  return denied.some((word) => words.has(word));
}
