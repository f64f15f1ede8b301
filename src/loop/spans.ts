import { withoutAbsent } from '../core/record.js';
import { markFailed, type SpanPlan } from '../core/tracing.js';
import { addUsage } from '../core/usage.js';
import type { Ending } from './ending.js';
import type { Generation } from './generator.js';
import { endedInFault, type Outcome } from './outcome.js';
import type { Run } from './run.js';

export function runSpan<Value>(runId: string): SpanPlan<Outcome<Value>> {
  return {
    name: 'veridict.run',
    attributes: { 'veridict.run.id': runId },
    runId,
    record(span, outcome) {
      span.setAttributes({
        'veridict.run.status': outcome.status,
        'veridict.run.reason': outcome.reason,
        'veridict.run.attempts': outcome.attempts,
        'veridict.usage.input_tokens': outcome.usage.inputTokens,
        'veridict.usage.output_tokens': outcome.usage.outputTokens,
      });
      if (endedInFault(outcome)) markFailed(span, outcome.code, outcome.message);
    },
  };
}

export function attemptSpan({ state }: Run): SpanPlan<Ending | undefined> {
  const attempt = state.attempts + 1;
  return {
    name: 'veridict.attempt',
    attributes: { 'veridict.attempt.number': attempt },
    record(span, _result, runId) {
      const { evaluation } = state.history.find((entry) => entry.attempt === attempt) ?? {};
      span.setAttributes(
        withoutAbsent({
          'veridict.run.id': runId,
          'veridict.attempt.decision': evaluation?.decision,
          'veridict.attempt.score': evaluation?.score,
        }),
      );
    },
  };
}

export function generationSpan(model: string | undefined): SpanPlan<Generation> {
  return {
    name: 'veridict.generate',
    attributes: withoutAbsent({ 'gen_ai.request.model': model }),
    record(span, { usage, execution }, runId) {
      const { inputTokens, outputTokens } = addUsage(usage);
      span.setAttributes(
        withoutAbsent({
          'veridict.run.id': runId,
          'veridict.generation.status': execution?.status ?? 'SUCCESS',
          'veridict.usage.input_tokens': inputTokens,
          'veridict.usage.output_tokens': outputTokens,
        }),
      );
    },
  };
}
