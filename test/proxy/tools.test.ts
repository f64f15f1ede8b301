import { describe, expect, test } from 'vitest';
import type { Policy } from '../../src/policy/index.js';
import { scriptedModel } from '../../src/testing/index.js';
import { BAD, BAD_DRAFT, GOOD_DRAFT, proxied, QUESTION } from './proxied.js';

const parameters = { type: 'object', properties: { order: { type: 'number' } } };
const REFUND = { type: 'function', function: { name: 'refund', description: 'Pays back.', parameters } } as const;
const tools = [REFUND, { type: 'function', function: { name: 'hours' } }] as const;
const CALLS = { text: BAD_DRAFT, toolCalls: [{ name: 'refund', arguments: { order: 7 } }] };
const PASSED_ON = {
  finish_reason: 'tool_calls',
  message: {
    content: null,
    tool_calls: [{ id: expect.any(String), type: 'function', function: { name: 'refund', arguments: '{"order":7}' } }],
  },
};

const afterCall = (result: string) => [
  ...QUESTION.messages,
  { role: 'assistant', tool_calls: [{ id: 'c1', type: 'function', function: { name: 'refund', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: 'c1', content: result },
];

describe.each([
  {
    vendor: 'openai',
    forced: { tools, tool_choice: { type: 'function', function: { name: 'refund' } } },
    history: /"tool_calls":\[\{"id":"call_0".*"role":"tool","tool_call_id":"call_0","content":"Paid 7\."/,
  },
  {
    vendor: 'anthropic',
    forced: { tools: [{ input_schema: parameters }, {}], tool_choice: { type: 'tool', name: 'refund' } },
    history: /"tool_use","id":"toolu_0".*"input":\{"order":7\}.*"tool_result","tool_use_id":"toolu_0"/,
  },
  {
    vendor: 'google',
    forced: { toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['refund'] } } },
    history: /"functionCall".*"args":\{"order":7\}.*"functionResponse".*Paid 7\./,
  },
  {
    vendor: 'ollama',
    forced: { tools: [REFUND] },
    history: /"arguments":\{"order":7\}.*"role":"tool","tool_name":"refund","content":"Paid 7\."/,
  },
])('a generator at $vendor', ({ vendor, forced, history }) => {
  const policy = { generator: `${vendor}:writer` };

  test.each([false, true])("serves the client's own tool loop (stream: %s)", async (stream) => {
    const { client, written, judged, runs } = await proxied({ drafts: [CALLS, GOOD_DRAFT], policy });
    const pay = ({ order }: { order: number }) => `Paid ${order}.`;
    const runnable = { ...REFUND, function: { ...REFUND.function, function: pay, parse: JSON.parse } };
    const runner = client.chat.completions.runTools({ ...QUESTION, tools: [runnable], stream } as never);
    expect(await runner.finalContent()).toBe(GOOD_DRAFT);
    expect(JSON.stringify(runner.allChatCompletions())).not.toContain(BAD);
    expect(JSON.stringify(written[1]?.body)).toMatch(history);
    expect(judged).toHaveLength(1);
    expect(judged[0]?.prompt).toContain('{"name":"refund","arguments":{"order":7},"ok":true,"result":"Paid 7."}');
    expect(await runs()).toMatchObject([{ status: 'ACCEPTED' }, { status: 'TOOL_CALLS' }]);
  });

  test('is told of tool_choice, and its calls are no verified answer', async () => {
    const { ask, written, runs } = await proxied({ drafts: [CALLS], policy });
    const { data, response } = await ask({ tools, tool_choice: { type: 'function', function: { name: 'refund' } } });
    expect(data.choices).toMatchObject([PASSED_ON]);
    expect(written[0]?.body).toMatchObject(forced);
    expect(response.headers.get('x-veridict-status')).toBe('TOOL_CALLS');
    expect(await runs()).toMatchObject([{ id: data.id, status: 'TOOL_CALLS', reason: 'tool_calls' }]);
  });

  test('does not get calls out that were cut off', async () => {
    const { refused } = await proxied({ drafts: [{ ...CALLS, finish: 'length' }], policy });
    expect(await refused({ tools })).toMatchObject({ type: 'answer_not_accepted' });
  });

  test('reads earlier results in a request that offers no tools', async () => {
    const { ask, written } = await proxied({ policy });
    await ask({ messages: afterCall('Paid 7.') });
    expect(written[0]?.prompt).toContain('Paid 7.');
  });
});

test('calls in place of a revision pass through, and are stored with the refused draft', async () => {
  const { ask, runs } = await proxied({ drafts: [BAD_DRAFT, CALLS] });
  const { data } = await ask({ tools });
  expect(data).toMatchObject({ choices: [PASSED_ON], usage: { total_tokens: 45 } });
  expect(await runs()).toMatchObject([{ id: data.id, status: 'TOOL_CALLS', attempts: 2 }]);
});

test.each([
  [
    'openai',
    { choices: [{ message: { reasoning_content: 'Hm.', tool_calls: [{ function: { name: 'refund' } }] } }] },
    /"reasoning_content":"Hm\."/,
  ],
  [
    'google',
    {
      candidates: [
        {
          content: { parts: [{ functionCall: { name: 'refund', args: {} }, thoughtSignature: 'c2ln' }] },
          finishReason: 'STOP',
        },
      ],
    },
    /"thoughtSignature":"c2ln"/,
  ],
])('what %s adds to a call comes back to it', async (vendor, body, returned) => {
  const { ask, written } = await proxied({ drafts: [{ body }, GOOD_DRAFT], policy: { generator: `${vendor}:writer` } });
  const { message } = (await ask({ tools })).data.choices[0];
  const result = { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'Paid.' };
  await ask({ tools, messages: [...QUESTION.messages, { ...message, parsed: null }, result] });
  expect(JSON.stringify(written[1]?.body)).toMatch(returned);
  expect(JSON.stringify(written[1]?.body)).not.toContain('parsed');
});

test('a claim of an action that failed is not accepted', async () => {
  const policy = { mandatory: [{ type: 'actions-verified' }] };
  const { ask, refused } = await proxied({ drafts: ['I have refunded your order.'], policy });
  expect(await refused({ messages: afterCall('Error: declined') })).toMatchObject({ type: 'answer_not_accepted' });
  expect((await ask({ messages: afterCall('Refunded.') })).response.status).toBe(200);
});

test('text where a call is required, and a call where none is allowed, are errors', async () => {
  const { refused } = await proxied({ drafts: [GOOD_DRAFT, CALLS] });
  expect((await refused({ tools, tool_choice: 'required' })).message).toMatch(/^502 .*called no tool/);
  expect(await refused({ tools, tool_choice: 'none' })).toMatchObject({ status: 502 });
});

test("a provider's word that its model has no tools reaches the caller", async () => {
  const drafts = [{ error: 'writer does not support tools' }];
  const { refused } = await proxied({ drafts, policy: { generator: 'ollama:writer' } });
  expect((await refused({ tools })).message).toMatch(/^400 .*does not support tools/);
});

test('an embedded generator refuses tools, reads earlier results as text, and honours stop', async () => {
  const generate = scriptedModel(() => 'Paid. END More.', { embedded: { engine: 'llama', isDefault: true } });
  const adapt = (policy: Policy) => ({ ...policy, loop: async () => ({ ...(await policy.loop()), generate }) });
  const { ask, refused } = await proxied({ adapt });
  expect((await refused({ tools })).message).toMatch(/^400 .*cannot call tools/);
  const { data } = await ask({ tools, tool_choice: 'none', stop: 'END', messages: afterCall('Paid 7.') });
  expect(data.choices[0]?.message.content).toBe('Paid.');
  expect(generate.requests[0]?.messages.at(-1)).toEqual({ role: 'user', content: expect.stringContaining('Paid 7.') });
});
