import type { Engine } from '../engine/engine.js';
import { chat } from './chat.js';
import { type LlamaSettings, loadLlama } from './loaded.js';
import { decide } from './probabilities.js';

/** Opens a GGUF as a chat model and a decision model. */
export async function openLlama(path: string, settings?: LlamaSettings): Promise<Engine> {
  const llama = await loadLlama(path, settings);
  return {
    chat: (request, signal, onText) => chat(llama, request, signal, onText),
    decide: (request, signal) => decide(llama, request, signal),
  };
}
