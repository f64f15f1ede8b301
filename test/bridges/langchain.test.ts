import { Document } from '@langchain/core/documents';
import { AIMessage } from '@langchain/core/messages';
import { StringOutputParser } from '@langchain/core/output_parsers';
import { BaseRetriever } from '@langchain/core/retrievers';
import { RunnableLambda, RunnablePassthrough } from '@langchain/core/runnables';
import { MemorySaver } from '@langchain/langgraph';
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
import { langChainBridge } from '../../src/bridges/index.js';
import { expectStopped, outcomes, REFUND } from './expected.js';
import { langChainSettings } from './frameworks.js';
import { calls, says, toolModel } from './tool-model.js';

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

test.each([
  ['\u200b'],
  [{ output: null }],
  [{ question: 'Why?', answer: undefined }],
  [{ input: 'Why?', answer: null, error: 'No route.' }],
  [{ error: new Error('No route.') }],
])('the result %j holds no answer, and is no structured one', async (result) => {
  const run = await langChainBridge().read(result);
  expect(run).toMatchObject({ execution: { status: 'FAILED', problem: expect.stringContaining('without an answer') } });
  expect(run.output).toBeUndefined();
});
