import { AsyncLocalStorage } from 'node:async_hooks';
import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import { type Bridge, type BridgeOptions, type Launch, makeBridge } from './bridge.js';
import { type Ledger, ledger } from './calls.js';
import { isToolFailure, openCall, readAgentsError, readAgentsResult, usageOf } from './openai-agents-result.js';
import { fieldsOf, recordsOf } from './reading.js';
import type { AgentTask, Turn } from './task.js';

/** What `run()` gives. */
export interface OpenAiAgentsResult {
  readonly newItems: readonly unknown[];
  readonly rawResponses: readonly unknown[];
}

interface PausedResult {
  readonly interruptions: readonly unknown[];
  readonly state: { approve(item: unknown): void; reject(item: unknown, options: { message?: string }): void };
}

interface Runner {
  run: (agent: never, input: never, options: never) => PromiseLike<OpenAiAgentsResult>;
  on: (event: never, listener: never) => unknown;
}

export interface OpenAiAgentsBridgeOptions extends BridgeOptions {
  /** `new Runner()`, needed to run an agent. Its events keep the record of a run that never gives a result. */
  readonly runner?: Runner;
  /** For `runner.run`, such as `maxTurns` and `context`. */
  readonly runOptions?: object | ((task: AgentTask) => object);
}

interface Watch {
  readonly runner: Runner;
  readonly calls: Ledger;
  runContext?: unknown;
}

// A runner tells the same listeners of all its runs, so each event finds its own run by where it was raised.
const watching = new AsyncLocalStorage<Watch>();
const watched = new WeakSet<Runner>();

/**
 * A bridge to the OpenAI Agents SDK. Without an agent it only reads results.
 *
 * @example openAiAgentsBridge(agent, { runner: new Runner(), runOptions: { maxTurns: 8 } })
 */
export function openAiAgentsBridge(
  agent?: { readonly name: string },
  options: OpenAiAgentsBridgeOptions = {},
): Bridge<OpenAiAgentsResult> {
  const { runner, runOptions = {} } = options ?? {};
  const canRun = isRecord(agent) && typeof runner?.run === 'function' && typeof runner.on === 'function';
  if (agent !== undefined && !canRun) {
    throw new ConfigError(
      'openAiAgentsBridge() needs an Agent and its runner: pass (agent, { runner: new Runner() }).',
    );
  }
  if (typeof runOptions !== 'function' && !isRecord(runOptions)) {
    throw new ConfigError('runOptions of openAiAgentsBridge() must be an object, or a function that gives one.');
  }

  function launch(runner: Runner, task: AgentTask): Launch<OpenAiAgentsResult> {
    listenTo(runner);
    const watch: Watch = { runner, calls: ledger() };
    const run = async (input: unknown): Promise<OpenAiAgentsResult> => {
      const own: object = typeof runOptions === 'function' ? runOptions(task) : runOptions;
      const settings = { ...own, stream: false, signal: task.signal };
      return runner.run(agent as never, input as never, settings as never);
    };
    return {
      finished: watching.run(watch, run, task.messages.map(itemOf)),
      resume(result, answers) {
        const { state, interruptions } = result as unknown as PausedResult;
        for (const [at, item] of interruptions.entries()) {
          const answer = answers[at];
          if (answer === true) state.approve(item);
          else state.reject(item, { message: answer });
        }
        return watching.run(watch, run, state);
      },
      seen: () => ({ calls: watch.calls.calls(), usage: usageOf(fieldsOf(watch.runContext)) }),
    };
  }
  return makeBridge(
    {
      what: 'openAiAgentsBridge()',
      ownOptions: ['runner', 'runOptions'],
      launch: canRun ? (task) => launch(runner, task) : undefined,
      read: readAgentsResult,
      readThrown: readAgentsError,
    },
    options,
  );
}

function itemOf({ role, content }: Turn): object {
  if (role === 'user') return { role, content };
  return { role, status: 'completed', content: [{ type: 'output_text', text: content }] };
}

function listenTo(runner: Runner): void {
  if (watched.has(runner)) return;
  watched.add(runner);
  const on = (event: string, listener: (watch: Watch, args: unknown[]) => void): void => {
    const inOwnRun = (...args: unknown[]): void => {
      const watch = watching.getStore();
      if (watch?.runner === runner) listener(watch, args);
    };
    runner.on(event as never, inOwnRun as never);
  };
  const callIn = (details: unknown): Record<string, unknown> => fieldsOf(fieldsOf(details).toolCall);
  on('agent_start', (watch, [runContext]) => {
    watch.runContext ??= runContext;
  });
  on('agent_tool_start', ({ calls }, [, , , details]) => openCall(calls, callIn(details)));
  on('agent_tool_end', ({ calls }, [, , tool, result, details]) => {
    // The event is the same for a call that was made and for one that a guardrail blocked.
    const isGuarded = recordsOf(fieldsOf(tool).inputGuardrails).length > 0;
    const shown = isGuarded ? `A guardrail may or may not have blocked this call. The result was: ${result}` : result;
    calls.close(callIn(details).callId, shown, !isGuarded && !isToolFailure(result));
  });
}
