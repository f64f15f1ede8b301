import type { Criterion } from './criterion.js';
import { ConfigError } from './errors.js';
import { frozenCopy, isRecord, withoutAbsent } from './record.js';

export type Evidence = string | { readonly id?: string; readonly text: string };

export interface Message {
  readonly role: string;
  readonly content: string;
}

export interface ToolCall {
  readonly name: string;
  readonly arguments?: unknown;
  readonly result?: unknown;
  readonly ok: boolean;
}

/** A tool call that has been proposed, and has not run. */
export interface Action {
  readonly name: string;
  readonly arguments?: unknown;
}

/** A call that a test case expects. The real call's arguments may have more fields. */
export interface ExpectedToolCall {
  readonly name: string;
  readonly arguments?: unknown;
}

const EXECUTION_STATUSES = ['SUCCESS', 'FAILED', 'TIMEOUT', 'CANCELLED', 'REFUSED', 'UNKNOWN'] as const;

/** How the run that made the output ended. */
export interface Execution {
  readonly status: (typeof EXECUTION_STATUSES)[number];
  readonly startedAt?: string;
  readonly durationMs?: number;
  /** Why the run stopped short. */
  readonly problem?: string;
}

/** All that a judge may look at. It is immutable, and every field is optional. */
export interface Context {
  /** The question, or the agent's goal. */
  readonly input?: string;
  /** The text under judgment. */
  readonly output?: string;
  /** What the output may rely on. */
  readonly evidence?: readonly Evidence[];
  readonly messages?: readonly Message[];
  readonly toolCalls?: readonly ToolCall[];
  /** The call that a guard is about to allow or deny. `toolCalls` then has the earlier ones. */
  readonly action?: Action;
  /** A test case's right answer. No generator is given it. */
  readonly expected?: string;
  /** The calls that a test case expects. No generator is given them. */
  readonly expectedToolCalls?: readonly ExpectedToolCall[];
  /** A test case's tags. */
  readonly tags?: readonly string[];
  readonly criteria?: readonly (string | Criterion)[];
  readonly workspace?: string;
  readonly execution?: Execution;
  readonly metadata?: Readonly<Record<string, unknown>>;
  /** Rules that this output has already failed. The loop sets it under `shortCircuit: false`. */
  readonly failedRules?: readonly string[];
  /** In a stream, more text may follow this output. A judge abstains if that could turn its pass into a failure. */
  readonly unfinished?: boolean;
}

type Test = (value: unknown) => boolean;
const isText: Test = (value) => typeof value === 'string';
const isTextual: Test = (value) => isText(value) || (isRecord(value) && isText(value.text));
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && [...value].every(test);

const SHAPES: Readonly<Record<keyof Context, readonly [Test, string]>> = {
  input: [isText, 'a string'],
  output: [isText, 'a string'],
  evidence: [listOf(isTextual), 'a list of strings or of { id?, text }'],
  messages: [
    listOf((item) => isRecord(item) && isText(item.role) && isText(item.content)),
    'a list of { role, content }, both strings',
  ],
  toolCalls: [
    listOf((item) => isRecord(item) && isText(item.name) && typeof item.ok === 'boolean'),
    'a list of { name, ok, arguments?, result? }, with ok true or false',
  ],
  action: [(value) => isRecord(value) && isText(value.name), '{ name, arguments? }'],
  expected: [isText, 'a string'],
  expectedToolCalls: [listOf((item) => isRecord(item) && isText(item.name)), 'a list of { name, arguments? }'],
  tags: [listOf(isText), 'a list of strings'],
  criteria: [listOf(isTextual), 'a list of strings or of { text, id? }'],
  workspace: [isText, "a folder's path"],
  execution: [
    (value) => isRecord(value) && EXECUTION_STATUSES.includes(value.status as Execution['status']),
    `{ status }, with one of ${EXECUTION_STATUSES.join(', ')}`,
  ],
  metadata: [isRecord, 'an object'],
  failedRules: [listOf(isText), 'a list of strings'],
  unfinished: [(value) => typeof value === 'boolean', 'true or false'],
};

export const CONTEXT_KEYS: readonly string[] = Object.keys(SHAPES);

const checked = new WeakSet<object>();

/**
 * A frozen copy of a caller's context, so that no judge can change what the next one sees. Throws `ConfigError`
 * naming a field of the wrong shape. A `null` field counts as absent.
 */
export function toContext(given: Context): Context {
  if (checked.has(given)) return given;
  if (!isRecord(given)) throw new ConfigError('The context must be an object, such as { input, output }.');
  const context: Record<string, unknown> = withoutAbsent(given);
  if (Array.isArray(context.evidence)) context.evidence = [...context.evidence].map(fromDocument);
  for (const field of CONTEXT_KEYS) {
    const value = context[field];
    if (value === undefined) continue;
    const [fits, expected] = SHAPES[field as keyof Context];
    if (!fits(value)) throw new ConfigError(`context.${field} must be ${expected}.`);
    context[field] = Array.isArray(value) ? Object.freeze(value.map(frozenCopy)) : frozenCopy(value);
  }
  checked.add(Object.freeze(context));
  return context;
}

/** A document of LangChain's, in JavaScript or as Python wrote it, as evidence. Anything else stays as it is. */
export function fromDocument(piece: unknown): unknown {
  if (!isRecord(piece) || piece.text !== undefined) return piece;
  const { pageContent, page_content, id, metadata } = isRecord(piece.kwargs) ? piece.kwargs : piece;
  const text = pageContent ?? page_content;
  if (!isText(text)) return piece;
  const name = id ?? (isRecord(metadata) ? metadata.source : undefined);
  return isText(name) ? { id: name, text } : { text };
}

/** The text of each piece of evidence. */
export function evidenceTexts(evidence: readonly Evidence[] = []): string[] {
  return evidence.map((piece) => (typeof piece === 'string' ? piece : piece.text));
}
