import type { Usage } from '../core/usage.js';
import type { ChatReply } from './model.js';
import { type FaultSubject, ProviderError, quotable } from './provider-error.js';

const WORDS: Readonly<Record<ChatReply['finish'], readonly string[]>> = {
  stop: ['stop', 'eos', 'eos_token', 'end_turn', 'stop_sequence', 'complete'],
  length: ['length', 'max_tokens', 'model_length'],
  refusal: ['content_filter', 'content-filter', 'refusal', 'safety'],
};

/** Why a reply ended, from a provider's word for it. An unknown word is a fault, since the text may be partial. */
export function readFinish(subject: FaultSubject, reason: unknown, usage: Usage): ChatReply['finish'] {
  // Some servers give no reason for a reply that simply ended.
  if (reason == null || reason === '') return 'stop';
  const word = typeof reason === 'string' ? reason : JSON.stringify(reason);
  const finishes = Object.keys(WORDS) as ChatReply['finish'][];
  const finish = finishes.find((candidate) => WORDS[candidate].includes(word.toLowerCase()));
  if (finish) return finish;
  const message = `${subject.id} stopped before the end of its answer ("${quotable(subject, word)}"): try again, or use another model.`;
  throw new ProviderError('invalid_reply', message, { usage });
}
