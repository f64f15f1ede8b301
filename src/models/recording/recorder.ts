import { abortError } from '../../core/deadline.js';
import type { CallOptions, ChatRequest } from '../model.js';
import { type Call, callKey, type Reply, replyOf, toStored } from './call-file.js';
import type { Shelf } from './files.js';
import { secondTries } from './second-tries.js';
import type { RecordingSettings } from './settings.js';

/** `ask_again`: no verdict, but of a kind after which a judge asks once more. */
export type Fitness = 'fit' | 'unfit' | 'ask_again';

export interface RecorderOptions {
  readonly shelf: Shelf;
  readonly mode: RecordingSettings['mode'];
  /** What decides the replies beyond the model's name, and is the same on every machine. */
  readonly weights: string | undefined;
  /** Calls the real model. */
  ask(call: Call, options: CallOptions): Promise<Reply>;
  assess(call: Call, reply: Reply): Promise<Fitness>;
}

const REPLAYED = Symbol('replayed');

/** Whether a reply came from a recording, with no call to the model. */
export function wasReplayed(reply: object): boolean {
  return REPLAYED in Object(reply);
}

/** Answers calls from recordings, and records those that are missing, as the mode allows. */
export function recorder({ shelf, mode, weights, ask, assess }: RecorderOptions): RecorderOptions['ask'] {
  const taken = new Set<string>();
  const rewritten = new Map<string, Promise<boolean>>();
  const tries = secondTries();
  const read = (key: string, { kind }: Call): Promise<Reply | undefined> =>
    shelf.read(key, (stored) => replyOf(kind, stored));

  /** A request that is left to chance gets another file each time, unless it numbers its own samples. */
  function takeKey(call: Call): string {
    const key = callKey(call, weights);
    const { temperature = 0, sample } = call.request as Partial<ChatRequest>;
    if (!(temperature > 0) || sample != null) return key;
    let turn = 1;
    while (taken.has(`${key}-${turn}`)) turn++;
    taken.add(`${key}-${turn}`);
    return `${key}-${turn}`;
  }

  /** Of calls that race, all get the reply that was stored, so that this run sees what its replay will. */
  async function keep(key: string, call: Call, reply: Reply): Promise<Reply> {
    const stored = toStored(call, reply);
    if (mode === 'record' && !rewritten.has(key)) {
      const writing = shelf.write(key, stored, 'replace');
      rewritten.set(key, writing);
      writing.catch(() => rewritten.delete(key));
    }
    await (rewritten.get(key) ?? shelf.write(key, stored, 'keep'));
    return { ...((await read(key, call)) ?? reply), usage: reply.usage };
  }

  return async (call, options) => {
    if (options.signal?.aborted) throw abortError(options.signal);
    const subject = tries.claimFirst(call) ?? call;
    const key = takeKey(subject);
    try {
      const isCurrent = mode !== 'record' || (await rewritten.get(key));
      const found = isCurrent ? await read(key, call) : undefined;
      if (found) return Object.defineProperty(found, REPLAYED, {});
      if (mode === 'replay') {
        const hint = ' Errors and unreadable, refused or cut-off replies are never recorded.';
        throw shelf.missing(`this call to ${shelf.name}`, hint);
      }
      const reply = await ask(call, options);
      const fitness = await assess(call, reply);
      if (fitness === 'fit') return await keep(key, subject, reply);
      if (fitness === 'ask_again' && subject === call) tries.expectAfter(call);
      taken.delete(key);
      return reply;
    } catch (error) {
      // The next try takes this turn, or replay would stop at the gap.
      taken.delete(key);
      throw error;
    }
  };
}
