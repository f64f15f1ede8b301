import { hasNewFigure, type Known } from './known.js';
import { BENEFITS } from './social-words.js';
import { contentWords, lacking, shareIn } from './words.js';

const KNOWLEDGE = '(?:information|info|details?|guidance|visibility|data|records?|answer|knowledge|access)';
const SOURCE =
  '(?:the|my|our|your|this|these) (?:\\w+ )?(?:information|context|documents?|passages?|sources?|text|details|records?|notes)(?: (?:that )?i (?:have|can see)(?: here)?| provided| given| available(?: to me)?)?';
const ADMISSIONS = [
  `(?:i|we) (?:\\w+ly )?(?:(?:do not|don't) (?:\\w+ly )?have|have no|(?:can't|cannot|couldn't|could not) find) (?:\\w+ ){0,3}?${KNOWLEDGE}`,
  `i (?:do not|don't) (?:know|(?:have|see)(?= (?:the|its|their|that|an?|any|anything) ))`,
  `i(?: have|'ve)(?: got)? (?:nothing|no (?:\\w+ )?${KNOWLEDGE})|i (?:haven't|have not|wasn't) (?:got|been given|given|been told|told)`,
  `(?:there(?: is|'s) )?nothing (?:(?:in|on) (?:${SOURCE}|what i have)|i have(?: here)?)`,
  `i(?:'m| am) (?:not (?:sure|certain|aware)|unsure)`,
  `i(?: can't| cannot| couldn't|(?:'m| am) (?:unable|not able) to) (?:give you|quote|say|tell(?: you)?|confirm|see|find|answer|check|help(?: you)?|provide (?:\\w+ ){0,2}?${KNOWLEDGE})`,
  `(?:${SOURCE}|what i have(?: here)?) (?:do|does)(?: not|n't) (?:\\w+ly )?(?:say|mention|cover|include|specify|state|contain|provide|answer|list|show|give|tell me)`,
  `(?:(?:i am|i'm|we are) )?unable to answer(?: the question)?(?: based on (?:the )?(?:given|provided) passages)?`,
  `there(?: is|'s) no (?:\\w+ )?(?:information|mention)`,
].map((frame) => new RegExp(`^(?:${frame})\\b(.*)$`));
const NOT_STATED = new RegExp(
  `^(.{1,80}) (?:is|are)(?: not|n't) (?:(?:mentioned|specified|stated)|(?:(?:included|covered|provided|given|available|listed|shown|mentioned|specified|stated) )?(?:in|by) (?:${SOURCE}|what i have(?: here)?)|something i (?:know|can (?:see|confirm)|have (?:any )?${KNOWLEDGE})(?: on| about)?)\\W*$`,
);
const PASSAGES =
  '(?:(?:the|these|any of the) )?(?:(?:given|provided|available) )?(?:passage|document)s?(?: \\d)?(?: provided)?';
/** A remark on what retrieved texts leave out names its subject freely, since the subject is not asserted. */
const SILENCE = new RegExp(
  `^${PASSAGES} (?:(?:do|does)(?: not|n't) (?:\\w+ly )?(?:mention|specify|discuss|address|(?:provide|contain|give|offer|include) (?:\\w+ ){0,2}(?:information|instructions|details|answer))|(?:is|are)(?: not|n't) (?:\\w+ly )?(?:related|relevant))|` +
    `^there(?: is|'s) no (?:\\w+ ){0,2}(?:mention|information)(?=.{0,200} in ${PASSAGES})|^\\(?(?:(?:i am|we are) )?unable to answer\\W*$|^i cannot (?:provide an? \\w+ to|answer) the question(?: using ${PASSAGES})?\\W*$`,
);
const TAKES_FOR_GRANTED =
  /\b(?:why|because|since|which|except|other than|beyond|apart from|only|free|our|your)\b|, (?!such as|or |and )|:/;
/** In free wording, an admission names what the writer has to go on, and says that it falls short. */
const AT_HAND =
  /\b(?:(?:the|my|any) (?:\w+ ){0,2}?(?:information|info|notes|sources|materials?|guidance|documentation|articles|knowledge base)|(?:the (?:\w+ ){1,2}?\w+|the \w+|what|something|nothing|anything)(?= (?:that )?(?:i\b|available to me)))\b(?: (?:that )?(?:i(?: have|'ve)(?: (?:been (?:given|provided)|got|access to|on file|here|to hand))?|i (?:can (?:see|access|find)|hold|know)|available to me|at my disposal))?|\bon file\b/;
const LONGEST_FREE = 300;
const FALLS_SHORT = /\b(?:no|not|nothing|cannot|silent|beyond|outside|lacks?)\b|n't\b/;
const COVERING =
  contentWords(`cover mention say address addressed documentation material list name part come go fall silent beyond outside lack give given
  include specify state show see seeing find verify confirm tell appear spell described other either nothing look`);
/** Words with which anyone may name a gap. */
const GAP_WORDS =
  contentWords(`information details specific exact price cost status time date availability available offer
  regarding provided given moment hand right now question topic policy options answer current either way here see say mention figure passage using based access stock size system part`);
export const GIVES_A_FACT =
  /[,:(]|\b(?:because|since|given|now that|which (?:is|are|was|were|has|have|will|costs?)|as (?:it|we|you|they|the|your)|except|other than|beyond|apart from)\b/;

/** What the clause admits to be unknown, unless the admission takes something for granted. */
export function gapIn(clause: string, known: Known): string | undefined {
  const bare = clause
    .replace(
      /, (?:unfortunately|sadly|sorry|though|i'm afraid|as (?:it|that) isn't in (?:my|the) information(?: i have)?)\W*$/,
      '',
    )
    .replace(/^(?:as for|regarding|about) ([^,]{1,60}), (.{1,200}?)\W*$/, '$2 $1');
  if (SILENCE.test(bare) && !TAKES_FOR_GRANTED.test(bare) && !hasNewFigure(bare, known))
    return bare.replace(SILENCE, '').trim();
  const framed = [...ADMISSIONS, NOT_STATED].map((frame) => frame.exec(bare)?.[1]).find((found) => found !== undefined);
  const gap = framed ?? freelyWorded(bare);
  if (gap === undefined || GIVES_A_FACT.test(gap) || namesBenefit(gap, known) || hasNewFigure(gap, known))
    return undefined;
  if (/^(?: \w+)? (?:whether|if)\b(?! our\b)/.test(gap)) return gap.trim();
  // Unlike "whether", these words say that the rest is true, so the rest must be the customer's own.
  const presupposes = /\b(?:why|you'll be|that \w+ \w+|was|were|been|(?:your|our|the) \w+ed)\b|\b(?:free|our)\b/.test(
    gap,
  );
  return lacking(contentWords(gap), known.words, GAP_WORDS).length <= (presupposes ? 0 : 2) ? gap.trim() : undefined;
}

/** "I can't see a refund" tells the customer something, unless a refund is what they asked about. */
function namesBenefit(gap: string, { words }: Known): boolean {
  return (
    !/\b(?:about|on|regarding|whether|if)\b/.test(gap) &&
    shareIn(new Set(lacking(contentWords(gap), words)), BENEFITS) > 0
  );
}

function freelyWorded(clause: string): string | undefined {
  // "My notes say that dogs are not allowed" reports the source, and finds no gap in it.
  const reports = /(?<!(?:not|n't|nothing)\b.*)\b(?:says?|states?|shows?|confirms?|indicates?|according|from)\b/;
  if (clause.length > LONGEST_FREE || !AT_HAND.test(clause) || !FALLS_SHORT.test(clause) || reports.test(clause))
    return undefined;
  if (!/\b(?:i|my|me)\b/.test(clause)) return undefined;
  const words = clause.replace(AT_HAND, '').split(' ');
  return words
    .filter((word) => !/n't\b/.test(word) && lacking(contentWords(word), COVERING).length === contentWords(word).size)
    .join(' ');
}
