import type { Context } from '../../../core/context.js';
import type { DecisionModel } from '../../../models/model.js';
import { gathered } from '../../../text/steps.js';
import type { Finding } from '../../grounding/finding.js';
import type { Inquiry } from '../../grounding/inquiry.js';
import { logit, rescaled, weighed } from '../../grounding/scale.js';
import { packed } from '../../grounding/sources.js';
import { joined, type Passage } from '../english/passages.js';
import type { Statement } from '../english/statements.js';
import { contentWords, shareIn } from '../english/words.js';
import { widened } from './premise.js';
import { replyAgreement, replyAt } from './reply.js';
import { type Claim, claimsIn, type Signs } from './signs.js';
import { SAME_SUBJECT } from './wording.js';

const ENTAILS = 'Does the premise entail the hypothesis? Answer yes or no.';
/** Log odds beyond this are no surer, and would drown the other signs. */
const SUREST = 7;
const DOUBTFUL = 0;
const PLAIN_NO = -2.5;

export interface DecisionSettings {
  readonly model: DecisionModel;
  readonly threshold: number;
  readonly chunkSize: number;
  /** What each sign adds to a claim's log odds of support, if the model is a small one. */
  readonly weights: Signs;
}

interface Scored {
  readonly probability: number;
  readonly passage?: Passage;
}

/** One finding a sentence, which is that of its weakest clause. */
export async function findingsByDecision(
  inquiry: Inquiry,
  settings: DecisionSettings,
  statements: readonly Statement[],
  context: Context,
): Promise<Finding[]> {
  const { model, threshold } = settings;
  const findings = statements.map((): Finding => ({ result: 'not_a_claim' }));
  const keepIfWeaker = (sentence: number, finding: Finding): void => {
    if ((finding.probability ?? 0) < (findings[sentence]?.probability ?? 2)) findings[sentence] = finding;
  };
  for await (const claim of claimsIn(statements, context, inquiry.inTurns)) {
    const { probability, passage } = await (model.embedded ? bySmallModel : byCapableModel)(inquiry, settings, claim);
    const words = await inquiry.inTurns(gathered(claim.text, contentWords));
    const conflicts = passage && shareIn(words, passage.words) >= SAME_SUBJECT;
    const result = probability >= threshold ? 'supported' : conflicts ? 'contradicted' : 'unsupported';
    keepIfWeaker(claim.sentence, { result, probability, passage, clause: claim.text });
  }
  const isSound = findings.every(({ result }) => result === 'supported' || result === 'not_a_claim');
  const agreement = isSound ? await replyAgreement(inquiry, model, context.input ?? '', statements) : undefined;
  if (agreement !== undefined && agreement < 0.5) {
    const { passage } = findings.find((finding) => finding.passage) ?? {};
    const result = agreement >= threshold ? 'supported' : 'contradicted';
    const at = replyAt(statements);
    keepIfWeaker(at, { result, probability: agreement, passage, clause: statements[at]?.reply ? 'Yes' : 'No' });
  }
  return findings;
}

/**
 * A claim's signs with the model's own log odds. The model sees the claim's premise, and more of the evidence only if it
 * doubts. For a short answer, `twice` shows it the wider premise and the closest passage alone.
 */
export async function signsWithModel(
  inquiry: Inquiry,
  model: DecisionModel,
  { text, premise, ranked, signs }: Claim,
  twice: boolean,
): Promise<Signs> {
  const logOdds = async (passages: readonly Passage[]): Promise<number> =>
    Math.min(Math.max(logit(await entails(inquiry, model, passages, text)), -SUREST), SUREST);
  const first = await logOdds(twice ? premise.slice(0, 1) : premise);
  const second = twice || first < DOUBTFUL ? await logOdds(widened(premise, ranked)) : first;
  // However much of the answer is copied from the evidence, it must not hide one plain invention.
  const invented = Number(signs.mostlyNew === 1 && Math.max(first, second) < PLAIN_NO);
  return { ...signs, base: 1, entailed: second, entailedByClosest: twice ? first : 0, invented };
}

async function bySmallModel(inquiry: Inquiry, { model, weights }: DecisionSettings, claim: Claim): Promise<Scored> {
  const [passage] = claim.ranked;
  if (!passage || claim.hasFalseFact) return { probability: 0, passage };
  const signs = await signsWithModel(inquiry, model, claim, 'entailedByClosest' in weights);
  return { probability: rescaled(weighed(signs, weights), 0), passage };
}

async function byCapableModel(inquiry: Inquiry, settings: DecisionSettings, { text, ranked }: Claim): Promise<Scored> {
  let best: Scored = { probability: 0, passage: ranked[0] };
  for (const chunk of packed(ranked, settings.chunkSize)) {
    const probability = await entails(inquiry, settings.model, chunk, text);
    if (probability >= settings.threshold) return { probability, passage: chunk[0] };
    best = { ...best, probability: Math.max(probability, best.probability) };
  }
  return best;
}

function entails(inquiry: Inquiry, model: DecisionModel, premise: readonly Passage[], claim: string): Promise<number> {
  return inquiry.probability(model, { state: { Premise: joined(premise), Hypothesis: claim }, text: ENTAILS });
}
