import { AIMessage, HumanMessage, SystemMessage, ToolMessage } from '@langchain/core/messages';
import { describe, expect, test } from 'vitest';
import { conversationBefore, readConversation, requestOf } from '../../src/text/conversation/read.js';
import { reportsError } from '../../src/text/conversation/results.js';

const args = { order: 7 };
const json = JSON.stringify(args);
const text = (value: string, type = 'text') => [{ type, text: value }];
const system = { role: 'system', content: 'Be kind.' };
const user = { role: 'user', content: 'Refund 7.' };
const langChain = (failed: boolean) => [
  new SystemMessage('Be kind.'),
  new HumanMessage('Refund 7.'),
  new AIMessage({
    content: [{ type: 'tool_use', id: 'a', name: 'refund', input: args }],
    tool_calls: [{ id: 'a', name: 'refund', args }],
  }),
  new ToolMessage({ tool_call_id: 'a', content: 'Noted', status: failed ? 'error' : 'success' }),
];

const PROTOCOLS: Record<string, (failed: boolean) => unknown[]> = {
  'Responses items': (failed) => [
    { type: 'message', role: 'developer', content: text('Be kind.', 'input_text') },
    user,
    { type: 'reasoning', summary: [] },
    { type: 'function_call', id: 'fc', call_id: 'a', name: 'refund', arguments: json },
    { type: 'function_call_output', call_id: 'a', output: 'Noted', status: failed ? 'incomplete' : 'completed' },
  ],
  'a hosted MCP call': (failed) => [
    system,
    user,
    { type: 'mcp_call', id: 'm', name: 'refund', arguments: json, [failed ? 'error' : 'output']: 'Noted' },
  ],
  Anthropic: (failed) => [
    system,
    { role: 'user', content: text('Refund 7.') },
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Hm.' },
        { type: 'tool_use', id: 'a', name: 'refund', input: args },
      ],
    },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: text('Noted'), is_error: failed }] },
  ],
  'the AI SDK': (failed) => [
    system,
    user,
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId: 'a', toolName: 'refund', input: args }] },
    {
      role: 'tool',
      content: [
        { type: 'tool-result', toolCallId: 'a', output: { type: failed ? 'error-text' : 'text', value: 'Noted' } },
      ],
    },
  ],
  "the AI SDK's UI": (failed) => [
    system,
    { role: 'user', parts: text('Refund 7.') },
    {
      role: 'assistant',
      parts: [
        { type: 'step-start' },
        {
          type: 'tool-refund',
          toolCallId: 'a',
          input: args,
          ...(failed ? { state: 'output-error', errorText: 'Noted' } : { state: 'output-available', output: 'Noted' }),
        },
      ],
    },
  ],
  LangChain: langChain,
  'LangChain as JSON': (failed) => JSON.parse(JSON.stringify(langChain(failed))),
  'LangChain as stored': (failed) => langChain(failed).map((message) => message.toDict()),
};

describe.each(Object.entries(PROTOCOLS))('%s', (_, messages) => {
  test.each([false, true])('gives the request, and the call with its error flag %s', (failed) => {
    expect(requestOf(readConversation(messages(failed)))).toMatchObject({
      input: 'Refund 7.',
      evidence: [{ id: 'system-0', text: 'Be kind.' }, { text: 'Noted' }],
      toolCalls: [{ name: 'refund', arguments: args, result: 'Noted', ok: !failed }],
    });
  });
});

const calling = (...calls: [id: string, name: string][]) => ({
  role: 'assistant',
  content: null,
  tool_calls: calls.map(([id, name]) => ({ id, type: 'function', function: { name, arguments: json } })),
});
const answering = (id: string, content: string) => ({ role: 'tool', tool_call_id: id, content });

test('results find their calls in any order, and a call that was never answered has failed', () => {
  const { calls, unpaired } = readConversation([
    calling(['a', 'lost']),
    user,
    calling(['a', 'first'], ['b', 'second']),
    answering('b', '2'),
    answering('a', '1'),
    answering('z', '3'),
  ]);
  expect(calls).toMatchObject([
    { name: 'lost', ok: false, index: 0 },
    { name: 'first', result: '1', ok: true, index: 2, answered: { index: 4 } },
    { name: 'second', result: '2', ok: true, index: 2, answered: { index: 3 } },
  ]);
  expect(unpaired).toEqual([5]);
});

test('the conversation before a call holds nothing that came later', () => {
  const conversation = readConversation([
    user,
    calling(['a', 'find']),
    answering('a', 'Paid.'),
    calling(['b', 'refund']),
    answering('b', 'Done.'),
    { role: 'user', content: 'Yes, I confirm.' },
  ]);
  expect(requestOf(conversationBefore(conversation, conversation.calls[1]?.position ?? 0))).toEqual({
    input: 'Refund 7.',
    evidence: [{ id: 'tool-2', text: 'Paid.' }],
    toolCalls: [{ name: 'find', arguments: args, result: 'Paid.', ok: true }],
  });
});

test('a part that is not text is reported, and a message that cannot be read is named', () => {
  const picture = { role: 'user', content: [...text('See'), { type: 'image_url' }, ...text('this.')] };
  expect(readConversation([picture])).toMatchObject({
    turns: [{ content: 'See\nthis.' }],
    omitted: [{ index: 0, type: 'image_url' }],
  });
  expect(() => readConversation([user, { content: 'Hi' }])).toThrow('messages[1] has no role');
  expect(() => readConversation('Hi')).toThrow('must be a list');
});

test.each([
  "requests.exceptions.ConnectionError: HTTPSConnectionPool(host='pay')",
  'httpx.ReadTimeout: The read operation timed out',
  'java.net.SocketTimeoutException',
  "KeyError('order')",
  'Net::OpenTimeout (execution expired)',
  'Traceback (most recent call last):\n  File "a.py"',
  '500 Internal Server Error',
  'HTTP/1.1 503',
  '404 Client Error: Not Found for url: https://example.com',
  '<html>\n<head><title>502 Bad Gateway</title></head>',
  'connect ECONNREFUSED 10.0.0.1:443',
  '<tool_use_error>No such tool</tool_use_error>',
  'Request failed with status code 429',
  '"Error: declined"',
])('%j is a failure of any tool', (result) => {
  expect([reportsError({ name: 'refund', result }), reportsError({ name: 'get_order', result })]).toEqual([true, true]);
});

test.each(['500 Main Street', '404', '500 points were added.', 'example.com: renewed', 'Errors: 0', 'HTTP 200 OK'])(
  '%j is no failure',
  (result) => expect(reportsError({ name: 'refund', result })).toBe(false),
);

test('a look-up may report a failure that it found, or answer no', () => {
  const fails = (name: string, readOnly?: boolean) => reportsError({ name, result: false }, readOnly);
  expect(['in_stock', 'userExists', 'stripe.get_refund', 'refund_status'].filter((name) => fails(name))).toEqual([]);
  expect(['refund', 'update_status', 'check_and_refund', 'issue_check'].filter((name) => !fails(name))).toEqual([]);
  expect([fails('stocked', true), fails('get_refund', false)]).toEqual([false, true]);
});
