import { ConfigError, messageOf, UnreadableTextError, VeridictError } from '../../../core/errors.js';
import { type ChatRequest, type DecisionRequest, ModelError } from '../../model.js';
import type { EngineName } from '../hub/architecture.js';

/** All that decides what an engine process loads. */
export interface EngineSpec {
  readonly engine: EngineName;
  readonly path: string;
  readonly englishOnly?: boolean;
  readonly contextSize?: number;
  readonly threads?: number;
}

export type Call =
  | { readonly type: 'chat'; readonly request: ChatRequest; readonly streams?: boolean }
  | { readonly type: 'decide'; readonly request: DecisionRequest };

/** Each order but `cancel` ends in one `done` or `failed`, and none is sent until the last has ended. */
export type Order = Call | { readonly type: 'open'; readonly spec: EngineSpec } | { readonly type: 'cancel' };

export type Report =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'done'; readonly value?: unknown }
  | { readonly type: 'failed'; readonly error: SentError };

export interface SentError {
  readonly name: string;
  /** Absent unless the error was raised on purpose. */
  readonly code?: string;
  readonly message: string;
}

export function sendable(thrown: unknown): SentError {
  if (thrown instanceof VeridictError) return { name: thrown.name, code: thrown.code, message: thrown.message };
  return { name: 'Error', message: messageOf(thrown) };
}

/** The error as its own class again, if it was raised on purpose. */
export function revived({ name, code, message }: SentError): VeridictError | undefined {
  if (code === undefined) return undefined;
  if (name === 'UnreadableTextError') return new UnreadableTextError(message);
  if (name === 'ConfigError') return new ConfigError(message);
  return name === 'ModelError' ? new ModelError(code, message) : new VeridictError(code, message);
}
