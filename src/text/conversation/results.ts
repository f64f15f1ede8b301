import type { ToolCall } from '../../core/context.js';
import { isRecord } from '../../core/record.js';
import { readPython } from '../python.js';

/** The result of a call that has none. */
export const UNANSWERED = 'The run ended before this call gave a result, so it may or may not have taken effect.';

const HTTP_REASONS =
  'bad request|unauthori[sz]ed|payment required|forbidden|not found|method not allowed|not acceptable|proxy authentication required|request time-?out|conflict|gone|length required|precondition \\w+|(?:payload|content|request entity) too large|uri too long|unsupported media type|unprocessable \\w+|locked|failed dependency|too early|too many requests|unavailable for legal reasons|internal server error|not implemented|bad gateway|service (?:temporarily )?unavailable|gateway time-?out|insufficient storage|(?:client|server) error';

/** How runtimes, HTTP clients and frameworks print a fault. Each is matched at the start of a result. */
const FAULTS: readonly RegExp[] = [
  // An exception's class: "TypeError: …", "ValueError('…')", "java.io.IOException".
  /^(?:uncaught |unhandled )?(?:[\w$]+(?:\.|::|\\))*\w*(?:error|exception)(?: ?\[\w+\])?\s*(?:[:!(]|$)/i,
  // A qualified class of any name: "httpx.ReadTimeout: …", "Net::OpenTimeout".
  /^(?:[a-z_]\w*\.)+[A-Z][a-z]\w*(?::\s|\(['"]|$)|^(?:[A-Z]\w*::)+[A-Z]\w*(?::\s| \(|$)|^[\w.]+\.(?:exceptions?|errors?)\.\w/,
  /^(?:an? (?:\w+ )?(?:error|exception) (?:has )?occurred|error\s|exception in |traceback \(|rpc error:)/i,
  /^(?:failed|failure|fatal|panic|(?:socket\.)?timeout)\s*[:!]|^[[<](?:\w+_)*error[\]>]|^curl: \(\d+\)|^dial tcp /i,
  // The system's codes: "connect ECONNREFUSED", "[Errno 111]".
  /^(?:(?:connect|read|write|getaddrinfo) E[A-Z_]{3,}\b|E(?:CONN[A-Z]+|TIMEDOUT|NOENT|NOTFOUND|ACCES|PERM|PIPE)\b|\[(?:Errno|WinError) -?\d+\])/,
  // A status line, with or without its protocol, and the error page of a gateway.
  /^(?:HTTP(?:\/[\d.]+)?(?: error| status)?|status(?:[ _]?code)?|<Response)[ :=[]+[45]\d\d\b/i,
  new RegExp(`^(?:<[^]*<(?:title|h1)>\\s*)?[45]\\d\\d[ :(-]+(?:${HTTP_REASONS})\\b`, 'i'),
  /^(?:(?:client|server) error '[45]\d\d|request failed with status|(?:internal server error|bad gateway|service unavailable|gateway time-?out|too many requests)\W*$)/i,
  /^(?:(?:the )?(?:request|connection|operation|read|tool(?: call)?) )?timed out\b|^(?:connection (?:refused|reset)|socket hang up|context deadline exceeded)\b/i,
];

const FAILED_STATE = /^(?:error|fail(?:ed|ure)?|declined|denied|rejected|refused|unsuccessful|not[ _-]?found)$/i;
const FAILED_OPENING =
  /^(?:sorry,? )?(?:(?:I|we) )?(?:unable to|could ?n[o']t|can ?not|can't)\b|^(?:(?!(?:no|none|nothing|0) )[\w#'-]+ ){0,4}(?:failed|declined|denied|unsuccessful|not found)(?:$|[.,;!\n]|:(?! ?0)| [(-]| (?:to|with|for|by|because|due)\b)/i;

// Programmers' conventions for naming a function that changes nothing.
const GETTER =
  /^(?:get|lookup|look|search|list|find|fetch|read|check|query|retrieve|view|show|describe|calculate|compute|estimate|quote|preview|simulate|validate|verify|track|can|is|has)$/;
const GETTER_ENDING =
  /^(?:status|details?|info|information|history|policy|policies|eligibility|eligible|options|lookup|search|list|get|check|quote|estimate|preview|calculator|availability|available|exists|valid|faq|rules)$/;
const SETTER = /^(?:set|update|change|modify|edit|patch|put|post|add|create|insert|remove|delete|send|issue|mark)$/;

/**
 * Whether a result shows by its form that the call failed, where no protocol has flagged it. `readOnly` says whether
 * the tool only looks things up. By default its name tells.
 */
export function reportsError({ name, result }: Pick<ToolCall, 'name' | 'result'>, readOnly?: boolean): boolean {
  const opening = typeof result === 'string' ? result.trimStart().slice(0, 400).replace(/^"/, '').trimEnd() : '';
  if (result instanceof Error || FAULTS.some((fault) => fault.test(opening))) return true;
  // A Python tool's dictionary arrives as it was printed.
  const record = opening.startsWith('{') ? readPython(result as string)?.value : result;
  if (isRecord(record) && flagsError(record)) return true;
  // A look-up that finds a failed payment, or answers "false", has itself succeeded.
  if (readOnly ?? isGetter(name)) return false;
  if (isRecord(record)) return hasFailedState(record);
  return result === false || /^false$/i.test(opening) || FAILED_OPENING.test(opening);
}

function flagsError({ isError, is_error, ok, success, error }: Record<string, unknown>): boolean {
  return isError === true || is_error === true || ok === false || success === false || Boolean(error);
}

function hasFailedState({ errors, status, statusCode, status_code, state, outcome }: Record<string, unknown>): boolean {
  if (Array.isArray(errors) && errors.length > 0) return true;
  return [status, statusCode, status_code, state, outcome].some(
    (value) => (typeof value === 'number' || typeof value === 'string') && isFailedState(String(value)),
  );
}

function isFailedState(state: string): boolean {
  return /^[45]\d\d\b/.test(state) || FAILED_STATE.test(state);
}

/** Whether a tool's name says that it only looks something up. */
export function isGetter(name: string): boolean {
  const spaced = name
    .slice(-200)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase();
  return spaced.split(/[^a-z](?:and|then|or)[^a-z]/).every((part) => {
    const words: string[] = part.match(/[a-z]+/g) ?? [];
    const verb = words.find((word) => GETTER.test(word) || SETTER.test(word));
    return verb === undefined ? words[0] === 'in' || GETTER_ENDING.test(words.at(-1) ?? '') : GETTER.test(verb);
  });
}

/** Frameworks turn arguments and results into text for the model, and judges want the objects. */
export function parsedValue(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}
