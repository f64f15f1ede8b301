import { context, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { onTestFinished } from 'vitest';

/** Registers a tracer provider until the current test ends. */
export function tracing({ contextManager = true } = {}) {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  if (contextManager) context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  onTestFinished(() => {
    trace.disable();
    context.disable();
  });
  const spans = () => exporter.getFinishedSpans();
  function pathOf(id: string | undefined): string[] {
    const span = spans().find((candidate) => candidate.spanContext().spanId === id);
    return span ? [...pathOf(span.parentSpanContext?.spanId), span.name.replace('veridict.', '')] : [];
  }
  return {
    spans,
    /** Each span with its ancestors, in the order in which they ended. */
    paths: () => spans().map((span) => pathOf(span.spanContext().spanId).join(' > ')),
    events: () => spans().flatMap(({ events }) => events),
    /** All that an exporter would send. */
    text: () =>
      JSON.stringify(spans().map(({ name, attributes, events, status }) => [name, attributes, events, status])),
  };
}
