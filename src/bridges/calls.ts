import type { ToolCall } from '../core/context.js';
import { parsedValue, UNANSWERED } from '../text/conversation/results.js';

export { reportsError } from '../text/conversation/results.js';

/** A tool call with the id that its framework gave it. */
export interface Call extends ToolCall {
  readonly id?: unknown;
}

/** Pairs calls with their results. A call counts as failed until its result arrives. */
export interface Ledger {
  open(id: unknown, name: unknown, args: unknown): void;
  close(id: unknown, result: unknown, ok: boolean): void;
  calls(): Call[];
}

export function ledger(): Ledger {
  const calls: Call[] = [];
  // Some servers give every call the same id, so an id leads to a queue.
  const waiting = new Map<unknown, number[]>();
  return {
    open(id, name, args) {
      waiting.set(id, [...(waiting.get(id) ?? []), calls.length]);
      calls.push({ id, name: String(name), arguments: parsedValue(args), result: UNANSWERED, ok: false });
    },
    close(id, result, ok) {
      const index = waiting.get(id)?.shift() ?? -1;
      const call = calls[index];
      if (call) calls[index] = { ...call, result: parsedValue(result), ok };
    },
    calls: () => [...calls],
  };
}

/** The calls that a result lists, after those that were only seen while the agent ran. */
export function mergeCalls(listed: readonly Call[], seen: readonly Call[]): Call[] {
  const merged = [...listed];
  const matched = new Set<number>();
  const onlySeen = seen.filter((call) => {
    const index = listed.findIndex(({ id, name }, at) => !matched.has(at) && id === call.id && name === call.name);
    if (index < 0) return true;
    matched.add(index);
    // When one call of a step throws, the results of the others never reach the framework's own list.
    if (listed[index]?.result === UNANSWERED) merged[index] = call;
    else if (listed[index]?.arguments === undefined)
      merged[index] = { ...(listed[index] as Call), arguments: call.arguments };
    return false;
  });
  return [...onlySeen, ...merged];
}
