import { isRecord } from '../../core/record.js';
import { type ChatMessage, type ChatModel, type ChatReply, type JsonSchema, ModelError } from '../model.js';
import { type Asked, type AskOptions, tallied } from './asked.js';
import { type ReplyProblem, type ReplyRules, readReply } from './read-reply.js';

export interface JsonQuestion<T> extends AskOptions {
  /** Instructions and worked examples first; the last message holds the users' texts. */
  readonly messages: readonly ChatMessage[];
  /** Of an object. For strict mode, every property is required and no other allowed: see `strictObject`. */
  readonly schema: JsonSchema;
  /** Gives the typed value, or throws an error that says in a few words what is wrong with it. */
  readonly validate: (value: unknown) => T;
  /** Room for the JSON itself. Default: 1,024 tokens. */
  readonly maxOutputTokens?: number;
}

// Hosted models count their hidden reasoning against the limit.
const ROOM_TO_THINK = 2048;
const MORE_ROOM = 4;

/** The schema of an object as strict mode wants it. */
export function strictObject(properties: Readonly<Record<string, JsonSchema>>): JsonSchema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/**
 * Asks a chat model for a verdict in JSON. An unreadable reply is asked for once more, and one that was cut off once
 * more with more room. Never rejects.
 *
 * @example
 * const asked = await askJson(model, { messages, schema, validate, signal });
 * if (asked.failure) return asked.failure;
 */
export function askJson<T>(model: ChatModel, question: JsonQuestion<T>): Promise<Asked<T>> {
  const { schema, validate } = question;
  const rules = { schema, validate, judged: question.messages.at(-1)?.content ?? '' };
  let { messages } = question;
  let maxOutputTokens = (question.maxOutputTokens ?? 1024) + (model.embedded ? 0 : ROOM_TO_THINK);
  return tallied(model.id, question, async (count, signal) => {
    for (let attempt = 1; ; attempt++) {
      const reply = await model.chat({ messages, schema, temperature: 0, maxOutputTokens, judging: true }, { signal });
      count(reply);
      const reading = read(reply, rules);
      if ('value' in reading) return reading.value;
      if (attempt === 1 && reading.code === 'truncated') maxOutputTokens *= MORE_ROOM;
      else if (attempt === 1 && reading.code === 'invalid_reply') messages = withReminder(messages, schema);
      else throw errorOf(model, reading);
    }
  });
}

function read<T>(reply: ChatReply, rules: ReplyRules<T>): { readonly value: T } | ReplyProblem {
  if (!isRecord(reply) || typeof reply.text !== 'string') return { code: 'invalid_reply', problem: 'it has no text' };
  if (reply.finish === 'refusal')
    return { code: 'refusal', problem: 'it is a refusal, or a content filter stopped it' };
  if (reply.finish !== 'stop') return { code: 'truncated', problem: 'it was cut off at the token limit' };
  return readReply(reply.text, rules);
}

// At temperature 0 the same prompt would get the same reply. The bad one is not shown: it may carry the text's orders.
function withReminder(messages: readonly ChatMessage[], schema: JsonSchema): ChatMessage[] {
  const reminder = `Reply with exactly one JSON object of this JSON Schema, and no other text:\n${JSON.stringify(schema)}`;
  return messages.map((message, index) =>
    index === messages.length - 1 ? { ...message, content: `${message.content}\n\n${reminder}` } : message,
  );
}

function errorOf(model: ChatModel, { code, problem }: ReplyProblem): ModelError {
  const remedy = code === 'quoted_verdict' ? 'Have a person look at the text' : 'Try another judge model';
  return new ModelError(code, `The reply of ${model.id} is no verdict: ${problem}. ${remedy}.`);
}
