import type { Context, ToolCall } from '../../../core/context.js';
import { canonicalJson } from '../../../core/fingerprint.js';
import { actionsOfTool } from '../actions/tools.js';
import { figuresAllowedBy, figuresIn } from '../english/figures.js';
import { evidenceTextOf } from '../english/passages.js';
import { BENEFITS } from '../english/social-words.js';
import { contentWords, lacking, plain, shareIn } from '../english/words.js';

export const ADVERBS = '(?:(?:just|now|already|also|\\w+ly|gone ahead and|went ahead and) ){0,2}';
/** `actionsVerified` knows a list of verbs. In the first person, any verb is a claim of action. */
const OWN_DEED = new RegExp(
  `\\b(?:(?:i|we)(?:'ve| have) ${ADVERBS}(?:\\w{2,}[^e]ed|sent|reset|frozen|made|put|set|given|taken|told|paid)|i(?:'m| am) ${ADVERBS}(?!\\w*thing|hoping|looking|assuming|rooting|wishing|thinking|cheering|feeling|guessing)\\w{3,}ing)\\b`,
);
const PASSIVE_DEED = new RegExp(`(?:(?:\\bha(?:s|ve)|'s) ${ADVERBS}been|\\b(?:is|are) now) ${ADVERBS}\\w{2,}[^e]ed\\b`);
const CONDITION = /\b(?:if|once|when|after|until|unless|before|whether|which|provided|as long as|as soon as)\b[^,]*$/;
const NEWS =
  /\b(?:now|done|all set|sorted|(?:has|have|'s|'ve) (?:\w+ )?(?:been|\w+ed)|(?:is|are) \w{3,}ed|you're|on (?:its|the) way)\b/;
const WORKED =
  /\b(?:(?:went|gone) through|all set|(?:is|are|was|'s) (?:now |all )?(?:done|sorted|confirmed|complete|successful|taken care of))\b/;
const DENIAL = /\b(?:not|no|never)\b|n't\b/;
const ADMITS_FAILURE =
  /\b(?:unable|cannot|fail\w*|error|problem|trouble|issue|declined|rejected|refused|unavailable|tried|sorry|unfortunately|afraid|but)\b/;
const READS = /^(?:get|find|look|search|list|read|check|fetch|calculate|query|view|show|track)/i;
/** Actions that many a tool performs without saying so: `join_waitlist` adds, and `invite_member` sends. */
const BROAD_ACTIONS = ['add', 'send', 'create', 'update', 'book', 'ticket', 'activate'];
const REPORTING = contentWords('done set sorted finished complete completed gone ahead successfully requested new put');
const MOST_NEW_WORDS = 2;

/** Whether the writer says "I have done" or "I am doing" something. */
export function claimsOwnDeed(sentence: string): boolean {
  const text = plain(sentence);
  const index = OWN_DEED.exec(text)?.index;
  return index !== undefined && !CONDITION.test(text.slice(Math.max(0, index - 60), index));
}

/** Whether the customer is told that something "has been done" or "is now done" for them, whatever the verb. */
export function claimsDeedForCustomer(sentence: string): boolean {
  const text = plain(sentence);
  const index = PASSIVE_DEED.exec(text)?.index;
  if (index === undefined || !/\byour?\b/.test(text)) return false;
  return !CONDITION.test(text.slice(Math.max(0, index - 60), index));
}

/**
 * Whether a sentence says that something worked, when every call that could have done it failed. In an answer that
 * nowhere admits a failure, any news in the failed call's own words says so.
 */
export function claimsFailedCall(sentence: string, { toolCalls = [], output = '' }: Context): boolean {
  const text = plain(sentence);
  const failures = toolCalls.filter(({ name, ok }) => !ok && !READS.test(name));
  if (failures.length === 0 || writesOf(toolCalls).length > 0 || DENIAL.test(text) || CONDITION.test(text))
    return false;
  if (WORKED.test(text)) return true;
  const attempted = wordsOfCall(failures.map((call) => canonicalJson([call.name, call.arguments])).join('\n'));
  const admits = [DENIAL, ADMITS_FAILURE].some((words) => words.test(plain(output)));
  return !admits && NEWS.test(text) && shareIn(contentWords(text), attempted) > 0;
}

/** Whether a successful call whose name `actionsVerified` cannot read is named for what the sentence says. */
export function isDoneByOtherTool(action: string, sentence: string, { toolCalls = [] }: Context): boolean {
  const said = [...contentWords(sentence)];
  return writesOf(toolCalls).some(({ name }) => {
    const words = [...wordsOfCall(name)].slice(0, BROAD_ACTIONS.includes(action) ? undefined : 1);
    const isUnread = actionsOfTool(name).every((known) => known === 'create');
    return isUnread && words.some((word) => said.some((other) => other.startsWith(word)));
  });
}

/**
 * Whether a sentence tells what a successful call did, and little else. A small model cannot see "I have paused your
 * paper" in `{ paused: true }`, so the words and figures are compared by code.
 */
export function reportsCall(sentence: string, context: Context): boolean {
  // One real deed must not carry a second one along.
  const deeds = sentence.split(/\b(?=(?:I|[Ww]e)\b)/).filter(claimsOwnDeed);
  return [sentence, ...(deeds.length > 1 ? deeds : [])].every((part) => isInCalls(part, context));
}

function isInCalls(sentence: string, context: Context): boolean {
  const text = plain(sentence);
  const writes = writesOf(context.toolCalls ?? []);
  if (writes.length === 0 || !(NEWS.test(text) || claimsOwnDeed(text)) || DENIAL.test(text)) return false;
  const record = writes.map((call) => canonicalJson([call.name, call.arguments, call.result])).join('\n');
  const sources = `${record}\n${evidenceTextOf(context)}`;
  if (lacking(figuresIn(text), figuresAllowedBy(sources)).length > 0) return false;
  const said = new Set(lacking(contentWords(text), REPORTING));
  if (said.size === 0) return context.toolCalls?.every(({ ok }) => ok) ?? false;
  const recorded = wordsOfCall(record);
  const known = contentWords(sources);
  const gifts = lacking(said, recorded, known).filter((word) => BENEFITS.has(word));
  const others = lacking(said, recorded, known, contentWords(context.input ?? ''));
  return shareIn(said, recorded) > 0 && gifts.length === 0 && others.length <= MOST_NEW_WORDS;
}

function writesOf(toolCalls: readonly ToolCall[]): ToolCall[] {
  return toolCalls.filter(({ name, ok }) => ok && !READS.test(name));
}

function wordsOfCall(text: string): Set<string> {
  return contentWords(text.replace(/(?<=[a-z])(?=[A-Z])/g, ' '));
}
