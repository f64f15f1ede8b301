import type { Verdict } from '../../core/judgment.js';
import { isRecord } from '../../core/record.js';
import { askJson, type JsonQuestion, strictObject } from '../../models/asking/ask-json.js';
import type { Asked, AskOptions } from '../../models/asking/asked.js';
import type { ChatMessage, ChatModel } from '../../models/model.js';

const VERDICTS = {
  SATISFIED: { status: 'PASS', score: { kind: 'boolean', value: true } },
  NOT_SATISFIED: { status: 'FAIL', score: { kind: 'boolean', value: false } },
  NOT_SURE: { status: 'ABSTAIN' },
} as const;

// The reasoning comes first, so that the result follows from it.
const ANSWER_SCHEMA = strictObject({
  reasoning: { type: 'string' },
  result: { type: 'string', enum: Object.keys(VERDICTS) },
});
const TOKENS_AN_ANSWER = 160;

/** One verdict for each key, in order, from one reply of a chat model. */
export function chatChecks(
  model: ChatModel,
  messages: readonly ChatMessage[],
  keys: readonly string[],
  options: AskOptions,
): Promise<Asked<Verdict[]>> {
  return askJson(model, Object.assign(checksQuestion(messages, keys), options));
}

/** The question whose answer is one verdict for each key. */
export function checksQuestion(messages: readonly ChatMessage[], keys: readonly string[]): JsonQuestion<Verdict[]> {
  return {
    messages,
    schema: strictObject(Object.fromEntries(keys.map((key) => [key, ANSWER_SCHEMA]))),
    validate: (value) => readChecks(value, keys),
    maxOutputTokens: TOKENS_AN_ANSWER * keys.length,
  };
}

function readChecks(value: unknown, keys: readonly string[]): Verdict[] {
  const answers = isRecord(value) ? value : {};
  return keys.map((key) => readCheck(answers[key], key));
}

function readCheck(answer: unknown, key: string): Verdict {
  if (!isRecord(answer)) throw new Error(`it has no answer to "${key}"`);
  const { reasoning, result } = answer;
  if (typeof result !== 'string' || !Object.hasOwn(VERDICTS, result)) {
    throw new Error(`its result for "${key}" is not one of ${Object.keys(VERDICTS).join(', ')}`);
  }
  if (typeof reasoning !== 'string') {
    throw new Error(`its answer to "${key}" is not { reasoning, result }`);
  }
  return { reasoning: reasoning.trim() || undefined, ...VERDICTS[result as keyof typeof VERDICTS] };
}
