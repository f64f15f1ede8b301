import { randomInt } from 'node:crypto';
import { LlamaGrammarEvaluationState, type Token } from 'node-llama-cpp';
import { ConfigError, requireWholeNumber } from '../../../core/errors.js';
import type { ChatReply, ChatRequest } from '../../model.js';
import { withoutReasoning } from '../../reasoning.js';
import { grammarFor } from './grammar.js';
import type { LoadedLlama } from './loaded.js';

const DEFAULT_MAX_TOKENS = 1024;
/** Most replies are short, so a context is not sized for the longest. One that outgrows it moves to a larger one. */
const FIRST_ROOM = 128;
/** Part of a character, or of a tag that may open a think block. */
const UNSETTLED = /\uFFFD+$|^\s*<[a-z]*$/i;

/** Writes a reply: greedily unless a temperature is given, and under a grammar if a schema is. */
export async function chat(
  { model, writePrompt, reader, pace }: LoadedLlama,
  { messages, schema, temperature = 0, maxOutputTokens = DEFAULT_MAX_TOKENS }: ChatRequest,
  signal: AbortSignal,
  onText?: (text: string) => void,
): Promise<Omit<ChatReply, 'model'>> {
  requireWholeNumber('maxOutputTokens', maxOutputTokens, 1);
  if (typeof temperature !== 'number' || temperature < 0)
    throw new ConfigError('temperature must be a number of at least 0.');
  if (messages.length === 0) throw new ConfigError('A chat needs at least one message.');
  const prompt = writePrompt(messages);
  reader.requireFit(prompt);
  const grammar = schema && (await grammarFor(model.llama, schema));
  const grammarEvaluationState = grammar && new LlamaGrammarEvaluationState({ model, grammar });
  const most = Math.min(maxOutputTokens, reader.limit - prompt.length);
  const written: Token[] = [];
  // Some templates open a think block themselves.
  const opening = grammar ? '' : (/<think>\s*$/.exec(model.detokenize(prompt.slice(-4), true))?.[0] ?? '');
  const answer = (): string | undefined => withoutReasoning(opening + model.detokenize(written));
  let told = '';
  const tell = (text = ''): void => {
    if (text.length <= told.length || !text.startsWith(told)) return;
    onText?.(text.slice(told.length));
    told = text;
  };

  const write = async (): Promise<'stop' | 'length'> => {
    const room = Math.min(most - written.length, Math.max(FIRST_ROOM, written.length));
    const { sequence, unread } = await reader.read([...prompt, ...written], room, signal);
    // node-llama-cpp's own seed is the time in seconds, which would make quick samples alike.
    const options = { temperature, seed: randomInt(2 ** 32 - 1), grammarEvaluationState };
    const tokens = sequence.evaluate(unread, options);
    try {
      while (sequence.nextTokenIndex + 1 < sequence.contextSize) {
        const next = await pace(() => tokens.next());
        signal.throwIfAborted();
        if (next.done) return 'stop';
        if (written.push(next.value) === most) return 'length';
        if (onText) tell(answer()?.replace(UNSETTLED, '').trim());
      }
    } finally {
      await tokens.return();
    }
    return write();
  };
  const finish = await write();

  const text = answer();
  tell(text?.trim());
  const usage = { inputTokens: prompt.length, outputTokens: written.length };
  return text === undefined ? { text: '', finish: 'length', usage } : { text: text.trim(), finish, usage };
}
