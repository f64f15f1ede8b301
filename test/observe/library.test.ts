import { trace } from '@opentelemetry/api';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import {
  contains,
  defineJudge,
  grounded,
  type Judge,
  jury,
  modelJudge,
  named,
  nonEmpty,
  selfEvaluating,
} from '../../src/index.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';
import { tracing } from './tracing.js';

const MARKER = 'Xq7 marker';

afterEach(() => vi.unstubAllEnvs());

const revising = () =>
  selfEvaluating({
    generate: ({ attempt }) => (attempt === 1 ? 'No.' : 'Yes.'),
    mandatory: [jury({ members: [contains('Yes')] })],
  });

test.each([true, false])('a run holds its attempts and judgments (context manager: %s)', async (contextManager) => {
  const { paths, spans } = tracing({ contextManager });
  const { id } = await revising().run({ input: 'Well?' });
  const attempt = [
    'run > attempt > generate',
    'run > attempt > judge jury > judge contains',
    'run > attempt > judge jury',
    'run > attempt',
  ];
  expect(paths()).toEqual([...attempt, ...attempt, 'run']);
  expect(spans().every(({ attributes }) => attributes['veridict.run.id'] === id)).toBe(true);
  expect(spans()[3]?.attributes).toMatchObject({ 'veridict.attempt.number': 1, 'veridict.attempt.decision': 'RETRY' });
  expect(spans().at(-1)?.attributes).toMatchObject({ 'veridict.run.status': 'ACCEPTED', 'veridict.run.attempts': 2 });
});

test.each([true, false])('runs at once keep their own traces (context manager: %s)', async (contextManager) => {
  const { spans } = tracing({ contextManager });
  const assistant = revising();
  await Promise.all(['a', 'b', 'c'].map((id) => assistant.run({ input: 'Well?' }, { id })));
  const pairs = spans().map((span) => `${span.attributes['veridict.run.id']} ${span.spanContext().traceId}`);
  expect([...new Set(pairs)].map((pair) => pair[0]).sort()).toEqual(['a', 'b', 'c']);
});

test("the caller's trace goes on through the loop and into the caller's generator", async () => {
  const { paths } = tracing();
  const tracer = trace.getTracer('app');
  const generate = () => {
    tracer.startSpan('lookup').end();
    return 'Yes.';
  };
  await tracer.startActiveSpan('app', async (span) => {
    await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run({});
    await nonEmpty().evaluate({ output: 'Yes.' });
    span.end();
  });
  expect(paths()).toContain('app > run > attempt > generate > lookup');
  expect(paths()).toContain('app > judge non-empty');
});

test('a verdict is an evaluation event, for the judge and for each criterion', async () => {
  const { events } = tracing();
  const criteria = [{ id: 'polite', text: 'Is polite.' }, 'Is true.'];
  const judge = named(modelJudge(scriptedDecisionModel([[0.9, 0.2]]), { criteria }), 'quality');
  const { id } = await selfEvaluating({ generate: () => 'Hi.', mandatory: [judge], maxAttempts: 1 }).run({});
  const result = (name: string, label: string, value: number) => [
    'gen_ai.evaluation.result',
    {
      'gen_ai.evaluation.name': name,
      'gen_ai.evaluation.score.label': label,
      'gen_ai.evaluation.score.value': value,
      'gen_ai.response.id': id,
    },
  ];
  expect(events().map(({ name, attributes }) => [name, attributes])).toEqual([
    result('quality', 'fail', 0.2),
    result('quality/polite', 'pass', 0.9),
    result('quality/c2', 'fail', 0.2),
  ]);
});

test("a judge's error has a type and no score", async () => {
  const { events, spans } = tracing();
  await nonEmpty().evaluate({});
  expect(events().map(({ attributes }) => attributes)).toEqual([
    {
      'gen_ai.evaluation.name': 'non-empty',
      'gen_ai.evaluation.score.label': 'error',
      'error.type': 'missing_context',
    },
  ]);
  expect(spans()[0]?.status.code).toBe(2);
});

test('a judge that is a plain object gets a span in the loop, and so do the judges that it asks', async () => {
  const { paths } = tracing();
  const own: Judge = { name: 'own', evaluate: (context, options) => nonEmpty().evaluate(context, options) };
  await selfEvaluating({ generate: () => 'Hi.', mandatory: [own] }).run({});
  expect(paths()).toContain('run > attempt > judge own > judge non-empty');
});

async function quoteEverywhere() {
  const fail = (): never => {
    throw new Error(`Cannot take "${MARKER}".`);
  };
  const checks = [{ name: MARKER, criterionId: MARKER, status: 'ERROR', code: MARKER }] as const;
  const mandatory = [
    grounded(scriptedDecisionModel(() => 0.1)),
    modelJudge(scriptedModel(() => ({ results: 'NOT_SATISFIED', reasoning: MARKER }))),
    defineJudge('throws', fail),
    defineJudge('quotes', () => ({ status: 'ERROR', checks })),
  ];
  const request = { input: MARKER, evidence: [MARKER], criteria: [MARKER], metadata: { MARKER } };
  const generate = () => `The ${MARKER} costs nine dollars.`;
  const { history } = await selfEvaluating({ generate, mandatory, shortCircuit: false }).run(request);
  expect(history[0]?.judgments.map(({ status }) => status)).toEqual(['ERROR', 'ERROR', 'FAIL', 'FAIL']);
  await selfEvaluating({ generate: fail, mandatory }).run(request);
}

test("traces hold no customer's text, unless that is switched on", async () => {
  const { text, events } = tracing();
  await quoteEverywhere();
  expect(events().length).toBeGreaterThan(3);
  expect(text()).not.toContain(MARKER);
  vi.stubEnv('VERIDICT_TELEMETRY_TEXT', 'true');
  await quoteEverywhere();
  expect(text()).toContain(`"gen_ai.evaluation.explanation":"Cannot take \\"${MARKER}`);
});

test('a tracer that throws changes no result', async () => {
  const broken = () => {
    throw new Error('The tracer is broken.');
  };
  onTestFinished(() => trace.disable());
  for (const startSpan of [broken, () => new Proxy({}, { get: () => broken })]) {
    trace.disable();
    trace.setGlobalTracerProvider({ getTracer: () => ({ startSpan }) as never });
    expect(await revising().run({})).toMatchObject({ status: 'ACCEPTED', attempts: 2 });
  }
});
