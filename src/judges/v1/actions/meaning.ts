import { wordsOf } from '../../../text/facts/fact.js';
import { actionOfNoun, type Verbs } from './vocabulary.js';

/** The action that a verb and its object speak of: "sent the money back" is a refund. */
export function actionOf(verb: string, target: string, after: string, verbs: Verbs): string | undefined {
  const own = verbs.get(verb);
  const named = actionNamed(target);
  const isMoney = /[$€£]\s?\d|\b(?:amount|funds|money|payment|charge)\b/.test(target);
  if (verb === 'reversed' || verb === 'returned') return isMoney ? 'refund' : undefined;
  if (verb.startsWith('on ')) return named === 'refund' || named === 'credit' ? named : undefined;
  if (own === 'send' || own === 'add' || own === 'credit' || verb === 'transferred') {
    if (named === 'refund' || named === 'credit') return named;
    if (isMoney && /\bback\b|original/.test(target + after)) return 'refund';
    if (own === 'send' && named === 'book') return 'ship';
  }
  // "Is scheduled for Monday" describes a timetable.
  if (verb === 'scheduled' && /^ to\b/.test(after)) return undefined;
  if (own !== undefined) return own;
  return named === 'book' && /^(?:process|complet|done|approv)/.test(verb) && !/book|reserv/.test(target)
    ? undefined
    : named;
}

/** The action that a noun phrase names by its head: "your refund for the order", "a refund confirmation". */
function actionNamed(target: string): string | undefined {
  const phrases = target
    .replace(/\b(?:credit|debit|gift) card|payment method|return (?:flight|trip)/g, '')
    .split(/\b(?:for|of|to|on|with|from|about|in|and|that)\b|[:(]/);
  for (const phrase of phrases) {
    const action = wordsOf(phrase).map(actionOfNoun).findLast(Boolean);
    if (action) return action;
    // Only "a request for" and "a total of" pass the question on to the next phrase.
    if (/[a-z]/.test(phrase) && !/\b(?:request|total|amount|you|confirm|know|note)\b/.test(phrase)) return undefined;
  }
  return undefined;
}
