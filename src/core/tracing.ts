import { AsyncLocalStorage } from 'node:async_hooks';
import type { Context, ContextManager, Span, SpanOptions, TextMapPropagator, TracerProvider } from '@opentelemetry/api';
import { messageOf, VeridictError } from './errors.js';

/** What an application has registered with OpenTelemetry's API. */
export interface Telemetry {
  readonly trace: TracerProvider;
  readonly context?: ContextManager;
  readonly propagation?: TextMapPropagator;
}

// All copies of version 1 of the API meet under these symbols. Reading them loads nothing, and also serves an
// application whose copy is older than ours, which our copy would decline to work with.
const REGISTRY = Symbol.for('opentelemetry.js.api.1');
const SPAN = Symbol.for('OpenTelemetry Context Key SPAN');
const RUN_ID = Symbol('veridict.run.id');
const STATUS_ERROR = 2;

/** Absent unless a tracer provider is registered. */
export function telemetry(): Telemetry | undefined {
  const registered = (globalThis as Record<symbol, Partial<Telemetry> | undefined>)[REGISTRY];
  return registered?.trace && (registered as Telemetry);
}

/** Whether logs and traces may hold reasoning and error messages, which quote customers' text. */
export function textAllowed(env: NodeJS.ProcessEnv = process.env): boolean {
  return /^(?:1|true)$/i.test(env.VERIDICT_TELEMETRY_TEXT ?? '');
}

/** An error's code as a label. A judge of the user's own could have put any text there. */
export function errorType(code: string | undefined): string {
  return code !== undefined && /^[a-z][a-z_]{0,39}$/.test(code) ? code : '_OTHER';
}

export function markFailed(span: Span, code: string | undefined, message?: string): void {
  span.setAttribute('error.type', errorType(code));
  // Work that was called off did not go wrong.
  if (code !== 'cancelled') span.setStatus({ code: STATUS_ERROR, message: textAllowed() ? message : undefined });
}

export interface SpanPlan<T> extends SpanOptions {
  readonly name: string;
  /** In place of the active context. */
  readonly parent?: Context;
  /** The run that this span begins. */
  readonly runId?: string;
  record(span: Span, result: T, runId: string | undefined): void;
}

// For an application that has no context manager. It costs nothing until it is first used.
const ownContext = new AsyncLocalStorage<Context>();

/** Runs `work` in a span, if a tracer provider is registered. A fault in tracing changes nothing about the work. */
export function inSpan<T>(plan: () => SpanPlan<T>, work: () => Promise<T>): Promise<T> {
  const registered = telemetry();
  return registered ? traced(registered, plan(), work) : work();
}

async function traced<T>(registered: Telemetry, plan: SpanPlan<T>, work: () => Promise<T>): Promise<T> {
  const { name, kind, attributes } = plan;
  const parent = plan.parent ?? activeContext();
  const span = quietly(() => registered.trace.getTracer('veridict').startSpan(name, { kind, attributes }, parent));
  if (!span) return work();
  const runId = plan.runId ?? (parent.getValue(RUN_ID) as string | undefined);
  const inner = parent.setValue(SPAN, span).setValue(RUN_ID, runId);
  try {
    const result = await (registered.context ? registered.context.with(inner, work) : ownContext.run(inner, work));
    quietly(() => span.isRecording() && plan.record(span, result, runId));
    return result;
  } catch (thrown) {
    quietly(() => markFailed(span, thrown instanceof VeridictError ? thrown.code : 'exception', messageOf(thrown)));
    throw thrown;
  } finally {
    quietly(() => span.end());
  }
}

export function activeContext(): Context {
  return telemetry()?.context?.active() ?? ownContext.getStore() ?? contextOf(new Map());
}

export function activeSpan(): Span | undefined {
  return telemetry() && (activeContext().getValue(SPAN) as Span | undefined);
}

function contextOf(values: ReadonlyMap<symbol, unknown>): Context {
  const setValue = (key: symbol, value?: unknown): Context => contextOf(new Map(values).set(key, value));
  return { getValue: (key) => values.get(key), setValue, deleteValue: (key) => setValue(key) };
}

function quietly<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
