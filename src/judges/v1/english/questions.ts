import { splitSentences } from '../../../text/sentences.js';
import { isCourtesy } from './courtesy.js';
import { contentWords, plain } from './words.js';

export interface Question {
  readonly text: string;
  /** `closed` takes yes or no. A request that asks nothing outright, such as a complaint, is one `statement`. */
  readonly kind: 'open' | 'closed' | 'statement';
  /** What else the request says that the question may refer to. */
  readonly background: string;
  /** It has hardly a word of its own, so it may mean little without its background. */
  readonly thin?: boolean;
}

const WH = 'what|which|when|where|who|why|how';
const AUXILIARY = 'is|are|was|were|am|do|does|did|can|could|will|would|should|may|must|has|have';
const INVERTED = `(?:${AUXILIARY}) (?:i|we|you|it|there|they|my|the|that|this|your|our)\\b`;
const LEAD_IN = /^(?:(?:and|also|so|but|or|hi|hello|hey|oh|plus|finally|lastly|if so|if not)\b[,!]? )+/i;
const EMBEDDING =
  /^(?:please )?(?:(?:(?:can|could|would) you )?(?:please )?(?:tell me|let me know|explain)|(?:i'd|i would) like to know|i (?:want|need) to know|i(?: was|'m| am) wondering|do you know) /i;
const ASKS = new RegExp(`^(?:(?:${WH})(?:'s| (?:${AUXILIARY}|much|many|long|often|soon|time))\\b|${INVERTED})`, 'i');
const NO_APOSTROPHE = /\b(what|when|where|who|how)s\b/gi;
const COMMAND = /^please (?!help|advise|reply|respond|answer)/i;
const NEXT_QUESTION = new RegExp(
  `(?:[,;] (?:and |or |also |plus )*| and (?:also )?)(?:if (?:so|not),? )?(?=(?:${WH}|whether)\\b|${INVERTED})|(?:, and|;|,(?= (?:is|are|does) [^,]+, and )) (?=(?:${AUXILIARY}) )| and (?=(?:is|are|does) )`,
  'gi',
);
const OPEN = new RegExp(`(?:^|[,:] )(?:(?:at|in|on|for|by|to|until) )?(?:${WH})\\b`);
const CONDITION = /^(?:when|if) (?:i|we|you|there|my|the)\b[^,]*$/i;
const OPENS_QUESTION = new RegExp(`(?:^|[,:] )(?:${WH}|${AUXILIARY}|whether|if (?:you|there))\\b`, 'i');

/** The things that an English request asks, in order. Any request that is not blank has at least one. */
export function questionsOf(request: string): Question[] {
  const sentences = splitSentences(request, 1).map(({ text }) =>
    text.replace(/\s+/g, ' ').replace(/’/g, "'").replace(NO_APOSTROPHE, "$1's"),
  );
  const asked: { text: string; kind: Question['kind'] }[] = [];
  const told: string[] = [];
  for (const sentence of sentences) {
    const bare = sentence.replace(LEAD_IN, '');
    if (isCourtesy(bare)) continue;
    if (bare.endsWith('?') || ASKS.test(bare) || EMBEDDING.test(bare))
      asked.push(...partsOf(bare.replace(EMBEDDING, ''), EMBEDDING.test(bare)));
    else told.push(bare);
  }
  if (asked.length === 0) {
    const text = told.join(' ') || request.trim();
    return text ? [{ text, kind: 'statement', background: '' }] : [];
  }
  const [only] = asked;
  if (
    only &&
    asked.length === 1 &&
    told.length > 0 &&
    !told.some((text) => COMMAND.test(text)) &&
    contentWords(only.text).size < 2
  ) {
    return [{ ...only, background: told.slice(-2).join(' '), thin: true }];
  }
  const commands = told.filter((text) => COMMAND.test(text));
  const all = [...commands.map((text) => ({ text, kind: 'statement' as const })), ...asked];
  return all.map((question, at) => ({
    ...question,
    background: [...told.slice(-2), all[at - 1]?.text ?? ''].join(' ').trim(),
  }));
}

/** `isEmbedded`: the sentence follows words such as "Tell me", so that "the price" is a question too. */
function partsOf(sentence: string, isEmbedded: boolean): { text: string; kind: 'open' | 'closed' }[] {
  const parts: string[] = [];
  let from = 0;
  for (const { 0: joint, index } of sentence.matchAll(NEXT_QUESTION)) {
    // In "If it breaks, can I return it?" the first part is a condition, not a question.
    const part = sentence.slice(from, index);
    const asks = OPENS_QUESTION.test(part) || (isEmbedded && from === 0 && /\band\b/.test(joint));
    if (!asks || (joint === ', ' && CONDITION.test(part))) continue;
    parts.push(part);
    from = index + joint.length;
  }
  return [...parts, sentence.slice(from)].map((part) => ({
    text: `${part.charAt(0).toUpperCase()}${part.slice(1).replace(/[.,?!]{1,9}$/, '')}?`,
    kind: OPEN.test(plain(part)) ? 'open' : 'closed',
  }));
}
