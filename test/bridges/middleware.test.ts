import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, Output, stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { createAgent, tool as langChainTool, modelFallbackMiddleware, providerStrategy, toolStrategy } from 'langchain';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { aiSdkMiddleware, langChainMiddleware, NotAcceptedError } from '../../src/bridges/index.js';
import * as v from '../../src/index.js';
import { loadPolicy } from '../../src/policy/index.js';
import { toolModel } from './tool-model.js';

const SYSTEM = 'Refunds take 5 days. Shipping costs $4.';
const QUESTION = 'What about order 7?';
const FALSE = 'Refunds take 5 days. Shipping costs $9. Goodbye.';
const POLICY = { mandatory: [v.factsMatch()], stream: 'sentences' } as const;
const schema = z.object({ order: z.number() });
const calling = (name: string, text = '', order = 7) => ({ text, toolCalls: [{ name, arguments: { order } }] });

function tools(ran: string[]) {
  const run = (name: string, result: object) => async () => ran.push(name) && result;
  return { lookup: run('lookup', { total: '$31' }), refund: run('refund', { refunded: true }) };
}

function aiSdkCall(client, middleware: Parameters<typeof aiSdkMiddleware>, ran: string[] = []) {
  const model = createOpenAICompatible({
    name: 'mock',
    includeUsage: true,
    supportsStructuredOutputs: true,
    ...client,
  })('m');
  const entries = Object.entries(tools(ran)).map(([name, execute]) => [name, tool({ inputSchema: schema, execute })]);
  return {
    model: wrapLanguageModel({ model, middleware: aiSdkMiddleware(...middleware) }),
    system: SYSTEM,
    prompt: QUESTION,
    tools: Object.fromEntries(entries),
    stopWhen: stepCountIs(4),
    maxRetries: 0,
  };
}

function langChainAgent(
  { apiKey, ...configuration },
  middleware: Parameters<typeof langChainMiddleware>,
  ran,
  more = {},
) {
  return createAgent({
    model: new ChatOpenAI({ model: 'm', apiKey, configuration, maxRetries: 0 }),
    systemPrompt: SYSTEM,
    tools: Object.entries(tools(ran)).map(([name, run]) => langChainTool(run, { name, description: name, schema })),
    middleware: [langChainMiddleware(...middleware)],
    ...more,
  });
}

const messages = [{ role: 'user', content: QUESTION }];

/** Each tells `hear` every piece of text, and gives all else that the application could see. */
const CALLERS = {
  async generateText(client, middleware, ran, hear) {
    const result = await generateText(aiSdkCall(client, middleware, ran));
    for (const step of result.steps) hear(step.text);
    return result.steps;
  },
  async streamText(client, middleware, ran, hear) {
    const parts = [];
    const call = { ...aiSdkCall(client, middleware, ran), includeRawChunks: true, onError() {} };
    for await (const part of streamText(call).fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') hear(part.text);
      parts.push(part);
    }
    return parts;
  },
  async 'LangChain invoke'(client, middleware, ran, hear) {
    const result = await langChainAgent(client, middleware, ran).invoke({ messages });
    for (const message of result.messages) if (message.type === 'ai') hear(message.text);
    return result;
  },
  async 'LangChain stream'(client, middleware, ran, hear) {
    const chunks = [];
    const agent = langChainAgent(client, middleware, ran);
    for await (const [chunk] of await agent.stream({ messages }, { streamMode: 'messages' })) {
      if (chunk.type === 'ai') hear(chunk.text);
      chunks.push(chunk);
    }
    return chunks;
  },
  async 'LangChain streamEvents'(client, middleware, ran, hear) {
    const events = [];
    for await (const event of langChainAgent(client, middleware, ran).streamEvents({ messages }, { version: 'v2' })) {
      if (event.event === 'on_chat_model_stream') hear(event.data.chunk.text);
      events.push(event);
    }
    return events;
  },
};

describe.each(Object.entries(CALLERS))('%s', (name, call) => {
  const streams = name.includes('stream');
  async function ask(script, policy: object = POLICY) {
    const { mock, client } = await toolModel(script);
    const [pieces, ran, outcomes] = [[], [], []];
    const onOutcome = ({ status }) => outcomes.push(status);
    let error: NotAcceptedError | undefined;
    const seen = await call(client, [policy, { onOutcome }], ran, (text) => text && pieces.push(text)).catch(
      (thrown) => {
        error = thrown;
      },
    );
    return { mock, pieces, text: pieces.join(''), seen: JSON.stringify(seen), ran, outcomes, error };
  }

  test('a false sentence is mended, and stands nowhere in what the application gets', async () => {
    const { text, pieces, seen, outcomes } = await ask([{ text: FALSE, tokenMs: 2 }, SYSTEM]);
    expect([text, pieces.length, outcomes]).toEqual([SYSTEM, streams ? 2 : 1, ['ACCEPTED']]);
    expect(seen).not.toContain('$9');
  });

  test('without `stream`, the answer comes whole', async () => {
    expect((await ask([FALSE, SYSTEM], { mandatory: POLICY.mandatory })).pieces).toEqual([SYSTEM]);
  });

  test("tools run once, and their results are evidence for the answer's revisions too", async () => {
    const { text, ran, outcomes, mock } = await ask([calling('lookup'), 'It was $32.', 'It was $31.']);
    expect([text, ran, outcomes]).toEqual(['It was $31.', ['lookup'], ['ACCEPTED']]);
    expect(mock.requests[2].body.tools).toHaveLength(2);
  });

  test.each([
    ['Hello there. Let me look.', 'Hello there. Let me look.'],
    ['It may be $99.', ''],
  ])('of the words %j beside a call, %j is shown', async (said, shown) => {
    const { text, ran } = await ask([calling('lookup', said), 'Done.']);
    expect([text, ran]).toEqual([`${shown}Done.`, ['lookup']]);
  });

  test('what the user says is no evidence', async () => {
    const policy = { mandatory: [v.defineJudge('j', ({ evidence }) => !JSON.stringify(evidence).includes('order 7'))] };
    expect((await ask(['Hello.'], policy)).text).toBe('Hello.');
  });

  test('the fallback message follows what was shown', async () => {
    const { text, outcomes } = await ask([FALSE], { ...POLICY, fallback: 'Sorry.' });
    expect([text, outcomes]).toEqual([streams ? 'Refunds take 5 days.\n\nSorry.' : 'Sorry.', ['FAILED']]);
  });

  test('with no fallback message it is an error that holds no draft', async () => {
    const { error } = await ask([FALSE]);
    expect(error.message).toMatch(/No answer was accepted \(FAILED, no_progress\)/);
    expect(JSON.stringify(error)).not.toContain('$9');
  });

  test("a judge's fault is an error, even with a fallback message", async () => {
    const mandatory = [v.defineJudge('j', () => Promise.reject(new Error('down')), { incremental: true })];
    const { text, error } = await ask([SYSTEM], { ...POLICY, mandatory, fallback: 'Sorry.' });
    expect([text, error.message]).toEqual(['', expect.stringContaining('judge_error')]);
  });

  test("a provider's error reaches the application as it is", async () => {
    const { error, mock } = await ask([{ status: 401, error: 'Wrong key.' }]);
    expect([error.message, mock.requests.length]).toEqual([expect.stringContaining('Wrong key.'), 1]);
  });

  test('an answer that was cut off is not accepted', async () => {
    const { text, error } = await ask([{ text: 'Shipping is', finish: 'length' }]);
    expect([text, error.message]).toEqual(['', expect.stringContaining('No answer was accepted')]);
  });

  test.each(streams ? ['end', 'reset', 'error', 'stall'] : [])(
    'a stream that meets %j half way is an error',
    async (halfWay) => {
      const reply = { text: 'Hello. Refunds take about as long as we told you that they take.', halfWay };
      const { text, error } = await ask([reply], { ...POLICY, ...(halfWay === 'stall' && { timeout: '1s' }) });
      expect(error).toBeDefined();
      expect(['', 'Hello.']).toContain(text);
    },
  );

  test('a call that the guard denies does not run, and the model is told why', async () => {
    const actions = v.actionGuard({ lookup: { readOnly: true }, refund: { mandatory: [v.argumentsGrounded()] } });
    const script = [calling('refund', '', 8123), calling('refund'), 'Done.'];
    const { ran, text, mock } = await ask(script, { ...POLICY, actions });
    expect([ran, text]).toEqual([['refund'], 'Done.']);
    expect(mock.requests[1].prompt).toMatch(/refused[\s\S]*8123/);
  });

  test('a request that is rejected never reaches the model', async () => {
    const request = [{ judge: v.notContains('order'), onFail: 'reject' }];
    const { text, mock } = await ask([SYSTEM], { ...POLICY, request, fallback: 'Sorry.' });
    expect([text, mock.requests]).toEqual(['Sorry.', []]);
  });
});

describe('the AI SDK', () => {
  test("a call's events arrive while the model is still writing it", async () => {
    const { client } = await toolModel([{ ...calling('lookup'), halfWay: 'stall' }]);
    for await (const part of streamText(aiSdkCall(client, [POLICY])).fullStream) {
      if (part.type === 'tool-input-start') return expect(part.toolName).toBe('lookup');
    }
    expect.unreachable();
  });

  test('an abort hangs up on the provider', async () => {
    const { client, mock } = await toolModel([{ text: `${SYSTEM} ${SYSTEM}`, halfWay: 'stall' }]);
    const leaving = new AbortController();
    const { textStream } = streamText({ ...aiSdkCall(client, [POLICY]), abortSignal: leaving.signal });
    for await (const _ of textStream) leaving.abort();
    await mock.requests[0].closed;
    expect(mock.requests).toHaveLength(1);
  });

  test('it still retries a request that the provider turns away', async () => {
    const { client } = await toolModel([{ status: 503, headers: { 'retry-after-ms': '1' } }, SYSTEM]);
    expect(await streamText({ ...aiSdkCall(client, [POLICY]), maxRetries: 1 }).text).toBe(SYSTEM);
  });

  test("the result tells the check's status, and the tokens of all attempts", async () => {
    const { client } = await toolModel([FALSE, SYSTEM]);
    const { providerMetadata, usage } = await generateText(aiSdkCall(client, [POLICY]));
    expect([providerMetadata.veridict.status, usage.outputTokens]).toEqual(['ACCEPTED', 10]);
  });

  test('evidence can come with the call, and the model sees it too', async () => {
    const { client, mock } = await toolModel(['Gift wrap costs $2.']);
    const providerOptions = { veridict: { evidence: ['Gift wrap costs $2.'] } };
    expect((await generateText({ ...aiSdkCall(client, [POLICY]), providerOptions })).text).toBe('Gift wrap costs $2.');
    expect(mock.requests[0].prompt).toContain('Gift wrap');
  });

  test('structured output is judged whole, and never replaced by the fallback message', async () => {
    const { client, mock } = await toolModel(['{"cost":"$9"}', '{"cost":"$4"}']);
    const output = Output.object({ schema: z.object({ cost: z.string() }) });
    const call = { ...aiSdkCall(client, [{ ...POLICY, fallback: 'Sorry.' }]), output };
    expect(await streamText(call).output).toEqual({ cost: '$4' });
    mock.script(['{"cost":"$9"}']);
    await expect(generateText(call)).rejects.toBeInstanceOf(NotAcceptedError);
  });

  test('a policy file serves, and loading it names the judges that come late', async () => {
    const path = join(mkdtempSync(join(tmpdir(), 'veridict-')), 'veridict.yaml');
    const judges = '[{ type: facts-match }, { type: contains, text: Refunds }]';
    writeFileSync(path, `stream: sentences\nfallback: Sorry.\nmandatory: ${judges}\n`);
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const { client } = await toolModel([FALSE]);
    expect(await streamText(aiSdkCall(client, [loadPolicy(path)])).text).toBe('Refunds take 5 days.\n\nSorry.');
    expect(warn.mock.calls[0][0]).toMatch(/before these judges have seen them: "contains"/);
    warn.mockRestore();
  });

  test.each([
    [undefined, /needs a policy/],
    ['veridict.yaml', /loadPolicy/],
    [{ ...POLICY, generate: () => '' }, /leave out generate/],
    [{ mandatry: [] }, /mandatory/],
  ])('%j is refused as a policy', (policy, message) => {
    expect(() => aiSdkMiddleware(policy)).toThrow(message);
  });
});

describe('LangChain', () => {
  const Answer = z.object({ cost: z.string() }).meta({ title: 'Answer' });

  test.each([
    ['a tool', toolStrategy, (cost) => ({ toolCalls: [{ name: 'Answer', arguments: { cost } }] })],
    ['the provider', providerStrategy, (cost) => JSON.stringify({ cost })],
  ])('a structured answer through %s is judged like any other', async (_, strategy, reply) => {
    const { client } = await toolModel([calling('lookup'), reply('$9'), reply('$31')]);
    const agent = langChainAgent(client, [POLICY], [], { responseFormat: strategy(Answer) });
    expect((await agent.invoke({ messages })).structuredResponse).toEqual({ cost: '$31' });
  });

  test("another middleware's fallback model is checked too, or its answer is refused", async () => {
    const { client, mock } = await toolModel(({ model }) => (model === 'm' ? { status: 500 } : FALSE));
    const { apiKey, ...configuration } = client;
    const fallback = modelFallbackMiddleware(new ChatOpenAI({ model: 'other', apiKey, configuration }));
    const invoke = (...middleware) => langChainAgent(client, [POLICY], [], { middleware }).invoke({ messages });
    await expect(invoke(fallback, langChainMiddleware(POLICY))).rejects.toThrow(/No answer was accepted/);
    await expect(invoke(langChainMiddleware(POLICY), fallback)).rejects.toThrow(/list langChainMiddleware\(\) last/);
    expect(mock.requests.at(-1).model).toBe('other');
  });
});
