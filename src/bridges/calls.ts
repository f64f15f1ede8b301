import type { ToolCall } from '../core/context.js';
import { isRecord } from '../core/record.js';
import { actionsOfTool, onlyReads } from '../judges/v1/actions/tools.js';

/** A tool call with the id that its framework gave it. */
export interface Call extends ToolCall {
  readonly id?: unknown;
}

const UNANSWERED = 'The run ended before this call gave a result, so it may or may not have taken effect.';

const FAILED_STATE = /^(?:error|fail(?:ed|ure)?|declined|denied|rejected|refused|unsuccessful|not[ _-]?found)$/i;
const FAILED_OPENING =
  /^\s*(?:sorry,? )?(?:(?:I|we) )?(?:unable to|could ?n[o']t|can ?not|can't)\b|^\s*(?:(?!(?:no|none|nothing|0) )[\w#'-]+ ){0,4}(?:failed|declined|denied|unsuccessful|not found)(?:$|[.,;!\n]|:(?! ?0)| [(-]| (?:to|with|for|by|because|due)\b)/i;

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
      calls.push({ id, name: String(name), arguments: parsed(args), result: UNANSWERED, ok: false });
    },
    close(id, result, ok) {
      const index = waiting.get(id)?.shift() ?? -1;
      const call = calls[index];
      if (call) calls[index] = { ...call, result: parsed(result), ok };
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
    return false;
  });
  return [...onlySeen, ...merged];
}

/** Whether a tool reported a failure in its result, in one of the usual ways, instead of throwing. */
export function reportsError({ name, result }: ToolCall): boolean {
  if (result instanceof Error || (isRecord(result) && flagsError(result))) return true;
  // From any other tool, such as `in_stock`, false is an answer.
  if (result === false || result === 'false' || result === 'False') return actionsOfTool(name).length > 0;
  // A look-up that finds a failed payment has itself succeeded.
  return tellsOfFailure(result) && !onlyReads(name);
}

function flagsError({ isError, is_error, ok, success, error }: Record<string, unknown>): boolean {
  return isError === true || is_error === true || ok === false || success === false || Boolean(error);
}

function tellsOfFailure(result: unknown): boolean {
  if (typeof result === 'string') return FAILED_OPENING.test(result.slice(0, 200));
  if (!isRecord(result)) return false;
  const { errors, status, statusCode, status_code, state, outcome } = result;
  if (Array.isArray(errors) && errors.length > 0) return true;
  return [status, statusCode, status_code, state, outcome].some((value) =>
    typeof value === 'number' ? value >= 400 && value < 600 : typeof value === 'string' && FAILED_STATE.test(value),
  );
}

// Frameworks turn objects into JSON text for the model, and judges want the objects.
function parsed(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}
