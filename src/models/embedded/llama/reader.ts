import type { LlamaContextSequence, LlamaModel, Token } from 'node-llama-cpp';
import { ModelError } from '../../model.js';
import type { Pace } from './pace.js';

/** Tokens of attention state kept between calls, in all: 0.8 GB for the default model. One long prompt may take more. */
const KEPT_TOKENS = 4096;
/** llama.cpp allocates contexts in steps of this many tokens. */
const CONTEXT_STEP = 256;
/** A prompt takes over a context if it keeps this share of what was read there. Otherwise both are worth keeping. */
const WORTH_TAKING_OVER = 0.25;
/**
 * Each batch reads all weights once, which takes a processor as long as ten tokens, but a batch cannot be interrupted.
 * Flash attention's rounding there depends on where batches begin, so a verdict would depend on what was read before.
 */
const ON_CPU = { batchSize: 128, flashAttention: false } as const;
const ON_GPU = { batchSize: 512 } as const;
/** A batch of very few tokens rounds differently too, so the end of a prompt is read again if need be. */
const LEAST_BATCH = 8;

export interface Reading {
  readonly sequence: LlamaContextSequence;
  /** At least one token. The caller evaluates these, and so gets what follows them in the same pass. */
  readonly unread: Token[];
}

export interface Reader {
  /** The most tokens that a prompt and its reply may hold together. */
  readonly limit: number;
  /** Throws unless the prompt leaves room for a token of reply. */
  requireFit(prompt: readonly Token[]): void;
  /** Reads all but the last batch of a prompt, into a sequence with space for `room` more tokens, up to the limit. */
  read(prompt: readonly Token[], room: number, signal: AbortSignal): Promise<Reading>;
}

/**
 * Reads prompts, and keeps the latest few in contexts of their own size, so that a prompt which starts like one of
 * them is read only from where it differs.
 */
export function promptReader(model: LlamaModel, limit: number, pace: Pace): Reader {
  const settings = model.gpuLayers > 0 ? ON_GPU : ON_CPU;
  /** The least recently used comes first. */
  const kept = new Set<LlamaContextSequence>();

  const discard = async (sequence: LlamaContextSequence): Promise<void> => {
    kept.delete(sequence);
    await sequence.context.dispose();
  };

  const sequenceFor = async (prompt: Token[], needed: number): Promise<LlamaContextSequence> => {
    const shared = (sequence: LlamaContextSequence): number =>
      sequence.compareContextTokens(prompt).firstDifferentIndex;
    const related = [...kept].filter((sequence) => shared(sequence) >= sequence.nextTokenIndex * WORTH_TAKING_OVER);
    related.sort((a, b) => shared(b) - shared(a));
    const fitting = related.find((sequence) => sequence.contextSize >= needed);
    if (fitting) return fitting;
    if (related[0]) await discard(related[0]);

    // The space to spare is for a revision, or a longer text after the same examples.
    const roomy = Math.ceil((needed * 1.25) / CONTEXT_STEP + 1) * CONTEXT_STEP;
    const contextSize = Math.min(roomy, limit + 1);
    for (const oldest of kept) {
      if ([...kept].reduce((sum, sequence) => sum + sequence.contextSize, contextSize) <= KEPT_TOKENS) break;
      // A new context's memory takes as long to get as ten tokens take to read.
      if (oldest.contextSize === contextSize) return oldest;
      await discard(oldest);
    }
    return (await model.createContext({ contextSize, ...settings })).getSequence();
  };

  const requireFit = (prompt: readonly Token[]): void => {
    if (prompt.length < limit) return;
    throw new ModelError(
      'context_too_long',
      `The prompt has ${prompt.length} tokens, and this embedded model's context holds ${limit} with the reply: shorten the text, or use a model with a longer context.`,
    );
  };

  return {
    limit,
    requireFit,
    async read(prompt, room, signal) {
      requireFit(prompt);
      const start = prompt.slice(0, -LEAST_BATCH);
      // One cell stays free: node-llama-cpp drops the start of a context that fills up.
      const sequence = await sequenceFor(start, Math.min(prompt.length + room, limit) + 1);
      kept.delete(sequence);
      kept.add(sequence);
      try {
        await sequence.adaptStateToTokens(start, false);
        while (prompt.length - sequence.nextTokenIndex > settings.batchSize && !signal.aborted) {
          const batch = start.slice(sequence.nextTokenIndex, sequence.nextTokenIndex + settings.batchSize);
          await pace(() => sequence.evaluateWithoutGeneratingNewTokens(batch));
        }
      } catch (error) {
        await discard(sequence);
        throw error;
      }
      signal.throwIfAborted();
      return { sequence, unread: prompt.slice(sequence.nextTokenIndex) };
    },
  };
}
