import { defaultTextMapGetter, SpanKind, type Context as TraceContext, trace } from '@opentelemetry/api';
import type { Context, MiddlewareHandler } from 'hono';
import { matchedRoutes } from 'hono/route';
import { activeContext, activeSpan, inSpan, markFailed, type SpanPlan, telemetry } from '../../core/tracing.js';
import { sentOf } from '../send.js';
import type { Monitor } from './monitor.js';

const METHODS = new Set(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']);
const PROBES = new Set(['/healthz', '/metrics']);
const TRACEPARENT = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})$/;
/** What proxies log for a client that hung up. */
const HUNG_UP = 499;

/** Middleware that logs, counts and traces each request. It goes before all others, so that it sees their refusals. */
export function observeRequests({ log, metrics }: Monitor): MiddlewareHandler {
  return async (context, next) => {
    const method = METHODS.has(context.req.method) ? context.req.method : '_OTHER';
    // The pattern, since a path and its query are the caller's text.
    const route = matchedRoutes(context).find((matched) => matched.method !== 'ALL')?.path ?? 'unmatched';
    const started = performance.now();

    async function answer(): Promise<number> {
      let status = 500;
      let runId: string | undefined;
      metrics.requestsInFlight.inc();
      try {
        await next();
        ({ status, runId } = sentOf(context));
        if (context.req.raw.signal.aborted) status = HUNG_UP;
        return status;
      } finally {
        const ms = performance.now() - started;
        metrics.requestsInFlight.dec();
        metrics.answered({ method, route, status }, ms / 1000);
        const level = status >= 500 ? 'warn' : PROBES.has(route) ? 'debug' : 'info';
        log[level]({ method, route, status, durationMs: Math.round(ms), runId }, 'request');
      }
    }
    if (PROBES.has(route) || hasSpan()) await answer();
    else await inSpan(() => requestSpan(context, method, route), answer);
  };
}

/** OpenTelemetry's HTTP instrumentation gives a request its span. One that is not sampled has no kind. */
function hasSpan(): boolean {
  const span = activeSpan() as { kind?: SpanKind } | undefined;
  return span !== undefined && (span.kind ?? SpanKind.SERVER) === SpanKind.SERVER;
}

function requestSpan(context: Context, method: string, route: string): SpanPlan<number> {
  return {
    name: `${method} ${route}`,
    kind: SpanKind.SERVER,
    attributes: { 'http.request.method': method, 'http.route': route },
    parent: callersTrace(context.req.header()),
    record(span, status) {
      span.setAttribute('http.response.status_code', status);
      if (status >= 500) markFailed(span, 'server_error');
    },
  };
}

function callersTrace(headers: Record<string, string>): TraceContext {
  // Any span that is active here is the one in which the server was started.
  const root = trace.deleteSpan(activeContext());
  const propagator = telemetry()?.propagation;
  if (propagator) return propagator.extract(root, headers, defaultTextMapGetter);
  const [, traceId, spanId, flags = ''] = TRACEPARENT.exec(headers.traceparent ?? '') ?? [];
  if (!traceId || !spanId) return root;
  const traceFlags = Number.parseInt(flags, 16);
  return trace.setSpanContext(root, { traceId, spanId, traceFlags, isRemote: true });
}
