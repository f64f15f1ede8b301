import { createOpenAI } from '@ai-sdk/openai';
import { Document } from '@langchain/core/documents';
import { AIMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { BaseRetriever } from '@langchain/core/retrievers';
import { RunnableLambda, RunnablePassthrough } from '@langchain/core/runnables';
import { MemorySaver } from '@langchain/langgraph';
import { Agent, tool as openAiTool } from '@openai/agents';
import { generateText, Output, streamText } from 'ai';
import {
  createAgent,
  humanInTheLoopMiddleware,
  modelCallLimitMiddleware,
  tool,
  toolCallLimitMiddleware,
  toolStrategy,
} from 'langchain';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { type AgentRun, aiSdkBridge, judgeRun, langChainBridge, openAiAgentsBridge } from '../../src/bridges/index.js';
import { nonEmpty } from '../../src/checks/length.js';
import { contains } from '../../src/checks/text.js';
import { toolCalled } from '../../src/checks/tools.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import { fileExists } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';
import { aiSdkSettings, FRAMEWORKS, langChainSettings, openAiSettings } from './frameworks.js';
import { calls, completion, says, toolbox, toolModel, USAGE } from './tool-model.js';

const REFUND = { name: 'refund', arguments: { order: 7 }, result: { refunded: 20 }, ok: true };
const outcomes = ({ toolCalls = [] }: AgentRun) => toolCalls.map(({ name, ok }) => `${name}:${ok}`);

function expectStopped(run: AgentRun, status: string, problem: RegExp) {
  expect(run.execution.status).toBe(status);
  expect(run.problem).toMatch(problem);
  expect(run).not.toHaveProperty('output');
}

/** A reply of OpenAI's Responses API: a web search, reasoning, and an answer that cites a page. */
function searched(extra: object = {}) {
  const annotations = [
    { type: 'url_citation', url: 'https://shop.example/returns', title: 'Returns', start_index: 0, end_index: 1 },
  ];
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [{ type: 'summary_text', text: 'Secret plan.' }] },
    { type: 'web_search_call', id: 'ws_1', status: 'completed', action: { type: 'search', query: 'returns' } },
    {
      type: 'message',
      id: 'msg_1',
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text: '14 days.', annotations }],
    },
  ];
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return {
    body: { id: 'resp_1', object: 'response', created_at: 1, model: 'm', status: 'completed', output, usage, ...extra },
  };
}
const CITED = [{ id: 'https://shop.example/returns', text: 'Returns\nhttps://shop.example/returns' }];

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
    expect(run.toolCalls?.[1]?.result).toContain('bank is down');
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
    expect(await judgeRun(toolCalled('refund'), run)).toMatchObject({ status: 'FAIL', reasoning: run.problem });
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

describe('the AI SDK', () => {
  test('a pending approval is no answer, and its call did not succeed', async () => {
    const { client } = await toolModel([calls('refund', 'guarded')]);
    const run = await aiSdkBridge((call) => generateText({ ...aiSdkSettings(client), ...call })).run('Go.');
    expectStopped(run, 'FAILED', /approves/);
    expect(outcomes(run)).toEqual(['refund:true', 'guarded:false']);
  });

  test('sources are evidence, and a tool that the provider ran does not cut the run off', async () => {
    const { client } = await toolModel([searched()]);
    const openai = createOpenAI(client);
    const tools = { web_search: openai.tools.webSearch({}) };
    const run = await aiSdkBridge().read(await generateText({ model: openai('m'), tools, prompt: 'How long?' }));
    expect(run).toMatchObject({ output: '14 days.', evidence: CITED, execution: { status: 'SUCCESS' } });
    expect(outcomes(run)).toEqual(['web_search:true']);
  });

  test.each([
    ['stop', 'SUCCESS'],
    [null, 'FAILED'],
  ])('a stream that ends with %s is %s', async (finish_reason, status) => {
    const chunk = { id: 'c', choices: [{ index: 0, delta: { content: 'Hello.' }, finish_reason }], usage: USAGE };
    const body = `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
    const { client } = await toolModel([{ body, headers: { 'content-type': 'text/event-stream' } }]);
    const run = await aiSdkBridge((call) => streamText({ ...aiSdkSettings(client), ...call, onError() {} })).run('Hi.');
    expect([run.execution.status, run.output]).toEqual([status, status === 'SUCCESS' ? 'Hello.' : undefined]);
  });

  test('structured output that was cut off says so', async () => {
    const { client } = await toolModel([says('{"days": 1', 'length')]);
    const output = Output.object({ schema: z.object({ days: z.number() }) });
    const { model } = aiSdkSettings(client);
    expectStopped(
      await aiSdkBridge((call) => generateText({ model, output, ...call })).run('Hi.'),
      'FAILED',
      /token limit/,
    );
  });
});

describe('LangChain', () => {
  const policy = new Document({ pageContent: 'Returns take 14 days.', metadata: { source: 'returns.md' } });
  const POLICY = [{ id: 'returns.md', text: 'Returns take 14 days.' }];
  class Policies extends BaseRetriever {
    lc_namespace = ['test'];
    override _getRelevantDocuments = async () => [policy];
  }

  test('a chain that ends in a string still shows its documents, tokens and a cut', async () => {
    const { client } = await toolModel([says('14 days.'), says('14 d', 'length')]);
    const chain = new Policies()
      .pipe(RunnableLambda.from((found: Document[]) => found[0]?.pageContent ?? ''))
      .pipe(langChainSettings(client).model)
      .pipe(new StringOutputParser());
    const bridge = langChainBridge(chain);
    expect(await bridge.run('How long?')).toMatchObject({
      output: '14 days.',
      evidence: POLICY,
      usage: { outputTokens: 5 },
    });
    expectStopped(await bridge.run('How long?'), 'FAILED', /token limit/);
  });

  test("a retrieval chain's object gives the answer and each document once", async () => {
    const { client } = await toolModel([says('14 days.')]);
    const { model } = langChainSettings(client);
    const chain = RunnablePassthrough.assign<{ question: string }>({
      context: ({ question }, config) => new Policies().invoke(question, config),
    }).assign({ answer: ({ question }, config) => model.invoke(String(question), config) });
    const ran = await langChainBridge((config, { prompt }) => chain.invoke({ question: prompt }, config)).run(
      'How long?',
    );
    const read = await langChainBridge().read(await chain.invoke({ question: 'How long?' }));
    for (const run of [ran, read]) expect([run.output, run.evidence]).toEqual(['14 days.', POLICY]);
  });

  test("a tool's documents are evidence", async () => {
    const { client } = await toolModel([calls('search'), says('14 days.')]);
    const search = tool(() => ['Found one.', [policy]], {
      name: 'search',
      schema: z.object({}),
      responseFormat: 'content_and_artifact',
    });
    const agent = createAgent({ model: langChainSettings(client).model, tools: [search] });
    expect((await langChainBridge(agent).run('How long?')).evidence).toEqual(POLICY);
  });

  test('a tool that returns directly gives the answer', async () => {
    const { client } = await toolModel([calls('final')]);
    const final = tool(() => 'Shipped.', { name: 'final', schema: z.object({}), returnDirect: true });
    const agent = createAgent({ model: langChainSettings(client).model, tools: [final] });
    expect((await langChainBridge(agent).run('Where?')).output).toBe('Shipped.');
  });

  test("a thread's earlier turns are not reported again", async () => {
    const { client } = await toolModel([calls('refund'), says('Done.'), calls('lookup'), says('14 days.')]);
    const agent = createAgent({ ...langChainSettings(client), checkpointer: new MemorySaver() });
    const bridge = langChainBridge((config, { messages }) =>
      agent.invoke({ messages }, { ...config, configurable: { thread_id: '1' } }),
    );
    await bridge.run('Refund.');
    const run = await bridge.run('How long?');
    expect([outcomes(run), run.usage?.inputTokens]).toEqual([['lookup:true'], 20]);
  });

  test.each([
    ['an approval', () => humanInTheLoopMiddleware({ interruptOn: { lookup: true } }), /approves/],
    ['a limit on model calls', () => modelCallLimitMiddleware({ runLimit: 1, exitBehavior: 'end' }), /limits exceeded/],
    ['a limit on tool calls', () => toolCallLimitMiddleware({ runLimit: 1, exitBehavior: 'end' }), /limit reached/],
  ])('a run that %s ends is no answer', async (_cause, middleware, problem) => {
    const { client } = await toolModel([calls('refund'), calls('lookup'), says('Done.')]);
    const agent = createAgent({
      ...langChainSettings(client),
      middleware: [middleware()],
      checkpointer: new MemorySaver(),
    });
    const run = await langChainBridge(agent.withConfig({ configurable: { thread_id: '1' } })).run('Go.');
    expectStopped(run, 'FAILED', problem);
    expect(run.toolCalls?.filter(({ ok }) => ok)).toEqual([REFUND]);
  });

  test('a structured response is JSON, and no tool call', async () => {
    const { client } = await toolModel([calls('refund'), calls('Answer')]);
    const responseFormat = toolStrategy(z.object({ order: z.number() }).meta({ title: 'Answer' }));
    const run = await langChainBridge(createAgent({ ...langChainSettings(client), responseFormat })).run('Go.');
    expect([run.output, run.toolCalls]).toEqual(['{"order":7}', [REFUND]]);
  });

  test('blocks of reasoning are left out, and each vendor has its own word for a cut', async () => {
    const content = [
      { type: 'thinking', thinking: 'Plan.' },
      { type: 'reasoning', reasoning: 'Plan.' },
      { type: 'text', text: 'Hello.' },
    ];
    const read = (response_metadata: Record<string, string>) =>
      langChainBridge().read(new AIMessage({ content, response_metadata }));
    expect((await read({ stop_reason: 'end_turn' })).output).toBe('Hello.');
    for (const key of ['stop_reason', 'finishReason', 'done_reason'])
      expectStopped(await read({ [key]: 'MAX_TOKENS' }), 'FAILED', /token limit/);
  });

  test('documents without an answer are not taken for one', async () => {
    expectStopped(await langChainBridge().read({ context: [policy], reply: 'Hi.' }), 'FAILED', /cannot be read/);
    expectStopped(await langChainBridge().read([policy]), 'FAILED', /cannot be read/);
  });
});

describe('the OpenAI Agents SDK', () => {
  test('a pending approval is no answer, and a call that was turned down failed', async () => {
    const { client } = await toolModel([calls('refund', 'guarded'), says('Only refunded.')]);
    const { settings, runner } = openAiSettings(client);
    const agent = new Agent(settings);
    const paused = await runner.run(agent, 'Go.');
    expectStopped(await openAiAgentsBridge().read(paused), 'FAILED', /approves/);
    for (const request of paused.interruptions) paused.state.reject(request, { message: 'Not today.' });
    const run = await openAiAgentsBridge().read(await runner.run(agent, paused.state));
    expect([run.output, outcomes(run)]).toEqual(['Only refunded.', ['refund:true', 'guarded:false']]);
  });

  test("a guardrail's tripwire is a refusal, whose error still tells the calls", async () => {
    const { client } = await toolModel([calls('refund'), says('Secret.')]);
    const { settings, runner } = openAiSettings(client);
    const outputGuardrails = [{ name: 'secrets', execute: async () => ({ tripwireTriggered: true, outputInfo: {} }) }];
    const thrown = await runner.run(new Agent({ ...settings, outputGuardrails }), 'Go.').catch((error: Error) => error);
    const run = await openAiAgentsBridge().read(thrown);
    expectStopped(run, 'REFUSED', /guardrail/i);
    expect(run.toolCalls).toEqual([REFUND]);
  });

  test('a call that a guardrail blocked did not succeed, even if the run then throws', async () => {
    const { client } = await toolModel([calls('pay'), { status: 400, error: 'Oops.' }, calls('pay'), says('No.')]);
    const { settings, runner } = openAiSettings(client);
    const run = async () => ({ behavior: { type: 'rejectContent' as const, message: 'Over the limit.' } });
    const inputGuardrails = [{ name: 'limit', run }];
    const pay = openAiTool({
      name: 'pay',
      description: '',
      parameters: z.object({ order: z.number() }),
      execute: () => 'Paid.',
      inputGuardrails,
    });
    const bridge = openAiAgentsBridge(new Agent({ ...settings, tools: [pay] }), { runner });
    expect(outcomes(await bridge.run('Pay.'))).toEqual(['pay:false']);
    expect((await bridge.run('Pay.')).toolCalls).toMatchObject([{ result: 'Over the limit.', ok: false }]);
  });

  test("an error handler's answer does not hide that the turns ran out", async () => {
    const { client } = await toolModel(() => calls('refund'));
    const { settings, runner } = openAiSettings(client);
    const runOptions = { maxTurns: 1, errorHandlers: { maxTurns: () => ({ finalOutput: 'All done.' }) } };
    expectStopped(
      await openAiAgentsBridge(new Agent(settings), { runner, runOptions }).run('Go.'),
      'FAILED',
      /error handler/,
    );
  });

  test('calls made after a handoff count, and the handoff is none', async () => {
    const { client } = await toolModel([
      calls('transfer_to_support'),
      calls('refund'),
      { status: 400, error: 'Oops.' },
    ]);
    const { settings, runner } = openAiSettings(client);
    const triage = new Agent({ name: 'triage', model: 'm', handoffs: [new Agent(settings)] });
    expect((await openAiAgentsBridge(triage, { runner }).run('Go.')).toolCalls).toEqual([REFUND]);
  });

  test('the Responses API gives hosted calls, citations and cuts', async () => {
    const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
    const { client } = await toolModel([searched(), searched(cut)]);
    const { settings, runner } = openAiSettings(client, {}, true);
    const bridge = openAiAgentsBridge(new Agent(settings), { runner });
    const run = await bridge.run('How long?');
    expect([run.output, run.evidence, outcomes(run)]).toEqual(['14 days.', CITED, ['web_search_call:true']]);
    expectStopped(await bridge.run('How long?'), 'FAILED', /token limit/);
  });

  test('a structured answer is JSON', async () => {
    const { client } = await toolModel([says('{"days":14}')]);
    const { settings, runner } = openAiSettings(client);
    const agent = new Agent({ ...settings, outputType: z.object({ days: z.number() }) });
    expect((await openAiAgentsBridge(agent, { runner }).run('How long?')).output).toBe('{"days":14}');
  });
});
