import { describe, expect, test } from 'vitest';
import { type AgentRun, judgeRun } from '../../src/bridges/index.js';
import { nonEmpty } from '../../src/judges/rules/length.js';
import { contains } from '../../src/judges/rules/text.js';
import { toolCalled } from '../../src/judges/rules/tools.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import { fileExists } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';
import { expectStopped, outcomes, REFUND } from './expected.js';
import { FRAMEWORKS } from './frameworks.js';
import { calls, completion, says, toolbox, toolModel } from './tool-model.js';

describe.each(Object.entries(FRAMEWORKS))('%s', (_name, connect) => {
  test.each(['run', 'read'])('%s gives the answer, the calls, the tokens and the timing', async (way) => {
    const { client } = await toolModel([calls('refund', 'broken', 'declined'), says('Refunded.')]);
    const { bridge, read } = connect(client);
    const before = Date.now();
    const run = await (way === 'run' ? bridge.run('Refund order 7.') : read('Refund order 7.'));
    expect(run).toMatchObject({ input: 'Refund order 7.', output: 'Refunded.', execution: { status: 'SUCCESS' } });
    expect(run.usage).toEqual({ inputTokens: 20, outputTokens: 10 });
    expect(outcomes(run)).toEqual(['refund:true', 'broken:false', 'declined:false']);
    expect(run.toolCalls?.[0]).toEqual(REFUND);
    // Later versions of the OpenAI Agents SDK keep the error's words to themselves.
    expect(run.toolCalls?.[1]?.result).toMatch(/bank is down|^An error occurred while running the tool/);
    expect(Date.parse(run.execution.startedAt ?? '')).toBeGreaterThanOrEqual(before);
    expect(run.execution.durationMs).toBeGreaterThan(0);
    expect((await judgeRun(toolCalled('refund', { arguments: { order: 7 } }), run)).status).toBe('PASS');
  });

  test('arguments that do not fit the schema make a failed call', async () => {
    const call = { id: 'c', type: 'function', function: { name: 'refund', arguments: '{"order":"seven"}' } };
    const { client } = await toolModel([completion({ tool_calls: [call] }, 'tool_calls'), says('Sorry.')]);
    expect(outcomes(await connect(client).bridge.run('Refund.'))).toEqual(['refund:false']);
  });

  test('reasoning is never output', async () => {
    const reply = completion({ content: '<think>Hm.</think>Hello.', reasoning_content: 'Plan.', reasoning: 'Plan.' });
    const { client } = await toolModel([reply, says('<think>Never closed')]);
    const { bridge } = connect(client);
    expect((await bridge.run('Hi.')).output).toBe('Hello.');
    expectStopped(await bridge.run('Hi.'), 'FAILED', /reasoning/);
  });

  test.each([
    ['the token limit', says('You will be ref', 'length'), 'FAILED', /token limit/],
    ['a content filter', says('You will', 'content_filter'), 'REFUSED', /refus|filter/],
    ['an error from the provider', { status: 401, error: 'Wrong key.' }, 'FAILED', /Wrong key/],
  ])('a run ended by %s keeps its calls and cannot pass', async (_cause, reply, status, problem) => {
    const { client } = await toolModel([calls('refund'), reply]);
    const run = await connect(client).bridge.run({ input: 'Refund.', workspace: project({ 'a.txt': 'a' }) });
    expectStopped(run, status, problem);
    expect(run.toolCalls).toEqual([REFUND]);
    expect(run.usage?.inputTokens).toBeGreaterThanOrEqual(10);
    for (const judge of [nonEmpty(), fileExists('a.txt')]) expect((await judge.evaluate(run)).status).toBe('ERROR');
    expect(await judgeRun(toolCalled('refund'), run)).toMatchObject({
      status: 'FAIL',
      reasoning: expect.stringContaining(run.execution.problem),
    });
  });

  test('a refusal in place of the content is no answer', async () => {
    const { client } = await toolModel([completion({ refusal: 'I cannot.' })]);
    const run = await connect(client).bridge.run('Hi.');
    expect(['REFUSED', 'FAILED']).toContain(run.execution.status);
    expect(run.output).toBeUndefined();
  });

  test('reaching the step limit fails the run and keeps every call', async () => {
    const { client } = await toolModel(() => calls('refund'));
    const run = await connect(client).bridge.run('Refund.');
    expectStopped(run, 'FAILED', /step limit|recursion limit|max turns/i);
    expect(run.toolCalls).toEqual([REFUND, REFUND, REFUND]);
  });

  test('a cancellation keeps the calls of the step under way', async () => {
    const { client } = await toolModel([calls('lookup'), calls('refund', 'hang')]);
    const controller = new AbortController();
    const { bridge } = connect(
      client,
      {},
      toolbox(() => controller.abort()),
    );
    const run = await bridge.run('Refund.', { signal: controller.signal });
    expectStopped(run, 'CANCELLED', /cancelled/);
    expect(outcomes(run)).toEqual(['lookup:true', 'refund:true', 'hang:false']);
    expect(run.toolCalls?.[2]?.result).toMatch(/may or may not/);
  });

  test('a time-out aborts the request', async () => {
    const { client, mock } = await toolModel([{ stall: 'headers' }]);
    expectStopped(await connect(client).bridge.run('Hi.', { timeout: '500ms' }), 'TIMEOUT', /500 ms/);
    await mock.requests[0]?.closed;
  });

  test('runs at the same time each keep their own calls', async () => {
    const { client } = await toolModel(({ messages }) =>
      messages.length === 1 ? calls(messages[0]?.content ?? '') : { status: 401, error: 'Wrong key.' },
    );
    const { bridge } = connect(client);
    const names = Array.from({ length: 12 }, (_, index) => (index % 2 ? 'refund' : 'lookup'));
    const runs = await Promise.all(names.map((name) => bridge.run(name)));
    expect(runs.map(outcomes)).toEqual(names.map((name) => [`${name}:true`]));
  });

  test('options make evidence of results and decide what a failure is', async () => {
    const { client } = await toolModel([calls('lookup', 'refund', 'declined'), says('14 days.')]);
    const { bridge } = connect(client, {
      evidenceTools: ['lookup', 'refund'],
      toolFailed: ({ name }) => name === 'refund',
    });
    const run = await bridge.run({ input: 'How long?', evidence: ['Given.'] });
    expect(run.evidence).toEqual(['Given.', { id: 'lookup', text: 'Returns take 14 days.' }]);
    expect(outcomes(run)).toEqual(['lookup:true', 'refund:false', 'declined:true']);
  });

  test('in the loop, a revision is told everything and reports only its own calls', async () => {
    const { client, mock } = await toolModel([
      calls('refund'),
      says('Done.'),
      calls('lookup'),
      says('It takes 14 days.'),
    ]);
    const runs: AgentRun[] = [];
    const { generate } = connect(client, { onRun: (run) => runs.push(run) }).bridge;
    const loop = selfEvaluating({
      generate,
      instructions: 'Be brief.',
      mandatory: [contains('14 days'), toolCalled('refund')],
    });
    const messages = [
      { role: 'user', content: 'Hello.' },
      { role: 'assistant', content: 'Welcome.' },
    ];
    const outcome = await loop.run({ input: 'Refund $& {{order}}.', evidence: ['Order 7 is paid.'], messages });
    expect(outcome).toMatchObject({ status: 'ACCEPTED', response: 'It takes 14 days.', usage: { inputTokens: 40 } });
    expect(runs.map(outcomes)).toEqual([['refund:true'], ['lookup:true']]);
    expect(mock.requests[2]?.messages.slice(0, 2)).toEqual(messages);
    for (const text of ['Be brief.', 'Refund $& {{order}}.', 'Order 7 is paid.', 'Done.', '14 days', '"refunded":20']) {
      expect(mock.requests[2]?.prompt).toContain(text);
    }
  });

  test('in the loop, a refund made before a throw stays made', async () => {
    const { client } = await toolModel([calls('refund'), { status: 400, error: 'Oops.' }, says('Refunded.')]);
    const loop = selfEvaluating({ generate: connect(client).bridge.generate, mandatory: [toolCalled('refund')] });
    expect(await loop.run({ input: 'Refund.' })).toMatchObject({ status: 'ACCEPTED', attempts: 2 });
  });

  test('in the loop, a throw before any call ends the run with its cause', async () => {
    const { client } = await toolModel([{ status: 401, error: 'Wrong key.' }]);
    const loop = selfEvaluating({ generate: connect(client).bridge.generate, mandatory: [nonEmpty()] });
    const outcome = await loop.run({ input: 'Hi.' });
    expect(outcome).toMatchObject({
      reason: 'generator_error',
      attempts: 1,
      message: expect.stringContaining('Wrong key'),
    });
  });
});
