import { type Context, type Evidence, type Execution, type ToolCall, toContext } from '../core/context.js';
import { canonicalJson } from '../core/fingerprint.js';
import { withoutAbsent } from '../core/record.js';
import type { Usage } from '../core/usage.js';
import { callKey, denialIn } from '../judges/actions/calls.js';
import { readGeneration } from '../loop/generator.js';
import { isBlank } from '../text/characters.js';
import { reportsError, UNANSWERED } from '../text/conversation/results.js';
import { type Call, mergeCalls } from './calls.js';
import { asText, failed, type Reading, type Stop } from './reading.js';

/** One run of an agent, as a context for any judge. If it stopped short, it has no `output` and no `workspace`. */
export interface AgentRun extends Context {
  /** Its `problem` may quote a provider or a program, so it is for operators. */
  readonly execution: Execution;
  readonly usage?: Usage;
}

interface Rules {
  readonly evidenceTools?: readonly string[];
  readonly toolFailed?: (call: ToolCall) => boolean;
  readonly mayBeSilent: boolean;
}

/** What the result said, completed by what was seen while the agent ran. */
export function combine(result: Reading, seen: Reading = {}): Reading {
  const tokens = (usage?: Usage): number => (usage ? usage.inputTokens + usage.outputTokens : -1);
  return {
    output: result.output,
    stop: result.stop ?? seen.stop,
    calls: (result.calls ?? seen.calls) && mergeCalls(result.calls ?? [], seen.calls ?? []),
    evidence: [...(seen.evidence ?? []), ...(result.evidence ?? [])],
    // Each may have missed model calls, and neither counts one twice.
    usage: tokens(seen.usage) > tokens(result.usage) ? seen.usage : result.usage,
  };
}

export function agentRun(request: Context, reading: Reading, startedAt: Date | undefined, rules: Rules): AgentRun {
  const { output, stop } = answerOf(reading, rules);
  const calls = reading.calls?.map((call) => toolCallOf(call, rules));
  const results = (calls ?? []).flatMap(({ name, result, ok }): Evidence[] => {
    const text = ok && rules.evidenceTools?.includes(name) ? asText(result) : undefined;
    return text ? [{ id: name, text }] : [];
  });
  const evidence = distinct([...(request.evidence ?? []), ...(reading.evidence ?? []), ...results]);
  const timing = startedAt && { startedAt: startedAt.toISOString(), durationMs: Date.now() - startedAt.getTime() };
  const run: AgentRun = {
    ...request,
    // With neither of these, no judge of text or of files can pass a run that stopped short.
    output,
    workspace: stop ? undefined : request.workspace,
    evidence: evidence.length > 0 ? evidence : request.evidence,
    toolCalls: calls ? joined(request.toolCalls ?? [], calls, reading.resumed ?? 0) : request.toolCalls,
    execution: { status: stop?.status ?? 'SUCCESS', ...timing, ...(stop && { problem: stop.problem }) },
    usage: reading.usage,
  };
  return toContext(run) as AgentRun;
}

/** A run that was resumed gives only the result of a call that its request still lists as waiting. */
function joined(earlier: readonly ToolCall[], calls: readonly ToolCall[], resumed: number): ToolCall[] {
  const all = [...earlier];
  for (const [index, call] of calls.entries()) {
    const isWaiting = (other: ToolCall): boolean =>
      other.result === UNANSWERED &&
      (call.arguments === undefined ? other.name === call.name : callKey(other) === callKey(call));
    // Any other call is a new one, even if it equals one whose fate is unknown.
    const at = index < resumed ? all.slice(0, earlier.length).findIndex(isWaiting) : -1;
    if (at < 0) all.push(call);
    else all[at] = { ...all[at], ...call, result: call.result };
  }
  return all;
}

function answerOf({ output = '', stop }: Reading, { mayBeSilent }: Rules): { output?: string; stop?: Stop } {
  if (stop) return { stop };
  const generation = readGeneration(output);
  if (generation.execution) return { stop: failed('The reply ended inside its reasoning, before any answer.') };
  // Some frameworks drop a model's refusal and leave an empty reply.
  if (!mayBeSilent && isBlank(generation.output)) return { stop: failed('The run ended without an answer.') };
  return { output: generation.output };
}

function toolCallOf({ name, arguments: args, result, ok }: Call, { toolFailed = reportsError }: Rules): ToolCall {
  const call = { name, arguments: args, result, ok };
  // An error's message does not survive JSON, as which judges and the next attempt see the result.
  const shown = result instanceof Error ? result.message : result;
  return withoutAbsent({ ...call, result: shown, ok: ok && !denialIn(result) && !testFails(toolFailed, call) });
}

// A test that throws must not cost the record of what the agent did.
function testFails(toolFailed: (call: ToolCall) => boolean, call: ToolCall): boolean {
  try {
    return Boolean(toolFailed(call));
  } catch {
    return true;
  }
}

function distinct(evidence: readonly Evidence[]): Evidence[] {
  return [...new Map(evidence.map((piece) => [canonicalJson(piece), piece])).values()];
}
