import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { generateText } from 'ai';
import OpenAI from 'openai';
import { describe, expect, test, vi } from 'vitest';
import { BAD, BAD_DRAFT, GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const FALLBACK = { service: { proxy: { fallback: 'Please write to support.' } } };
const judgeDown = () => ({ status: 401 });

test('a refused draft is revised, and the stored run is named in the reply', async () => {
  const { ask, written, get } = await proxied({ drafts: [BAD_DRAFT, GOOD_DRAFT] });
  const { data, response } = await ask();
  expect(data).toMatchObject({
    object: 'chat.completion',
    model: 'writer-001',
    choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: GOOD_DRAFT } }],
    usage: { prompt_tokens: 40, completion_tokens: 20, total_tokens: 60 },
  });
  expect(JSON.stringify(data)).not.toContain(BAD);
  expect(written[0]?.messages).toEqual(QUESTION.messages);
  expect(written[1]?.messages.slice(2)).toEqual([
    { role: 'assistant', content: BAD_DRAFT },
    { role: 'user', content: expect.stringContaining(`${BAD} is invented.`) },
  ]);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'x-veridict-run-id': data.id,
    'x-veridict-status': 'ACCEPTED',
    'x-veridict-mode': 'enforce',
  });
  const run = await (await get(`/v1/runs/${data.id}`)).json();
  expect(run).toMatchObject({ status: 'ACCEPTED', response: GOOD_DRAFT, attempts: 2, selfJudged: false });
});

describe('streaming', () => {
  test('sends the accepted text alone, and usage only if asked', async () => {
    const { client } = await proxied({ drafts: [BAD_DRAFT, GOOD_DRAFT] });
    const chunks = [];
    for await (const chunk of await client.chat.completions.create({ ...QUESTION, stream: true })) chunks.push(chunk);
    expect(chunks.map(({ choices }) => choices[0]?.delta.content ?? '').join('')).toBe(GOOD_DRAFT);
    expect(chunks.at(-1)?.choices[0]?.finish_reason).toBe('stop');
    expect(JSON.stringify(chunks)).not.toMatch(new RegExp(`${BAD}|usage`));

    const stream = client.chat.completions.stream({ ...QUESTION, stream_options: { include_usage: true } });
    expect(await stream.finalChatCompletion()).toMatchObject({
      choices: [{ message: { content: GOOD_DRAFT } }],
      usage: { total_tokens: 30 },
    });
  });

  test("keeps text that looks like an event's end inside its chunk", async () => {
    const draft = 'One.\n\ndata: [DONE]\n\nTwo.';
    const { client } = await proxied({ drafts: [draft] });
    expect(await client.chat.completions.stream(QUESTION).finalContent()).toBe(draft);
  });
});

describe('an unaccepted answer', () => {
  const marked = (onFail: string) => ({ mandatory: [{ criterion: 'Is true.', onFail }] });
  test.each([
    ['attempts_exhausted', 'FAILED', { maxAttempts: 1 }, false],
    ['attempts_exhausted', 'FAILED', { maxAttempts: 1 }, true],
    ['rejected', 'REJECTED', marked('reject'), false],
    ['review_required', 'HUMAN_REVIEW', marked('review'), true],
  ])('is an error, not retried and without the draft: %s, %s, %j, stream %s', async (code, status, policy, stream) => {
    const { refused, written } = await proxied({ drafts: [BAD_DRAFT], policy });
    const error = await refused({ stream });
    expect(error).toBeInstanceOf(OpenAI.BadRequestError);
    expect(error).toMatchObject({ type: 'answer_not_accepted', code });
    expect(error.headers?.get('x-veridict-status')).toBe(status);
    expect(JSON.stringify([error.error, [...(error.headers ?? [])]])).not.toContain(BAD);
    expect(written).toHaveLength(1);
  });

  test("is not retried by LangChain's client or the AI SDK's", async () => {
    const { baseURL, written } = await proxied({ drafts: [BAD_DRAFT], policy: { maxAttempts: 1 } });
    const langchain = new ChatOpenAI({ model: 'gpt-4o', apiKey: 'any', configuration: { baseURL } });
    await expect(langchain.invoke('Hi')).rejects.toThrow('No answer was accepted');
    const model = createOpenAI({ baseURL, apiKey: 'any' }).chat('gpt-4o');
    await expect(generateText({ model, prompt: 'Hi' })).rejects.toThrow('No answer was accepted');
    expect(written).toHaveLength(2);
  });

  test("is 502 after one generation when the judge is down, without the provider's echo of the draft", async () => {
    const { refused, written } = await proxied({ drafts: [BAD_DRAFT], judge: () => ({ error: `Bad: ${BAD}` }) });
    const error = await refused();
    expect(error).toMatchObject({ status: 502, code: 'judge_error' });
    expect(JSON.stringify(error.error)).not.toContain(BAD);
    expect(written).toHaveLength(1);
  });

  test('is 504 past the deadline', async () => {
    const { refused, runs } = await proxied({ drafts: [{ stall: 'headers' }], policy: { timeout: '200ms' } });
    expect(await refused()).toMatchObject({ status: 504 });
    expect(await runs()).toHaveLength(1);
  });

  test('includes a draft that was cut off', async () => {
    const { refused } = await proxied({ drafts: [{ text: GOOD_DRAFT, finish: 'length' }] });
    expect(await refused()).toMatchObject({ type: 'answer_not_accepted' });
  });
});

describe('the fallback message', () => {
  test.each([
    ['no_progress', undefined],
    ['judge_error', judgeDown],
  ])('stands in for the answer, marked as such: %s', async (reason, judge) => {
    const { ask, client } = await proxied({ drafts: [BAD_DRAFT], judge, policy: FALLBACK });
    const { data, response } = await ask();
    expect(data).toMatchObject({
      choices: [{ message: { content: 'Please write to support.' } }],
      veridict: { status: 'FAILED', reason, fallback: true },
    });
    expect(JSON.stringify(data)).not.toContain(BAD);
    expect(response.headers.get('x-veridict-fallback')).toBe('true');
    expect(await client.chat.completions.stream(QUESTION).finalContent()).toBe('Please write to support.');
  });

  test('is a refusal for a caller that will parse the content as JSON', async () => {
    const { ask } = await proxied({ drafts: ['Not JSON.'], policy: FALLBACK });
    const { data } = await ask({ response_format: { type: 'json_object' } });
    expect(data.choices[0]?.message).toMatchObject({ content: null, refusal: 'Please write to support.' });
  });

  test("stands in for an account without credit, which is not the caller's to read", async () => {
    const drafts = [{ error: 'Your credit balance is too low to access the Anthropic API.' }];
    const generator = 'anthropic:writer';
    const { ask, refused } = await proxied({
      drafts,
      policies: { plain: { generator }, kind: { generator, ...FALLBACK } },
    });
    expect(await refused()).toMatchObject({ status: 502, message: expect.not.stringMatching(/credit|billing/) });
    expect((await ask({ model: 'kind' })).data.choices[0]?.message.content).toBe('Please write to support.');
  });

  test('does not hide a request that the generator will never take', async () => {
    const { refused } = await proxied({ drafts: [{ error: 'The prompt is too long.' }], policy: FALLBACK });
    expect(await refused()).toMatchObject({ status: 400, code: 'context_length_exceeded' });
  });
});

test('a caller that hangs up cancels the call to the generator', async () => {
  const { client, written, runs } = await proxied({ drafts: [{ stall: 'headers' }] });
  const caller = new AbortController();
  const asking = client.chat.completions.create(QUESTION, { signal: caller.signal }).catch((error) => error);
  await vi.waitFor(() => expect(written).toHaveLength(1), 10_000);
  caller.abort();
  await Promise.all([asking, written[0]?.closed]);
  await vi.waitFor(async () => expect(await runs()).toMatchObject([{ reason: 'cancelled' }]), 10_000);
});

describe.each([
  ['whole', {}],
  ['sentence by sentence', { stream: 'sentences' }],
])('a reply with no answer in it, sent %s', (_how, keys) => {
  const said = (message: object) => ({ body: { choices: [{ message, finish_reason: 'stop' }] } });

  test.each([
    ['null content', said({ content: null })],
    ['a refusal', said({ content: null, refusal: 'No.' })],
    ['a refusal part', said({ content: [{ type: 'refusal', refusal: 'No.' }] })],
    ['only a think block', '<think>The customer asks. I wonder. And more.</think>\n'],
    ['only reasoning', { reasoning: 'I wonder.' }],
  ])('is not accepted as %s, though no rule forbids that', async (_what, draft) => {
    const policy = { ...keys, mandatory: [{ type: 'not-contains', text: BAD }] };
    const { refused } = await proxied({ drafts: [draft], policy });
    expect(await refused({ stream: true })).toMatchObject({ status: 400, type: 'answer_not_accepted' });
  });
});
