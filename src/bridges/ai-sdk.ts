import { ConfigError } from '../core/errors.js';
import { addUsage, type Usage } from '../core/usage.js';
import { readConversation } from '../text/conversation/read.js';
import { parsedValue } from '../text/conversation/results.js';
import { type Bridge, type BridgeOptions, type Launch, makeBridge } from './bridge.js';
import { type Call, ledger, mergeCalls } from './calls.js';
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
  /** Version 7's names for the same two. */
  readonly onToolExecutionStart?: (event: unknown) => void;
  readonly onToolExecutionEnd?: (event: unknown) => void;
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
  const onStart = (event: unknown): void => {
    const { toolCallId, toolName, input } = fieldsOf(fieldsOf(event).toolCall);
    executed.open(toolCallId, toolName, input);
  };
  const onEnd = (event: unknown): void => {
    const { toolCall, toolOutput, success } = fieldsOf(event);
    const { type, output, error } = fieldsOf(toolOutput ?? event);
    const ok = toolOutput ? type === 'tool-result' : success === true;
    executed.close(fieldsOf(toolCall).toolCallId, ok ? output : error, ok);
  };
  let call: AiSdkCall = {
    messages: task.messages,
    abortSignal: task.signal,
    onStepFinish: (step) => void steps.push(step),
    experimental_onToolCallStart: onStart,
    experimental_onToolCallFinish: onEnd,
    onToolExecutionStart: onStart,
    onToolExecutionEnd: onEnd,
  };
  const start = async (): Promise<AiSdkResult> =>
    typeof agent === 'function' ? agent(call, task) : agent.generate(call);
  return {
    finished: start(),
    async resume(result, answers) {
      const content = requestsIn((await result.steps).at(-1)).map(({ approvalId }, at) => {
        const answer = answers[at];
        return {
          type: 'tool-approval-response',
          approvalId,
          approved: answer === true,
          ...(answer !== true && { reason: answer }),
        };
      });
      const messages = [...call.messages, ...(await responseMessages(result)), { role: 'tool', content }] as Turn[];
      call = { ...call, messages };
      return start();
    },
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
  const { calls, ...record } = recordOf(steps);
  const resumed = approvedCalls(await responseMessages(result), steps[0]);
  const paused = requestsIn(last).map(({ toolCall }) => ({
    name: String(fieldsOf(toolCall).toolName),
    arguments: fieldsOf(toolCall).input,
  }));
  return {
    ...record,
    calls: [...resumed, ...calls],
    resumed: resumed.length,
    output: texts.join(''),
    stop: stopOf(last),
    ...(paused.length > 0 && { paused }),
  };
}

/** Version 7 has them all on the result, and version 6 on its last response. */
async function responseMessages(result: AiSdkResult): Promise<Record<string, unknown>[]> {
  const own = await fieldsOf(result).responseMessages;
  return recordsOf(own ?? fieldsOf(fieldsOf((await result.steps).at(-1)).response).messages);
}

/** A resumed run makes its approved calls before its first step, and only its messages tell of them. */
function approvedCalls([first]: readonly Record<string, unknown>[], step: Step | undefined): Call[] {
  if (first?.role !== 'tool') return [];
  const sent = sentCalls(step);
  const asked = recordsOf(first.content).flatMap(({ type, toolCallId, toolName }) => {
    const input = sent.findLast(({ id }) => id === toolCallId)?.arguments;
    return type === 'tool-result' ? [{ type: 'tool-call', toolCallId, toolName, input }] : [];
  });
  const { calls } = readConversation([{ role: 'assistant', content: asked }, first], { toolFailed: () => false });
  return calls.map(({ id, name, arguments: args, result, ok }) => ({ id, name, arguments: args, result, ok }));
}

/** The calls in what a step sent to the provider, where the SDK has kept that. Nothing else has their arguments. */
function sentCalls(step: Step | undefined): readonly Call[] {
  const { body, messages } = fieldsOf(fieldsOf(step).request);
  const sent = fieldsOf(parsedValue(body));
  try {
    return readConversation(messages ?? sent.messages ?? sent.input ?? sent.contents).calls;
  } catch {
    return [];
  }
}

/** The approvals that a step waits for. Version 7 also lists those that it has answered itself. */
function requestsIn(step: Step | undefined): Record<string, unknown>[] {
  return recordsOf(step?.content).filter(({ type, isAutomatic }) => type === 'tool-approval-request' && !isAutomatic);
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

function stopOf(step: Step): Stop | undefined {
  const { content, finishReason } = step;
  const parts = recordsOf(content);
  if (requestsIn(step).length > 0) return AWAITS_APPROVAL;
  if (finishReason === 'tool-calls') return STILL_CALLING;
  if (!finishReason) return failed('The last step does not say how it ended.');
  // Some providers say "stop" beside a tool call.
  const calling = parts.some(({ type, providerExecuted }) => type === 'tool-call' && !providerExecuted);
  return stopOfFinish(finishReason) ?? (calling ? STILL_CALLING : undefined);
}
