import type { MockReply, MockRequest } from '../support/mock-provider.js';

/** The mock's judges fail any text that holds this. */
export const BAD = 'Returns are open forever.';
/** Nor does any text meet this criterion, which examples negate. */
const UNMET = 'Blames the customer.';

/** A model that answers any example plausibly, so that its code goes down the usual path. */
export function agreeably({ prompt, schema, questions, messages, body }: MockRequest): MockReply {
  const isBad = prompt.includes(BAD) || prompt.includes(UNMET);
  if (questions) return { probabilities: isBad ? 0.1 : 0.9 };
  if (schema) return isBad ? { results: 'NOT_SATISFIED' } : JSON.stringify(instanceOf(schema, prompt));
  if (body.tools && !messages.some(({ role }) => role === 'tool')) {
    return { toolCalls: [{ name: 'refund', arguments: { order: 7 } }] };
  }
  return 'Returns take 14 days.';
}

/** The first of each choice, which is the approving one. A list is one of quotes, and the evidence says "14 days". */
function instanceOf(schema, prompt: string): unknown {
  if (schema.enum) return schema.enum[0];
  if (schema.items?.type === 'object') return [instanceOf(schema.items, prompt)];
  if (schema.type === 'array') return /[^\n>]*14 days/.exec(prompt) ?? [];
  if (schema.type !== 'object') return 'Scripted.';
  return Object.fromEntries(Object.entries(schema.properties).map(([key, field]) => [key, instanceOf(field, prompt)]));
}
