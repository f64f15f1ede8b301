import { GIVES_A_FACT } from './admission.js';
import { hasNewFigure, type Known } from './known.js';
import { contentWords, lacking } from './words.js';

/** "Would you like the warranty included with all shoes?" offers a thing, and says that it exists. */
const OFFERS_A_FACT = /^(?:would|do) you (?:like|want) (?:the|our|your) .*\b(?:included|that comes?|which comes?)\b/;
export const RHETORICAL =
  /^(?:did you know|do you (?:know|reali[sz]e)|(?:are|were) you aware|have you heard)(?: that)? /i;
const QUESTION =
  /^(?:what|which|when|where|who|how|is|are|was|were|do|does|did|can|could|will|would|shall|should|may|have|has)\b(?!n't)/;
const ASKING_WORDS = contentWords('mean prefer asking thinking referring talking both rather use using go back day');
const PRESUPPOSES = /\b(?:free|your \w+ed|(?:that|why) (?:we|you|your|our|the|it))\b/;
const ASKS_FOR_DETAILS =
  /^(?:please|kindly) (?:(?:send|share|provide|give|tell|confirm) (?:me |us )?(?:with )?(?:your|the|more) (?:\w+ ){0,2}(?:number|details|information|address|name|id)|(?:let (?:me|us) know|tell me) which (?:\w+ ){1,2}you(?: mean|'d like))\W*$/;

/** Whether a clause asks the customer something, and takes no fact for granted. */
export function isPlainQuestion(clause: string, endsInQuestionMark: boolean, known: Known): boolean {
  if (ASKS_FOR_DETAILS.test(clause)) return true;
  if (!endsInQuestionMark || !QUESTION.test(clause) || RHETORICAL.test(clause)) return false;
  if (OFFERS_A_FACT.test(clause)) return false;
  // "Which plan: Solo, Duo or Family?" lists choices, where a comma elsewhere may bring in a fact.
  const isChoice = / or /.test(clause) && lacking(contentWords(clause), known.familiar, ASKING_WORDS).length <= 2;
  const bare = isChoice
    ? clause.replace(/[,:]/g, '')
    : clause.replace(/, (?:please|or|and (?=wh|how|do you want|would you like it))/g, ' ');
  const asserts = GIVES_A_FACT.test(bare) || (!isChoice && PRESUPPOSES.test(clause)) || /\bfree\b/.test(clause);
  return !asserts && !hasNewFigure(clause.replace(/^which of (?:your|the) (?:two|three)\b/, ''), known);
}
