import { requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { ChatModel, ChatReply, DecisionModel, DecisionReply, Model } from '../model.js';
import { HEADS } from './bert/heads.js';
import { connectEngine } from './engine/client.js';
import { requireEngine } from './engine/installed.js';
import { type PrepareOptions, prepareModel } from './prepare.js';

/** Raise it with any change to the words around a question or to how an answer is read: either moves probabilities. */
const FRAME_VERSIONS = { llama: 1, t5: 1, bert: [1, HEADS], deberta: 1 };

export interface LocalModelOptions extends Omit<PrepareOptions, 'beforeFetch'> {
  /** The most tokens in a chat model's prompt and reply. Default: `VERIDICT_CONTEXT_SIZE`, else the model's own limit. */
  readonly contextSize?: number;
  /** Default: `VERIDICT_THREADS`, else the cores that this process may use. */
  readonly threads?: number;
}

/**
 * An embedded model: `local`, `local:entailment`, `local:checker` or `local:MODEL`. It is fetched if need be, and loaded into a process of
 * its own, before this resolves, so that neither counts against a call's deadline.
 */
export async function loadLocalModel(name: 'local', options?: LocalModelOptions): Promise<ChatModel & DecisionModel>;
export async function loadLocalModel(
  name: 'local:checker' | 'local:entailment',
  options?: LocalModelOptions,
): Promise<DecisionModel>;
export async function loadLocalModel(name: string, options?: LocalModelOptions): Promise<Model>;
export async function loadLocalModel(name: string, options: LocalModelOptions = {}): Promise<Model> {
  const { signal, env = process.env, onProgress } = options;
  const contextSize = setting('contextSize', options.contextSize) ?? variable(env, 'VERIDICT_CONTEXT_SIZE');
  const threads = setting('threads', options.threads) ?? variable(env, 'VERIDICT_THREADS');
  const prepared = await prepareModel(name, { signal, env, onProgress, beforeFetch: requireEngine });
  const { engine, path, englishOnly, isDefault, version } = prepared;
  requireEngine(engine);
  const client = await connectEngine({ engine, path, englishOnly, contextSize, threads }, { name, signal });

  const model: DecisionModel = {
    id: name,
    fingerprint: fingerprintOf(prepared.fingerprint, FRAME_VERSIONS[engine]),
    embedded: { engine, isDefault },
    close: client.close,
    async decide(request, call) {
      return { ...((await client.call({ type: 'decide', request }, call?.signal)) as DecisionReply), model: version };
    },
  };
  if (engine !== 'llama') return model;
  return {
    ...model,
    async chat(request, call) {
      const order = { type: 'chat', request, streams: call?.onText !== undefined } as const;
      return { ...((await client.call(order, call?.signal, call?.onText)) as ChatReply), model: version };
    },
  };
}

function setting(what: string, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  requireWholeNumber(what, value, 1);
  return value as number;
}

function variable(env: NodeJS.ProcessEnv, name: string): number | undefined {
  const text = env[name]?.trim();
  return text ? setting(name, /^\d+$/.test(text) ? Number(text) : text) : undefined;
}
