import { figuresIn } from './figures.js';
import type { Known } from './known.js';
import { BENEFITS } from './social-words.js';
import { contentWords, lacking, plain } from './words.js';

const VERY = '(?:(?:\\w+ly|so|very|such|quite|do|both|always|all) ){0,2}';
const FEELING =
  'understandable|(?:natural|normal|okay|ok)(?= to (?:feel|be|worry))|exhausting|frustrating|annoying|upsetting|stressful|worrying|scary|disappointing|exciting|lovely|' +
  'wonderful|great|good|fair|sensible|kind|thoughtful|awful|terrible|horrible|rotten|hard|tough|difficult|big|shame|' +
  'pity|pain|nuisance|relief|no fun|not fun|easily done|easy mistake|lot to';
/** A wish asserts nothing of its object. */
const WISH = new RegExp(
  `^(?:(?:(?:i|we) ${VERY}|please )?(?:hope|wish)|hopefully|wishing|fingers crossed|(?:good|best of) luck|all the best|here's (?:to|hoping)|congrat\\w+ on|get well|safe (?:travels|trip|journey)|have (?:an?|fun)|(?:i|we)(?:'d| would) (?:rather not|hate to)|i (?:don't|do not|wouldn't) want to|i (?:just )?want to (?:be|make) sure|let(?: me|'s) (?:make sure|check|get))\\b`,
);
/** These take their object for granted, so it has to be known already. */
const REACTION = new RegExp(
  `^(?:thanks?|congrat\\w+|well done|enjoy|happy|welcome|what an?|how (?:${FEELING})|oh (?:no|dear)|poor|(?:(?:i|we)(?:'m|'re| am| are) ${VERY})?(?:sorry|glad|delighted|pleased|thrilled|looking forward)|(?:please accept )?(?:my|our) (?:\\w+ )?(?:apologies|condolences|sympath\\w+)|(?:(?:i|we)(?:'ll)? )?see you|(?:i|we) ${VERY}(?:look forward|can't wait|apologi[sz]e|appreciate|understand|hear you|know (?:how|that's|it's|this)|reali[sz]e|can (?:see why|imagine|understand)|don't blame)|(?:that|it|this)(?:'s| is| was| sounds| must be| must have been)(?: like)? ${VERY}(?:an? )?${VERY}(?:${FEELING})(?=\\W*$|, | (?:to|that|when|of you|thing|question|step|idea|news|day|time|situation|way|feeling|deal|take|after)\\b)|(?:please )?(?:don't|do not|try not to) (?:be|feel|worry|panic|apologi[sz]e)|(?:there's |there is )?no (?:need to (?:worry|apologi[sz]e|feel|be(?= \\w+(?:ed|ous)\\b))|worries|problem|trouble)|not to worry|you're (?:not alone|right to)|we'd love to (?:see|have|welcome)|it happens|here you (?:go|are))\\b`,
);
const SOCIAL =
  contentWords(`${FEELING.replace(/\(\?=.*?\)\)|\W/g, ' ')} feel feeling anxious nervous worried worry upset stress scare
  shock fright loss news hear going through running dealing happened happen time step thing checking asking ahead
  giving try trying reaching touch got letting flagging patience wait waiting trouble hassle mix yourself sure see seeing meet
  meeting welcoming visit trip day week weekend evening night holiday soon tomorrow gift surprise milestone idea
  question experience start rest new first after find better reading cooking listening playing right
  contacting arrive arrived turned celebrate birthday anniversary loyal customer everyone embarrassed nice`);
/** Remarks with no fixed opening. They count only in a clause that is made of the words below alone. */
const REMARK =
  /\b(?:mistake|silly|scare|shock|fright|stressful|embarrass\w*|upset\w*|unclear|you(?:'re| are) \w* ?welcome|right thing|last thing|hang in|people ask|can help (?:you )?with (?:that|this)|can do that|(?:answer|that|it) depends)\b/;
const REMARK_WORDS =
  contentWords(`mistake silly scare shock fright stressful embarrassed upset unclear welcome right last hang people ask help answer depends
  common easy real question waiting lots done getting touch shout oh happens everyone make mean plan`);
/** What would turn a kind word into a statement about the business. */
const COMMITS =
  /^ about \w+ing|\b(?:that (?:an?|the|there)|i've|i have|expect|remember|look out|we|our|will|can|cannot|not|no|never|must|because|since|now that|which|only)\b|n't\b|'ll\b|[:(]/;
const MOST_NEW_WORDS = { wish: 3, reaction: 1 };

/** Whether a clause is a wish or a reaction in free wording, such as "I hope your umbrella turns up!". */
export function isPleasantry(clause: string, known: Known): boolean {
  const text = plain(clause);
  if (REMARK.test(text) && lacking(contentWords(text), REMARK_WORDS).length === 0) return true;
  const wish = WISH.exec(text);
  const frame = wish ?? REACTION.exec(text);
  if (!frame) return false;
  // A mishap ("your paper didn't arrive") is no rule of the business.
  const rest = text
    .slice(frame[0].length)
    .replace(/\bi can see why\b|\bas (?:it )?can\b|\bwhile we (?:sort|look into|check)\b|\b(?:did|has|have)n't\b/g, '');
  const words = contentWords(rest);
  if (COMMITS.test(rest) || lacking(words, BENEFITS).length < words.size) return false;
  // The date of a visit may be repeated, as in "See you on 9 August".
  const mayRepeat = /\b(?:see|seeing|welcom\w+|enjoy|luck)\b/.test(text) && !/[$€£%]/.test(rest);
  if (lacking(figuresIn(rest), mayRepeat ? known.evidenceFigures : new Set()).length > 0) return false;
  return lacking(words, SOCIAL, known.familiar).length <= MOST_NEW_WORDS[wish ? 'wish' : 'reaction'];
}
