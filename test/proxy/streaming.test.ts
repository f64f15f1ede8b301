import Anthropic from '@anthropic-ai/sdk';
import fc from 'fast-check';
import type OpenAI from 'openai';
import { describe, expect, test, vi } from 'vitest';
import type { MockRequest } from '../support/mock-provider.js';
import { BAD, BAD_DRAFT, proxied } from './proxied.js';

const POLICY = { stream: 'sentences', mandatory: [{ type: 'not-contains', text: BAD }] };
const OPENING = 'Thank you for asking. Returns take 14 days.';
const messages = [{ role: 'user', content: 'How long do returns take?' }] as const;

/** Each protocol's stream as its official client reads it: the pieces of text, in order. */
const READERS = {
  async *'chat completions'(client: OpenAI) {
    for await (const { choices } of await client.chat.completions.create({ model: 'any', messages, stream: true })) {
      if (choices[0]?.delta.content) yield choices[0].delta.content;
    }
  },
  async *Responses(client: OpenAI) {
    for await (const event of client.responses.stream({ model: 'any', input: messages[0].content })) {
      if (event.type === 'response.output_text.delta') yield event.delta;
    }
  },
  async *Messages(client: OpenAI) {
    const anthropic = new Anthropic({ baseURL: new URL(client.baseURL).origin, apiKey: 'any' });
    for await (const event of anthropic.messages.stream({ model: 'any', max_tokens: 99, messages })) {
      if (event.type === 'content_block_delta') yield event.delta.text;
    }
  },
};

async function readAll(pieces: AsyncIterable<string>) {
  let text = '';
  try {
    for await (const piece of pieces) text += piece;
    return { text };
  } catch (error) {
    return { text, error };
  }
}

describe.each(Object.entries(READERS))('a verified stream of %s', (_protocol, read) => {
  test('mends a false sentence without showing it, and stores what was shown', async () => {
    const drafts = [`${OPENING} ${BAD_DRAFT} Goodbye.`, 'Post is free.'];
    const { client, runs, get } = await proxied({ drafts, policy: POLICY });
    const { text, error } = await readAll(read(client));
    expect([text, error]).toEqual([`${OPENING} Post is free.`, undefined]);
    const [{ id }] = await runs();
    expect(await (await get(`/v1/runs/${id}`)).json()).toMatchObject({
      status: 'ACCEPTED',
      response: text,
      attempts: 2,
    });
  });

  test('shows a sentence while the generator still writes, and stops it when the reader leaves', async () => {
    const drafts = [{ text: `${OPENING} ${'More follows here. '.repeat(9)}`, stall: 'body' as const }];
    const { client, written, runs } = await proxied({ drafts, policy: POLICY });
    for await (const piece of read(client)) {
      expect(piece).toMatch(/^Thank you for asking\./);
      break;
    }
    await written[0]?.closed;
    await vi.waitFor(async () => expect(await runs()).toMatchObject([{ reason: 'cancelled' }]), 10_000);
  });

  test('ends in an error that the client raises, or in the fallback', async () => {
    const drafts = [`${OPENING} ${BAD_DRAFT}`];
    const policy = { ...POLICY, maxAttempts: 1 };
    const { text, error } = await readAll(read((await proxied({ drafts, policy })).client));
    expect([text.trim(), String(error)]).toEqual([OPENING, expect.stringContaining('No answer was accepted')]);
    const kind = await proxied({ drafts, policy: { ...policy, fallback: 'Please call us.' } });
    expect(await readAll(read(kind.client))).toEqual({ text: expect.stringMatching(/14 days\.\s+Please call us\.$/) });
  });

  test('keeps the HTTP status of an error that comes before any text', async () => {
    const { client } = await proxied({ drafts: [BAD_DRAFT], policy: { ...POLICY, maxAttempts: 1 } });
    expect(await readAll(read(client))).toMatchObject({ text: '', error: { status: 400 } });
  });
});

test('no reply holds a word that only a refused draft had', async () => {
  const SECRET = /quokka/i;
  const refused = `Use the QUOKKA code ${BAD}.`;
  const call = (order: unknown) => ({ reasoning: 'Hm.', toolCalls: [{ name: 'refund', arguments: { order } }] });
  const STEPS = {
    refused: () => refused,
    late: () => `That is a good question. ${refused}`,
    cutOff: () => ({ text: `Use the QUOKKA ${BAD}`, finish: 'length' as const }),
    good: () => 'Returns take 14 days.',
    denied: () => ({ ...call('QUOKKA'), text: refused }),
    // Models think aloud about what they were told, and providers echo what they were sent.
    called: (prompt: string) => ({ ...call(7), text: refused, reasoning: prompt }),
    echoed: (prompt: string) => ({ error: prompt.slice(-250) }),
    down: (prompt: string) => ({ status: 404, error: prompt.slice(-250) }),
  };
  let steps: (keyof typeof STEPS)[] = [];
  let verdict = 'NOT_SATISFIED';
  const drafts = ({ body }: MockRequest) => STEPS[steps.shift() ?? 'refused'](JSON.stringify(body.messages));
  const judge = ({ prompt }: MockRequest) => {
    if (!SECRET.test(prompt)) return { results: 'SATISFIED' };
    return verdict === 'error' ? { error: 'Not quokka.' } : { results: verdict, because: 'Quokka is invented.' };
  };
  const actions = { refund: { mandatory: [{ criterion: 'Is a real order.' }] } };
  const mandatory = [{ criterion: 'Is true.', incremental: true }];
  const policies = { whole: { actions, mandatory }, live: { actions, mandatory, stream: 'sentences' } };
  const { post, get } = await proxied({ drafts, judge, policies });
  const BODIES = {
    '/v1/chat/completions': { messages, tools: [{ type: 'function', function: { name: 'refund' } }] },
    '/v1/responses': { input: messages, tools: [{ type: 'function', name: 'refund' }] },
    '/v1/messages': { messages, tools: [{ name: 'refund', input_schema: {} }] },
  };
  const cases = fc.record({
    script: fc.array(fc.constantFrom(...Object.keys(STEPS)), { maxLength: 3 }),
    said: fc.constantFrom('NOT_SATISFIED', 'NOT_SURE', 'error'),
    path: fc.constantFrom(...Object.keys(BODIES)),
    model: fc.constantFrom('whole', 'live'),
    stream: fc.boolean(),
  });
  let user = 0;
  const statuses = new Set();
  await fc.assert(
    fc.asyncProperty(cases, async ({ script, said, path, model, stream }) => {
      [steps, verdict] = [[...script], said];
      const response = await post(path, {
        ...BODIES[path],
        model,
        stream,
        user: `${user++}`,
        metadata: { user_id: `${user}` },
      });
      const text = await response.text();
      const unsealed = [...text.matchAll(/veridict:([\w+/=]+)/g)].map(([, sealed]) => Buffer.from(sealed, 'base64'));
      expect(`${text} ${unsealed} ${[...response.headers]}`).not.toMatch(SECRET);
      const run = await (await get(`/v1/runs/${response.headers.get('x-veridict-run-id')}`)).json();
      statuses.add(run.status);
    }),
    { numRuns: 120 },
  );
  expect([...statuses].sort()).toEqual(['ACCEPTED', 'FAILED', 'HUMAN_REVIEW', 'TOOL_CALLS']);
}, 60_000);

test('sentences that were shown before a call are stored with the run', async () => {
  const calling = (text: string, name: string) => ({ text, toolCalls: [{ name, arguments: {} }], tokenMs: 5 });
  const drafts = [
    calling(`${OPENING} I will erase the order now.`, 'erase'),
    calling('That did not work. There is another way. I will look it up now.', 'lookup'),
  ];
  const { client, get } = await proxied({ drafts, policy: { ...POLICY, actions: { lookup: { readOnly: true } } } });
  const anthropic = new Anthropic({ baseURL: new URL(client.baseURL).origin, apiKey: 'any' });
  const tools = ['erase', 'lookup'].map((name) => ({ name, input_schema: { type: 'object' } }));
  const { id, content } = await anthropic.messages
    .stream({ model: 'any', max_tokens: 99, messages, tools })
    .finalMessage();
  expect(content).toMatchObject([
    { text: expect.stringMatching(/^Thank you.*\n\nThat did not work/s) },
    { type: 'tool_use', name: 'lookup' },
  ]);
  expect(await (await get(`/v1/runs/${id}`)).json()).toMatchObject({ status: 'TOOL_CALLS', released: content[0].text });
});
