import type { Action, Evidence } from '../core/context.js';
import { messageOf } from '../core/errors.js';
import { addUsage, type Usage } from '../core/usage.js';
import { type Ledger, ledger } from './calls.js';
import {
  AWAITS_APPROVAL,
  asText,
  citation,
  failed,
  fieldsOf,
  type Reading,
  recordsOf,
  refused,
  type Stop,
  stopOfFinish,
  unreadable,
} from './reading.js';

type Fields = Record<string, unknown>;

// The SDK hands a tool's failure to the model as an ordinary result, which only its wording gives away.
const TOOL_FAILURE =
  /^(?:An error occurred while (?:running the tool|parsing tool arguments)\.|Tool execution (?:failed|was not approved)\.|Tool '.*' (?:not found\.|timed out after)|aborted$)/;

// Later versions throw for a reply that was cut off, with nothing but these words to tell it from a fault.
const CUT_OFF = /"response\.incomplete"|finish_reason='length'/;

/** Whether a function tool's result is the SDK's own report of a failure. */
export function isToolFailure(output: unknown): boolean {
  return typeof output === 'string' && TOOL_FAILURE.test(output);
}

/** Reads a `RunResult`, or a `StreamedRunResult` once it has ended. */
export async function readAgentsResult(given: unknown): Promise<Reading> {
  const result = fieldsOf(given);
  if (!Array.isArray(result.newItems)) throw unreadable('what run() returns');
  const thrown = await Promise.resolve(result.completed).then(
    () => undefined,
    (error: unknown) => failedBy(error) ?? failed(messageOf(error)),
  );
  const stop = thrown ?? stopOf(result);
  return {
    ...recordOf(result.newItems),
    usage: usageOf(fieldsOf(result.state)),
    stop,
    ...(stop === AWAITS_APPROVAL && { paused: recordsOf(result.interruptions).map(pausedCall) }),
    output: stop ? undefined : asText(result.finalOutput),
  };
}

function pausedCall({ rawItem }: Fields): Action {
  const { name, type, arguments: args, action, operation, providerData } = fieldsOf(rawItem);
  const hosted = fieldsOf(providerData);
  return { name: String(hosted.name ?? name ?? type), arguments: args ?? hosted.arguments ?? action ?? operation };
}

/** The SDK's own errors carry the state of the run. */
export function readAgentsError(thrown: unknown): Reading {
  const { state } = fieldsOf(thrown);
  if (state === undefined) return { stop: failedBy(thrown) };
  const { _generatedItems: items, _modelResponses: responses } = fieldsOf(state);
  return { ...recordOf(items), usage: usageOf(fieldsOf(state)), stop: failedBy(thrown) ?? lastReplyStop(responses) };
}

/** The tokens of a run's state or context. */
export function usageOf({ usage }: Fields): Usage {
  return addUsage(fieldsOf(usage));
}

function failedBy(thrown: unknown): Stop | undefined {
  const names = [thrown, fieldsOf(thrown).error].map((error) => (error instanceof Error ? error.constructor.name : ''));
  if (names.some((name) => /TripwireTriggered$|^ModelRefusalError$/.test(name))) return refused(messageOf(thrown));
  if (names[0] === 'ModelBehaviorError' && CUT_OFF.test(messageOf(thrown))) {
    return failed('The answer was cut off, at the token limit or by a content filter.');
  }
  return names[0] === 'MaxTurnsExceededError' ? failed(messageOf(thrown)) : undefined;
}

function stopOf({ interruptions, cancelled, state, rawResponses }: Fields): Stop | undefined {
  if (cancelled === true) return { status: 'CANCELLED', problem: 'The stream was cancelled.' };
  if (recordsOf(interruptions).length > 0) return AWAITS_APPROVAL;
  if (fieldsOf(state)._finalOutputSource === 'error_handler') {
    return failed('The run failed, and an error handler wrote its answer.');
  }
  return lastReplyStop(rawResponses);
}

// The SDK takes a reply that was cut off for a whole one. Only the provider's own response tells.
function lastReplyStop(responses: unknown): Stop | undefined {
  const { choices, status, incomplete_details } = fieldsOf(recordsOf(responses).at(-1)?.providerData);
  if (status === 'incomplete' || status === 'failed')
    return stopOfFinish(fieldsOf(incomplete_details).reason ?? status);
  return stopOfFinish(recordsOf(choices)[0]?.finish_reason);
}

function recordOf(items: unknown): Reading {
  const calls = ledger();
  const evidence: Evidence[] = [];
  for (const item of recordsOf(items)) {
    const raw = fieldsOf(item.rawItem);
    if (item.type === 'message_output_item') evidence.push(...citationsIn(raw));
    else if (item.type === 'tool_call_output_item') calls.close(raw.callId, item.output, succeeded(item, raw));
    else if (item.type === 'tool_call_item' && raw.type === 'hosted_tool_call') evidence.push(...hosted(raw, calls));
    else if (item.type === 'tool_call_item') openCall(calls, raw);
  }
  return { calls: calls.calls(), evidence };
}

/** Notes a call to a function, or to the shell, patch or computer tool. */
export function openCall(calls: Ledger, { callId, name, type, arguments: args, action, operation }: Fields): void {
  calls.open(callId, name ?? type, args ?? action ?? operation);
}

function succeeded(item: Fields, raw: Fields): boolean {
  if (raw.status === 'incomplete' || raw.status === 'failed' || isToolFailure(item.output)) return false;
  if (raw.type === 'shell_call_output')
    return recordsOf(raw.output).every(({ outcome }) => fieldsOf(outcome).exitCode === 0);
  // A call that a guardrail or a person turned down has a result too, in words of the user's choosing.
  return raw.type !== 'function_call_result' || !('executionStatus' in item) || item.executionStatus === 'executed';
}

/** Notes a call that the provider ran, and gives the passages that it found. */
function hosted({ id, name, status, output, providerData }: Fields, calls: Ledger): Evidence[] {
  if (name === 'mcp_list_tools' || name === 'mcp_approval_request') return [];
  const data = fieldsOf(providerData);
  calls.open(id, data.name ?? name, data.arguments ?? data.action ?? data.queries);
  calls.close(id, data.error ?? output ?? data.results, status === 'completed' && !data.error);
  return recordsOf(data.results).flatMap(({ text, filename, file_id }) =>
    typeof text === 'string' ? [{ id: String(filename ?? file_id), text }] : [],
  );
}

function citationsIn({ content }: Fields): Evidence[] {
  return recordsOf(content)
    .flatMap(({ providerData }) => recordsOf(fieldsOf(providerData).annotations))
    .map((note) => ({ ...note, ...fieldsOf(note.url_citation) }))
    .flatMap(({ title, url }) => citation(title, url));
}
