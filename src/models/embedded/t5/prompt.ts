import { type DecisionRequest, ModelError } from '../../model.js';
import type { T5Tokenizer } from './tokenizer.js';

/** Attention's memory grows with the square of the length. */
export const MAX_PROMPT_TOKENS = 2048;
/** Far more than the token limit can hold, and refused without the time that tokenizing would take. */
const MAX_TEXT_CHARACTERS = 100_000;

/**
 * Each question's tokens: the state as `label: text` lines, the question, then its definitions. No token spans white
 * space, so the state is encoded once for all of them. Every prompt is checked before the first is run.
 */
export function promptsOf(request: DecisionRequest, tokenizer: T5Tokenizer): { id: string; tokens: number[] }[] {
  const encode = (text = ''): number[] => {
    if (text.length > MAX_TEXT_CHARACTERS) throw tooLong(`${text.length} characters`);
    return tokenizer.encode(text);
  };
  const state = Object.entries(request.state).flatMap(([label, text]) => encode(`${label}: ${text}`));
  return request.questions.map(({ id, text, yesWhen, noWhen }) => {
    const tokens = [...state, ...[text, yesWhen, noWhen].flatMap((part) => encode(part)), tokenizer.end];
    if (tokens.length > MAX_PROMPT_TOKENS) throw tooLong(`${tokens.length} tokens`);
    return { id, tokens };
  });
}

function tooLong(length: string): ModelError {
  return new ModelError(
    'context_too_long',
    `The text has ${length} and the embedded checker reads ${MAX_PROMPT_TOKENS} tokens at most: shorten it, or choose another model with --judge-model.`,
  );
}
