import { type DestinationStream, type Logger, pino, stdTimeFunctions } from 'pino';
import { messageOf, VeridictError } from '../../core/errors.js';
import { requireChoice } from '../../core/options.js';
import { withoutAbsent } from '../../core/record.js';
import { activeSpan, errorType } from '../../core/tracing.js';
import { StoreError } from '../../store/errors.js';

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

/** Writes one JSON object a line. A line that is written inside a span names its trace. */
export function createLog(env: NodeJS.ProcessEnv, destination: DestinationStream): Logger {
  const level = env.VERIDICT_LOG_LEVEL?.trim().toLowerCase() || 'info';
  requireChoice('VERIDICT_LOG_LEVEL', level, LEVELS);
  const mixin = (): object => {
    const { traceId, spanId } = activeSpan()?.spanContext() ?? {};
    return { trace_id: traceId, span_id: spanId };
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, mixin, formatters, timestamp: stdTimeFunctions.isoTime }, destination);
}

/** An error for the log. Its message could quote a request, and is left out unless it is known not to. */
export function errorFields(thrown: unknown, withText: boolean): object {
  return withoutAbsent({
    type: thrown instanceof Error ? thrown.constructor.name : typeof thrown,
    code: thrown instanceof VeridictError ? errorType(thrown.code) : undefined,
    message: withText || thrown instanceof StoreError ? messageOf(thrown) : undefined,
    frames: thrown instanceof Error && !(thrown instanceof StoreError) ? framesOf(thrown) : undefined,
  });
}

// A stack opens with the message, whose own lines could look like frames.
function framesOf({ stack = '', message }: Error): string[] | undefined {
  const start = stack.indexOf(message);
  if (start < 0) return undefined;
  const lines = stack.slice(start + message.length).split('\n');
  return lines.filter((line) => /^\s+at /.test(line)).map((line) => line.trim());
}
