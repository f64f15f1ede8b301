import { trace } from '@opentelemetry/api';
import { expect, test } from 'vitest';
import { createMonitor } from '../../src/server/observe/monitor.js';
import { BAD, BAD_DRAFT, GOOD_DRAFT, proxied, QUESTION, type Setup } from '../proxy/proxied.js';
import { eventually } from '../server/running.js';
import { tracing } from './tracing.js';

const linesOf = (logged: string[], msg: string) =>
  logged.map((line) => JSON.parse(line)).filter((line) => line.msg === msg);

test("a run is one JSON line, and its request's line has the same id", async () => {
  const { ask, logged } = await proxied({ drafts: [BAD_DRAFT, GOOD_DRAFT] });
  const { id: runId } = (await ask()).data;
  expect(linesOf(logged, 'run')).toMatchObject([
    {
      ...{ level: 'info', runId, policy: 'default', kind: 'proxy', status: 'ACCEPTED', attempts: 2, inputTokens: 40 },
      objections: [{ attempt: 1, status: 'FAIL' }],
    },
  ]);
  expect(linesOf(logged, 'request')).toMatchObject([{ runId, route: '/v1/chat/completions', status: 200 }]);
});

test('metrics count runs, attempts, verdicts, tokens, tool calls and requests', async () => {
  const drafts = [{ toolCalls: [{ name: 'find', arguments: {} }] }, BAD_DRAFT, GOOD_DRAFT, BAD_DRAFT];
  const policy = { mandatory: [{ type: 'not-contains', text: BAD }] };
  const { ask, refused, get } = await proxied({ drafts, policy });
  await ask({ tools: [{ type: 'function', function: { name: 'find' } }] });
  await ask();
  await refused();
  const response = await get('/metrics');
  expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0.0.4/);
  const lines = (await response.text()).split('\n');
  for (const line of [
    'runs_total{policy="default",kind="proxy",status="ACCEPTED",reason="accepted"} 1',
    'runs_total{policy="default",kind="proxy",status="FAILED",reason="no_progress"} 1',
    'run_attempts_sum{policy="default"} 5',
    'run_duration_seconds_count{policy="default"} 3',
    'verdicts_total{policy="default",judge="not-contains",status="FAIL"} 2',
    'verdicts_total{policy="default",judge="not-contains",status="PASS"} 1',
    'tokens_total{policy="default",type="input"} 50',
    'tool_turns_total{policy="default"} 1',
    'runs_in_flight{policy="default"} 0',
    'http_requests_total{method="POST",route="/v1/chat/completions",status="200"} 2',
    'http_requests_total{method="POST",route="/v1/chat/completions",status="400"} 1',
  ]) {
    expect(lines).toContain(`veridict_${line}`);
  }
  expect(lines.some((line) => line.startsWith('process_resident_memory_bytes '))).toBe(true);
});

test('the gauges show runs at work and in line, and fall when callers hang up', async () => {
  const { client, get } = await proxied({ drafts: [{ stall: 'headers' }], policy: { service: { concurrency: 1 } } });
  const caller = new AbortController();
  const asking = [1, 2, 3].map(() => client.chat.completions.create(QUESTION, { signal: caller.signal }));
  const settled = Promise.allSettled(asking);
  const shows = (pattern: RegExp) =>
    eventually(async () => expect(await (await get('/metrics')).text()).toMatch(pattern));
  await shows(/runs_in_flight\{policy="default"\} 1\n.*runs_waiting\{policy="default"\} 2\n/s);
  caller.abort();
  await settled;
  await shows(/status="499"\} 3\n.*requests_in_flight 1\n.*runs_in_flight\{policy="default"\} 0\n/s);
});

test('where there are keys, the metrics need one', async () => {
  const key = 'scraper-key-0123456789abcdef';
  const { get } = await proxied({ env: { VERIDICT_API_KEYS: `prometheus:${key}` } });
  expect((await get('/metrics')).status).toBe(401);
  expect(await (await get('/metrics', { authorization: `Bearer ${key}` })).text()).toContain('status="401"} 1');
});

test.each([true, false])(
  "a request and its log continue the caller's trace (context manager: %s)",
  async (contextManager) => {
    const { spans, paths } = tracing({ contextManager });
    const { post, logged } = await proxied();
    const [traceId, spanId] = ['1f'.repeat(16), '2e'.repeat(8)];
    await post('/v1/chat/completions', QUESTION, { traceparent: `00-${traceId}-${spanId}-01` });
    expect(paths()).toContain('POST /v1/chat/completions > run > attempt > generate');
    expect(new Set(spans().map((span) => span.spanContext().traceId))).toEqual(new Set([traceId]));
    expect(spans().at(-1)?.parentSpanContext?.spanId).toBe(spanId);
    expect(linesOf(logged, 'run')).toMatchObject([{ trace_id: traceId }]);
  },
);

test('a request is not part of the trace that started the server', async () => {
  const { paths } = tracing();
  const { ask } = await trace.getTracer('app').startActiveSpan('start', (span) => proxied().finally(() => span.end()));
  await ask();
  expect(paths()).toContain('POST /v1/chat/completions > run');
});

test("a queued run is in no other request's trace", async () => {
  const { paths } = tracing();
  const { post } = await proxied();
  for (const input of ['One?', 'Two?']) await post('/v1/runs', { input }, { prefer: 'respond-async' });
  await eventually(() => expect(paths().filter((path) => path.endsWith('run'))).toEqual(['run', 'run']));
});

test.each<Record<string, string>>([{}, { 'idempotency-key': 'k' }, { prefer: 'respond-async' }])(
  'with the headers %j, spans and the log name a run as its caller knows it',
  async (headers) => {
    const { spans } = tracing();
    const { post, logged } = await proxied();
    const { id } = await (await post('/v1/runs', { input: 'One?' }, headers)).json();
    await eventually(() => expect(linesOf(logged, 'run')).toMatchObject([{ runId: id }]));
    expect(new Set(spans().flatMap(({ attributes }) => attributes['veridict.run.id'] ?? []))).toEqual(new Set([id]));
  },
);

/** The marker goes into every part of a request, and comes back in drafts, reasoning and providers' errors. */
async function observedWithMarker(env: Setup['env']) {
  const { text } = tracing();
  const drafts = [
    BAD_DRAFT,
    { error: `Cannot take ${BAD}.` },
    { text: BAD_DRAFT, toolCalls: [{ name: BAD, arguments: { BAD } }] },
    BAD_DRAFT,
  ];
  const policy = { mandatory: [{ criterion: 'Is true.' }, { type: 'grounded' }], onJudgeError: 'review' };
  let judgments = 0;
  const judge = () => (++judgments > 2 ? { error: BAD } : { results: 'NOT_SATISFIED' as const, because: BAD });
  const { post, get, logged } = await proxied({ drafts, judge, policy, env });
  const messages = ['system', 'user'].map((role) => ({ role, content: `${BAD} is the word.` }));
  const chat = { model: BAD, user: BAD, messages, tools: [{ type: 'function', function: { name: BAD } }] };
  for (const body of [chat, chat, chat, { [BAD]: BAD }])
    await post('/v1/chat/completions', body, { 'user-agent': BAD });
  const { id } = await (await post('/support/evaluate', { question: BAD, availableInformation: BAD })).json();
  expect((await post(`/v1/reviews/${id}`, { decision: 'reject', note: BAD })).status).toBe(200);
  await post('/v1/runs', { input: BAD, metadata: { BAD } }, { prefer: 'respond-async', 'idempotency-key': BAD });
  await post('/v1/runs', { policy: BAD, input: BAD });
  await post('/v1/judgments', { input: BAD, output: BAD_DRAFT, evidence: [BAD] });
  await Promise.all([get(`/${BAD}?${BAD}=${BAD}`), get(`/v1/runs/${BAD}`)]);
  await eventually(() => expect(linesOf(logged, 'run').map(({ kind }) => kind)).toContain('run'));
  expect(linesOf(logged, 'review')).toMatchObject([{ runId: id, decision: 'reject' }]);
  return { log: logged.join(''), metrics: await (await get('/metrics')).text(), traces: text() };
}

test("logs, metrics and traces hold no customer's text", async () => {
  const { log, metrics, traces } = await observedWithMarker({});
  expect(metrics).toContain('route="/v1/runs/:id",status="404"');
  expect(traces).toContain('gen_ai.evaluation.result');
  expect(log + metrics + traces).not.toContain(BAD);
});

test('explanations can be switched on for the log, and never reach the metrics', async () => {
  const { log, metrics } = await observedWithMarker({ VERIDICT_TELEMETRY_TEXT: 'true' });
  expect(log).toMatch(new RegExp(`"explanation":"[^}]*${BAD}`));
  expect(metrics).not.toContain(BAD);
});

test('an unexpected error is logged with its type and place, and without its message', () => {
  const lines: string[] = [];
  const monitor = createMonitor({}, { write: (line) => lines.push(line) });
  monitor.failed('A request failed.', new TypeError(`Cannot read\n    at ${BAD} (line 1)`));
  expect(JSON.parse(lines[0] ?? '').error).toMatchObject({ type: 'TypeError' });
  expect(lines[0]).toContain('service.test.ts');
  expect(lines[0]).not.toContain(BAD);
});

test('the log level is checked, and silences what lies below it', () => {
  expect(() => createMonitor({ VERIDICT_LOG_LEVEL: 'loud' })).toThrow(/VERIDICT_LOG_LEVEL must be one of/);
  const lines: string[] = [];
  const monitor = createMonitor({ VERIDICT_LOG_LEVEL: 'error' }, { write: (line) => lines.push(line) });
  monitor.warn('Minor.');
  monitor.failed('Major.', null);
  expect(lines.map((line) => JSON.parse(line).msg)).toEqual(['Major.']);
});
