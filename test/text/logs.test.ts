import { Document } from '@langchain/core/documents';
import { expect, test } from 'vitest';
import { factsMatch, fromMessages, type GenerationRequest, selfEvaluating } from '../../src/index.js';
import { readLog } from '../../src/text/conversation/context.js';
import { running } from '../server/running.js';

const user = (content: unknown) => ({ role: 'user', content });
const bot = (content: unknown) => ({ role: 'assistant', content });
const calling = bot([{ type: 'tool_use', id: 'a', name: 'get_bill', input: {} }]);
const answer = user([{ type: 'tool_result', tool_use_id: 'a', content: 'Due: $31' }]);
const BILL = [{ role: 'system', content: 'Be kind.' }, user('My bill?'), calling, answer];
const CALL = { name: 'get_bill', arguments: {}, result: 'Due: $31', ok: true };

test("a log's last reply is the output, and the question before it the input", () => {
  expect(fromMessages([user('Hi.'), bot('Hello.'), ...BILL, bot('$31.')], { evidence: ['Own.'] })).toEqual({
    input: 'My bill?',
    output: '$31.',
    messages: [user('Hi.'), bot('Hello.')],
    evidence: ['Own.', { id: 'system-2', text: 'Be kind.' }],
    toolCalls: [CALL],
  });
});

test('a log that awaits an answer has no output, unless its last reply is asked for', () => {
  const messages = [...BILL, bot('$31.'), user('Bye.')];
  expect([readLog({ messages: BILL }).context.output, readLog({ messages }).context.output]).toEqual([
    undefined,
    undefined,
  ]);
  expect(readLog({ messages }, { lastReply: true }).context).toMatchObject({ input: 'My bill?', output: '$31.' });
});

test('a log that ends in a call has an empty reply, and never an earlier one', () => {
  expect(fromMessages([user('Hi.'), bot('Hello.'), user('My bill?'), calling]).output).toBe('');
});

test('plain turns beside a question of their own stay as they are', () => {
  const given = { input: 'And now?', messages: [user('Hi.'), bot('Hello.')] };
  expect(readLog(given).context).toEqual(given);
});

test("run() takes a protocol's messages and LangChain's documents, and keeps the expected answer from the generator", async () => {
  const seen: GenerationRequest[] = [];
  const generate = (request: GenerationRequest) => (seen.push(request) ? 'You owe $31, and $2 postage.' : '');
  const assistant = selfEvaluating({ generate, mandatory: [factsMatch()] });
  const evidence = [new Document({ pageContent: 'Postage is $2.', metadata: { source: 'faq.md' } })];
  expect((await assistant.run({ messages: BILL, evidence, expected: 'SECRET' })).status).toBe('ACCEPTED');
  expect(seen).toMatchObject([
    { input: 'My bill?', messages: [BILL[0]], priorToolCalls: [CALL], evidence: [{ id: 'faq.md' }] },
  ]);
  expect(JSON.stringify(seen)).not.toContain('SECRET');
  await expect(assistant.run({ messages: [user([{ type: 'image' }])] })).rejects.toThrow('only text');
});

test('the routes read the same messages', async () => {
  const { post, get } = await running({ policies: { facts: { mandatory: [{ type: 'facts-match' }] } } });
  const judged = async (reply: string) =>
    (await post('/v1/judgments', { messages: [...BILL, bot(reply)] })).body.status;
  expect([await judged('You owe $31.'), await judged('You owe $99.')]).toEqual(['PASS', 'FAIL']);
  const { body } = await post('/v1/runs', { messages: BILL, evidence: [{ page_content: 'Open daily.' }] });
  expect((await get(`/v1/runs/${body.id}/record`)).body.request).toMatchObject({
    input: 'My bill?',
    toolCalls: [CALL],
    evidence: [{ text: 'Open daily.' }],
  });
  expect(await post('/v1/runs', { messages: [{ text: 'Hi' }] })).toMatchObject({ status: 400 });
  expect((await post('/v1/runs', { input: 'Hi', extends: 1 })).body.message).not.toContain('did you mean');
});
