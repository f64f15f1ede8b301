import type { Attributes, Span } from '@opentelemetry/api';
import { type Judgment, unitScore, usageOf } from './judgment.js';
import { withoutAbsent } from './record.js';
import { errorType, markFailed, type SpanPlan, textAllowed } from './tracing.js';

const PLAIN_ID = /^[\w.-]{1,64}$/;

export function judgmentSpan(name: string, cost: string): SpanPlan<Judgment> {
  const attributes = { 'veridict.judge.name': name, 'veridict.judge.cost': cost };
  return { name: `veridict.judge ${name}`, attributes, record };
}

function record(span: Span, judgment: Judgment, runId: string | undefined): void {
  const { name, status, model, checks } = judgment;
  const { inputTokens, outputTokens } = usageOf([judgment]);
  span.setAttributes(
    withoutAbsent({
      'veridict.run.id': runId,
      'veridict.judge.status': status,
      'gen_ai.response.model': model,
      // Not under gen_ai.usage: a jury's tokens are its members' too, and a backend would add both up.
      'veridict.usage.input_tokens': inputTokens,
      'veridict.usage.output_tokens': outputTokens,
    }),
  );
  const report = (subject: string, verdict: Judgment): Span =>
    span.addEvent('gen_ai.evaluation.result', evaluationResult(subject, verdict, runId));
  report(name, judgment);
  // A check's name can quote the answer, so a criterion goes by its id, and the checks of sentences are left out.
  for (const check of checks) {
    if (!check.span && PLAIN_ID.test(check.criterionId ?? '')) report(`${name}/${check.criterionId}`, check);
  }
  if (status === 'ERROR') markFailed(span, judgment.code, judgment.reasoning);
}

function evaluationResult(name: string, judgment: Judgment, runId: string | undefined): Attributes {
  const { status, code, reasoning } = judgment;
  return withoutAbsent({
    'gen_ai.evaluation.name': name,
    'gen_ai.evaluation.score.label': status.toLowerCase(),
    'gen_ai.evaluation.score.value': status === 'PASS' || status === 'FAIL' ? unitScore(judgment) : undefined,
    'gen_ai.evaluation.explanation': textAllowed() ? reasoning : undefined,
    'gen_ai.response.id': runId,
    'error.type': status === 'ERROR' ? errorType(code) : undefined,
  });
}
