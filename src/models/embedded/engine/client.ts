import { fileURLToPath } from 'node:url';
import { canonicalJson } from '../../../core/fingerprint.js';
import { ModelError } from '../../model.js';
import { type Child, startChild } from './child.js';
import type { Call, EngineSpec } from './protocol.js';
import { attend, inTurn } from './turns.js';

/** Node cannot run the TypeScript source, so code that was loaded from there starts the built program. */
const PROGRAM = import.meta.url.endsWith('.ts') ? '../../../../dist/models/embedded/engine/main.js' : './main.js';
/** Time to finish a batch after a cancellation. Killing sooner would cost the next call a fresh load. */
const GRACE_MS = 4000;

export interface ConnectOptions {
  /** The model's name, for messages. */
  readonly name: string;
  readonly signal?: AbortSignal;
  readonly program?: string;
  readonly graceMs?: number;
}

export interface EngineClient {
  /** The engine process of the moment. */
  readonly pid: number | undefined;
  call(call: Call, signal?: AbortSignal, onText?: (text: string) => void): Promise<unknown>;
  /** Fails this client's open calls, and ends the process unless another client uses it. */
  close(): Promise<void>;
}

interface SharedEngine {
  clients: number;
  running?: { readonly child: Child; readonly loaded: Promise<unknown> };
}

/** By spec, so that a model which is loaded twice is in memory once. */
const engines = new Map<string, SharedEngine>();

/** A client of the process that runs this model. It resolves once the model is loaded. */
export async function connectEngine(spec: EngineSpec, options: ConnectOptions): Promise<EngineClient> {
  const { name, program = fileURLToPath(new URL(PROGRAM, import.meta.url)), graceMs = GRACE_MS } = options;
  const key = canonicalJson([spec, program]);
  const shared = engines.get(key) ?? { clients: 0 };
  engines.set(key, shared);
  shared.clients++;
  const open = new Set<AbortController>();
  let isClosed = false;

  const closedError = (): ModelError => new ModelError('closed', `The model ${name} was closed: load it again.`);

  const loadedChild = async (): Promise<Child> => {
    if (!shared.running || shared.running.child.hasEnded) {
      const child = startChild(program, name);
      const loaded = child.ask({ type: 'open', spec });
      loaded.catch(() => child.kill());
      shared.running = { child, loaded };
    }
    const { child, loaded } = shared.running;
    await loaded;
    return child;
  };

  const run = async (call: Call, signal: AbortSignal, onText: (text: string) => void): Promise<unknown> => {
    signal.throwIfAborted();
    // A restart goes on when its caller gives up, for the next one, but does not hold the turn.
    const child = await attend(loadedChild, signal);
    signal.throwIfAborted();
    let killer: NodeJS.Timeout | undefined;
    const stop = (): void => {
      child.cancel();
      killer = setTimeout(child.kill, graceMs).unref();
    };
    signal.addEventListener('abort', stop, { once: true });
    try {
      return await child.ask(call, onText);
    } catch (error) {
      // After a fault that nobody foresaw, the engine's state cannot be trusted.
      if (!signal.aborted && error instanceof ModelError && error.code === 'engine_failed') await child.kill();
      throw error;
    } finally {
      clearTimeout(killer);
      signal.removeEventListener('abort', stop);
    }
  };

  const client: EngineClient = {
    get pid() {
      return shared.running?.child.pid;
    },
    async call(call, signal, onText) {
      if (isClosed) throw closedError();
      const ending = new AbortController();
      const follow = (): void => ending.abort(signal?.reason);
      if (signal?.aborted) follow();
      signal?.addEventListener('abort', follow, { once: true });
      open.add(ending);
      // A listener's fault ends this call, and must not escape into the handler of the process's messages.
      let fault: unknown;
      const hear = (text: string): void => {
        try {
          if (!ending.signal.aborted) onText?.(text);
        } catch (thrown) {
          fault = thrown;
          ending.abort();
        }
      };
      try {
        return await attend((stop) => inTurn(() => run(call, stop, hear)), ending.signal);
      } catch (error) {
        throw isClosed ? closedError() : (fault ?? error);
      } finally {
        open.delete(ending);
        signal?.removeEventListener('abort', follow);
      }
    },
    async close() {
      if (isClosed) return;
      isClosed = true;
      for (const ending of open) ending.abort();
      if (--shared.clients > 0) return;
      engines.delete(key);
      await attend(async () => shared.running?.child.kill());
    },
  };

  try {
    await attend(loadedChild, options.signal);
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}
