import { ConfigError } from '../core/errors.js';
import { addUsage, type Usage } from '../core/usage.js';
import { type Bridge, type BridgeOptions, type Launch, makeBridge } from './bridge.js';
import { ledger, mergeCalls } from './calls.js';
import {
  AWAITS_APPROVAL,
  citation,
  failed,
  fieldsOf,
  type Reading,
  recordsOf,
  STILL_CALLING,
  type Stop,
  stopOfFinish,
  unreadable,
} from './reading.js';
import type { AgentTask, Turn } from './task.js';

interface Step {
  readonly content: readonly unknown[];
  readonly finishReason: string;
  readonly usage: Partial<Usage>;
}

/** What `generateText`, `streamText` and an agent's `generate` or `stream` give. */
export interface AiSdkResult {
  readonly steps: readonly Step[] | PromiseLike<readonly Step[]>;
}

/** Options to spread into `generateText`. The callbacks keep the record of a run that never gives a result. */
export interface AiSdkCall {
  readonly messages: Turn[];
  readonly abortSignal: AbortSignal;
  readonly onStepFinish: (step: Step) => void;
  readonly experimental_onToolCallStart: (event: unknown) => void;
  readonly experimental_onToolCallFinish: (event: unknown) => void;
}

/** An `Agent`, or a function that calls `generateText` or `streamText`. */
export type AiSdkAgent =
  | { generate: (call: AiSdkCall) => PromiseLike<AiSdkResult> }
  | ((call: AiSdkCall, task: AgentTask) => AiSdkResult | PromiseLike<AiSdkResult>);

/**
 * A bridge to the Vercel AI SDK. Without an agent it only reads results.
 *
 * @example aiSdkBridge((call) => generateText({ model, tools, stopWhen: stepCountIs(8), ...call }))
 */
export function aiSdkBridge(agent?: AiSdkAgent, options: BridgeOptions = {}): Bridge<AiSdkResult> {
  if (agent !== undefined && typeof agent !== 'function' && typeof agent?.generate !== 'function') {
    throw new ConfigError('aiSdkBridge() needs an agent with generate(), or a function that calls generateText().');
  }
  return makeBridge(
    { what: 'aiSdkBridge()', launch: agent && ((task) => launch(agent, task)), read, readThrown },
    options,
  );
}

function launch(agent: AiSdkAgent, task: AgentTask): Launch<AiSdkResult> {
  const steps: Step[] = [];
  const executed = ledger();
  const call: AiSdkCall = {
    messages: task.messages,
    abortSignal: task.signal,
    onStepFinish: (step) => void steps.push(step),
    experimental_onToolCallStart(event) {
      const { toolCallId, toolName, input } = fieldsOf(fieldsOf(event).toolCall);
      executed.open(toolCallId, toolName, input);
    },
    experimental_onToolCallFinish(event) {
      const { toolCall, success, output, error } = fieldsOf(event);
      executed.close(fieldsOf(toolCall).toolCallId, success ? output : error, success === true);
    },
  };
  return {
    finished: (async () => (typeof agent === 'function' ? agent(call, task) : agent.generate(call)))(),
    seen() {
      const { calls, ...rest } = recordOf(steps);
      // Calls that no finished step lists belong to the step under way, and so come last.
      const merged = mergeCalls(calls, executed.calls());
      const unlisted = merged.splice(0, merged.length - calls.length);
      return { ...rest, calls: [...merged, ...unlisted] };
    },
  };
}

async function read(result: AiSdkResult): Promise<Reading> {
  const steps = await result?.steps;
  const last: Step | undefined = Array.isArray(steps) ? steps.at(-1) : undefined;
  if (!last) throw unreadable('what generateText(), streamText() or an agent returns');
  const texts = recordsOf(last.content).flatMap(({ type, text }) => (type === 'text' ? [text] : []));
  return { ...recordOf(steps), output: texts.join(''), stop: stopOf(last) };
}

// Structured output that was cut off or filtered is thrown as an error, which carries the reason.
function readThrown(thrown: unknown): Reading {
  const { finishReason } = fieldsOf(thrown);
  return { stop: stopOfFinish(finishReason) };
}

function recordOf(steps: readonly Step[]): Required<Pick<Reading, 'calls' | 'evidence' | 'usage'>> {
  const parts = steps.flatMap(({ content }) => recordsOf(content));
  const calls = ledger();
  for (const { type, toolCallId, toolName, input, output, error, preliminary } of parts) {
    if (type === 'tool-call') calls.open(toolCallId, toolName, input);
    if (type === 'tool-result' && !preliminary) calls.close(toolCallId, output, true);
    if (type === 'tool-error') calls.close(toolCallId, error, false);
  }
  return {
    calls: calls.calls(),
    evidence: parts.flatMap(({ type, title, url, filename }) =>
      type === 'source' ? citation(title, url ?? filename) : [],
    ),
    usage: addUsage(...steps.map(({ usage }) => usage)),
  };
}

function stopOf({ content, finishReason }: Step): Stop | undefined {
  const parts = recordsOf(content);
  if (parts.some(({ type }) => type === 'tool-approval-request')) return AWAITS_APPROVAL;
  if (finishReason === 'tool-calls') return STILL_CALLING;
  if (!finishReason) return failed('The last step does not say how it ended.');
  // Some providers say "stop" beside a tool call.
  const calling = parts.some(({ type, providerExecuted }) => type === 'tool-call' && !providerExecuted);
  return stopOfFinish(finishReason) ?? (calling ? STILL_CALLING : undefined);
}
