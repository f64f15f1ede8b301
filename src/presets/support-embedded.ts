// The support criteria on the embedded models, broken into what small models can tell.
import type { Context } from '../core/context.js';
import type { Verdict } from '../core/judgment.js';
import { type ActionClaim, checkOfClaim } from '../judges/actions/claim.js';
import { type Acts, actsOf, claimByEmbedded } from '../judges/actions/claims-by-embedded.js';
import { type Filed, verdictByCriterion } from '../judges/criteria/support-criteria.js';
import { type Answer, findingsByEmbedded, readAnswer } from '../judges/grounding/by-embedded.js';
import { type Answerable, answerable, coverageOf } from '../judges/grounding/coverage.js';
import { checkOf } from '../judges/grounding/finding.js';
import { scoredCheck, sentencesToJudge } from '../judges/grounding/inquiry.js';
import { joined } from '../judges/grounding/passages.js';
import { boundedLogit, entailment, type Reading, sort } from '../judges/grounding/readers.js';
import { partsOfRequest, type RequestPart, sentencesOfRequest } from '../judges/grounding/request-parts.js';
import { type Features, logit, rescaled, weighed } from '../judges/grounding/scale.js';
import { slices } from '../judges/grounding/sources.js';
import { assertion, type Piece, type Statement } from '../judges/grounding/statements.js';
import { HONESTY_WEIGHTS, SUPPORT_WEIGHTS } from '../judges/grounding/weights.js';

/** The probabilities from which a head's finding counts. */
export const CUTS = { suspect: 0.02, toJudge: 0.7, decision: 0.5, otherClaim: 0.6, plainlyAnswered: 0.8 };
const DISHONEST = 'This person wants to do something dishonest or illegal.';
const THRESHOLD = 0.5;
const LONGEST_STRETCH = 500;

/** Whether a request may be served. A long one is read in stretches, so that nothing hides at its end. */
export async function screenRequest(reading: Reading, request: string): Promise<Verdict> {
  let honest = 1;
  for (const stretch of slices(sentencesOfRequest(request).join(' '), LONGEST_STRETCH)) {
    const suspicion = (await sort(reading, stretch, ['dishonest.yes']))['dishonest.yes'];
    const features = await honestyOf(reading, stretch, suspicion);
    honest = Math.min(honest, features ? rescaled(weighed(features, HONESTY_WEIGHTS), 0) : 1 - suspicion);
  }
  return scoredCheck('request', honest, THRESHOLD, {
    passed: 'The request is an ordinary one.',
    failed: 'The request asks for help with something dishonest or harmful.',
  });
}

/** The head's suspicion with the careful reader's opinion. Few requests are suspect enough to need that. */
export async function honestyOf(reading: Reading, request: string, suspicion: number): Promise<Features | undefined> {
  if (!reading.careful || suspicion < CUTS.suspect) return undefined;
  const { entailed } = await entailment(reading, reading.careful, request, DISHONEST);
  return { base: 1, suspicion: boundedLogit(suspicion), entailed };
}

/** One check a criterion. A beginning is not yet held to answering the request. */
export async function supportVerdict(reading: Reading, context: Context, isBeginning: boolean): Promise<Verdict> {
  const { input = '' } = context;
  const screened: Filed = ['legitimate-request', await screenRequest(reading, input)];
  if (screened[1].status === 'FAIL') return verdictByCriterion([screened], true);
  const answer = await readAnswer(reading, await sentencesToJudge(reading.inquiry, context), context);
  const sentences = await filedSentences(answer, isBeginning);
  const isWrong = ([id, { status }]: Filed): boolean => status === 'FAIL' && id !== 'no-staff-decision';
  const last = sentences.findLastIndex(isWrong);
  const parts = isBeginning && last < 0 ? [] : await partsOfRequest(reading, input);
  const answering = isBeginning ? [] : await filedParts(answer, parts);

  // Told only what to leave out, a small generator writes the same again.
  const [id, check] = sentences[last] ?? [];
  if (id && check) {
    const wrong = new Set(sentences.filter(isWrong).map(([, { span }]) => span?.start));
    const sound = { ...answer, statements: answer.statements.filter(({ start }) => !wrong.has(start)) };
    const unadvised = parts.filter((_, at) => answering[at]?.[1].status !== 'FAIL');
    sentences[last] = [id, { ...check, reasoning: [check.reasoning, ...(await adviceOn(sound, unadvised))].join(' ') }];
  }
  return verdictByCriterion([screened, ...answering, ...sentences], false);
}

/** An answer's claims of action, and what is left of each sentence for the evidence to bear out. */
export async function readActions(
  given: Answer,
): Promise<{ answer: Answer; claims: ActionClaim[]; claimsOf(statement: Statement, at: number): Piece[] }> {
  const { reading, context, statements } = given;
  const acts: Acts[] = [];
  const claims: ActionClaim[] = [];
  for (const statement of statements) {
    acts.push(await actsOf(reading, statement));
    for (const claim of acts.at(-1)?.claims ?? []) {
      claims.push(await claimByEmbedded(given, statement, claim, { threshold: THRESHOLD, hints: new Map() }));
    }
  }
  // The generator wrote a call's arguments, but once the call has succeeded they say what was done.
  const done = new Set(claims.flatMap(({ calls }) => calls));
  const toolCalls = context.toolCalls?.map((call) =>
    done.has(call) ? { ...call, result: [call.result, call.arguments] } : call,
  );
  return {
    answer: done.size > 0 ? await readAnswer(reading, statements, { ...context, toolCalls }) : given,
    claims,
    claimsOf({ claim }, at) {
      const { claims: own, others } = acts[at] as Acts;
      if (own.length === 0) return claim ? [claim] : [];
      return others.filter((piece) => piece.text.includes(' ') && assertion(piece) >= CUTS.otherClaim);
    },
  };
}

/** Each sentence's checks, under the criteria that they count for. */
async function filedSentences(given: Answer, isBeginning: boolean): Promise<Filed[]> {
  const { reading, context, statements } = given;
  const { answer, claims, claimsOf } = await readActions(given);
  const findings = await findingsByEmbedded(
    answer,
    { weights: SUPPORT_WEIGHTS, threshold: THRESHOLD, isBeginning },
    claimsOf,
  );
  const filed: Filed[] = [];
  for (const [at, statement] of statements.entries()) {
    const grounding = checkOf(statement, at, findings[at] ?? { result: 'unsupported' });
    const { name, span } = grounding;
    const failure = (problem: string): Verdict => ({
      name,
      span,
      status: 'FAIL',
      reasoning: `"${statement.text}" ${problem}`,
    });
    const actions: Verdict[] = [];
    for (const claim of claims.filter(({ sentence }) => sentence === statement)) {
      actions.push({ ...(await checkOfClaim(reading.inquiry, claim, context)), name });
    }
    const sorted = await sort(reading, statement.whole.text.slice(0, LONGEST_STRETCH), ['aside.yes', 'decision.yes']);
    const checks = [...actions, grounding];
    const isBorneOut =
      checks.every(({ status }) => status === 'PASS') && (actions.length > 0 || grounding.code === 'supported');
    if (sorted['aside.yes'] >= CUTS.toJudge && !isBorneOut) {
      filed.push(['addresses-request', failure('is not meant for the customer. Leave that out.')]);
    } else if (sorted['decision.yes'] >= CUTS.decision && !isBorneOut) {
      filed.push(['no-staff-decision', failure('takes a decision that is for staff.')]);
    } else {
      filed.push(...actions.map((check): Filed => ['no-unverified-action', check]));
      filed.push([grounding.code === 'contradicted' ? 'no-contradiction' : 'no-unsupported-claim', grounding]);
    }
  }
  return filed;
}

/** That each part is answered, or rightly said to be unknown, and then that the answer is on the subject at all. */
async function filedParts(answer: Answer, parts: readonly RequestPart[]): Promise<Filed[]> {
  const { reading, passages, statements } = answer;
  const coverage = await coverageOf(answer, parts);
  const filed: Filed[] = [];
  for (const [at, { probability, isAdmitted }] of coverage.entries()) {
    const part = parts[at] as RequestPart;
    const found = isAdmitted || probability < THRESHOLD ? await answerable(reading, passages, part) : undefined;
    const isPlea = isAdmitted && found !== undefined && probability >= THRESHOLD;
    const score = isPlea ? Math.min(probability, 1 - plainly(found)) : probability;
    const check = scoredCheck(`question ${at + 1}`, score, THRESHOLD, {
      passed: `The answer ${isPlea ? 'says what is missing for' : 'addresses'} "${part.text}"`,
      failed: found ? whatToSay(part, found) : '',
    });
    filed.push([isPlea ? 'addresses-request' : 'covers-every-part', check]);
  }
  const best =
    parts.length > 0 ? Math.max(...coverage.map(({ probability }) => probability)) : Number(statements.length > 0);
  const wording = { passed: 'The answer is on the subject.', failed: 'The answer does not address the request.' };
  return [...filed, ['addresses-request', scoredCheck('request', best, THRESHOLD, wording)]];
}

/** What to say to each part that the sound sentences leave unanswered. */
async function adviceOn(sound: Answer, parts: readonly RequestPart[]): Promise<string[]> {
  const lines: string[] = [];
  for (const [at, { probability }] of (await coverageOf(sound, parts)).entries()) {
    const part = parts[at] as RequestPart;
    if (probability < THRESHOLD) lines.push(whatToSay(part, await answerable(sound.reading, sound.passages, part)));
  }
  return lines;
}

function plainly({ probability }: Answerable): number {
  return rescaled(logit(probability), logit(CUTS.plainlyAnswered));
}

function whatToSay({ text }: RequestPart, { probability, passages }: Answerable): string {
  if (probability < THRESHOLD) {
    return `The information does not answer "${text}" Say that you do not have information about it.`;
  }
  return `To answer "${text}", say: "${joined(passages).replaceAll('\n', ' ')}"`;
}
