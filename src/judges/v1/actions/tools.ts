import { wordsOf } from '../../../text/facts/fact.js';
import { actionOfNoun, LIGHT_VERBS, TOOL_VERBS } from './vocabulary.js';

const READS =
  /^(?:get|lookup|look|search|list|find|fetch|read|check|query|retrieve|view|show|describe|calculate|compute|estimate|quote|preview|simulate|draft|validate|verify|track|can|is|has|deny|reject|decline|undo)$/;
const READ_ENDINGS =
  /^(?:status|details?|info|information|history|policy|policies|eligibility|eligible|options|lookup|search|list|get|check|quote|estimate|preview|calculator|availability|faq|rules)$/;
/** Verbs that are as often the object of another: `cancel_order`, `update_email`. */
const ALSO_NOUNS =
  /^(?:order|purchase|email|mail|message|sms|credit|charge|bill|return|exchange|schedule|transfer|refund|checkout)$/;

/** The actions that a tool performs, going by its name. One that only reads performs none. */
export function actionsOfTool(name: string): string[] {
  const parts = wordsOf(name.slice(-200))
    .join(' ')
    .split(/ (?:and|then|or) /);
  return parts.flatMap((part) => actionsOfWords(part.split(' ')));
}

/** Whether a tool's name says that it looks something up, and changes nothing. */
export function onlyReads(name: string): boolean {
  const words = wordsOf(name.slice(-200));
  const reads = words.some((word) => READS.test(word)) || READ_ENDINGS.test(words.at(-1) ?? '');
  return reads && actionsOfTool(name).length === 0;
}

function actionsOfWords(words: readonly string[]): string[] {
  const isPlainVerb = (word: string): boolean => TOOL_VERBS.has(word) && !ALSO_NOUNS.test(word);
  const verb = words.find((word) => READS.test(word) || isPlainVerb(word) || LIGHT_VERBS.has(word));
  if (verb !== undefined && READS.test(verb)) return [];
  const own = TOOL_VERBS.get(verb ?? '');
  if (READ_ENDINGS.test(words.at(-1) ?? '') && !/^(?:update|send|add|remove)$/.test(own ?? '')) return [];
  const head =
    words
      .filter((word) => word !== verb)
      .join(' ')
      .replace(/credit card/, '')
      .split(/ (?:for|to|from|with|by) /)[0] ?? '';
  const nouns = head.split(' ').flatMap((word) => actionOfNoun(word) ?? TOOL_VERBS.get(word) ?? []);
  // In `refund_order` and `create_order_refund` the order is only what the action is done to.
  const named = nouns.findLast((action) => action !== 'book' && action !== 'create') ?? nouns.at(-1);
  if (own !== undefined) {
    const handsOver = own === 'add' || (own === 'send' && (named === 'refund' || named === 'credit'));
    return handsOver && named ? [own, named] : [own];
  }
  if (verb !== undefined) return [named ?? 'create'];
  const first = words.find((word) => word !== 'order' && TOOL_VERBS.has(word));
  const action =
    TOOL_VERBS.get(first ?? '') ?? (named === 'cancel' || words.includes('replacement') ? named : undefined);
  return action ? [action] : [];
}
