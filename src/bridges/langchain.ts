import type { Evidence } from '../core/context.js';
import { ConfigError, messageOf } from '../core/errors.js';
import { addUsage, NO_USAGE } from '../core/usage.js';
import { type Bridge, type BridgeOptions, type Launch, makeBridge } from './bridge.js';
import { ledger } from './calls.js';
import { documentsIn, isMessage, readLangChain, resumeValue, stopOf, usageOf } from './langchain-result.js';
import { failed, fieldsOf, type Reading, recordsOf, type Stop } from './reading.js';
import type { AgentTask } from './task.js';

/** The second argument of `invoke`. Its callbacks see the tools, retrievers and models inside a chain. */
interface LangChainConfig {
  signal: AbortSignal;
  callbacks: { handleLLMEnd(output: unknown): void }[];
}

/** An agent or graph, a runnable that takes a string, or a function that invokes any other. */
export type LangChainAgent =
  | { invoke: (input: never, config: never) => PromiseLike<unknown> }
  | ((config: LangChainConfig, task: AgentTask) => PromiseLike<unknown>);

/**
 * A bridge to LangChain.js and LangGraph. Without an agent it only reads results.
 *
 * @example langChainBridge((config, { prompt }) => chain.invoke({ question: prompt }, config))
 */
export function langChainBridge(agent?: LangChainAgent, options: BridgeOptions = {}): Bridge<unknown> {
  if (agent !== undefined && typeof agent !== 'function' && typeof agent?.invoke !== 'function') {
    throw new ConfigError('langChainBridge() needs an agent or runnable with invoke(), or a function that calls it.');
  }
  const tools = recordsOf(fieldsOf(fieldsOf(agent).options).tools);
  const direct = tools.filter(({ returnDirect }) => returnDirect).map(({ name }) => name);
  const read = (result: unknown): Reading => readLangChain(result, direct);
  return makeBridge(
    { what: 'langChainBridge()', launch: agent && ((task) => launch(agent, task)), read, readThrown },
    options,
  );
}

/** LangGraph knows a `Command` by this name, on anything but a plain object. */
class Resumption {
  readonly lg_name = 'Command';
  constructor(readonly resume: unknown) {}
}

function launch(agent: LangChainAgent, task: AgentTask): Launch<unknown> {
  const calls = ledger();
  const callIds = new Map<string, string>();
  const evidence: Evidence[] = [];
  const replies: { text: unknown; stop?: Stop }[] = [];
  let usage = NO_USAGE;
  const handler = {
    // Otherwise LangChain queues the callbacks, and the last ones arrive after the result.
    awaitHandlers: true,
    handleToolStart(tool: unknown, input: string, runId: string, ...rest: unknown[]): void {
      const [, , , runName, callId] = rest;
      callIds.set(runId, String(callId ?? runId));
      calls.open(callIds.get(runId), runName ?? fieldsOf(tool).name, input);
    },
    handleToolEnd(output: unknown, runId: string): void {
      const { content, status, artifact } = isMessage(output) ? output : { content: output, status: '', artifact: [] };
      calls.close(callIds.get(runId), content, status !== 'error');
      evidence.push(...documentsIn(artifact));
    },
    handleToolError(error: unknown, runId: string): void {
      // On an abort LangChain stops waiting for the tool, which may go on to do its work.
      if (!task.signal.aborted) calls.close(callIds.get(runId), messageOf(error), false);
    },
    handleRetrieverEnd: (documents: unknown): void => void evidence.push(...documentsIn(documents)),
    handleLLMEnd(output: unknown): void {
      const { generations } = fieldsOf(output);
      const [{ text, message, generationInfo } = {}] = recordsOf(Array.isArray(generations) ? generations[0] : []);
      usage = addUsage(usage, usageOf(fieldsOf(message)));
      replies.push({ text, stop: stopOf(fieldsOf(message), generationInfo) });
    },
  };
  const config = { signal: task.signal, callbacks: [handler] };
  async function invoke(resume?: unknown): Promise<unknown> {
    if (typeof agent === 'function') return agent(config, resume === undefined ? task : { ...task, resume });
    if (!('graph' in agent || 'lg_is_pregel' in agent)) return agent.invoke(task.prompt as never, config as never);
    const graph = fieldsOf(fieldsOf(agent).graph ?? agent);
    // A graph that can pause needs a thread. One of this run's own keeps runs apart.
    const needsThread = graph.checkpointer && fieldsOf(fieldsOf(graph.config).configurable).thread_id === undefined;
    const settings = needsThread ? { ...config, configurable: { thread_id: task.id } } : config;
    if (resume === undefined) return agent.invoke({ messages: task.messages } as never, settings as never);
    return (graph as typeof agent).invoke(new Resumption(resume) as never, settings as never);
  }
  return {
    finished: invoke(),
    resume: (state, answers) => invoke(resumeValue(state, answers)),
    seen(answer) {
      // An output parser hides how a reply ended. The reply that counts is the one that became the answer, else the last.
      const reply = replies.findLast(({ text }) => String(text).trim() === answer?.trim()) ?? replies.at(-1);
      return { calls: calls.calls(), evidence, usage, stop: reply?.stop };
    },
  };
}

function readThrown(thrown: unknown): Reading {
  const isLimit = /^GraphRecursionError$|CallLimit\w*Error$/.test(String(fieldsOf(thrown).name));
  return isLimit ? { stop: failed(messageOf(thrown).split('\n')[0] ?? '') } : {};
}
