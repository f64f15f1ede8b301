import { expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { onlyTools, toolCalled, toolsSucceeded } from '../../src/judges/rules/tools.js';

const call = (name, ok = true, rest = {}) => ({ name, ok, ...rest });
const refund = (given, ok = true) => call('refund', ok, { arguments: given });
const order = toolCalled('refund', { arguments: { order: { id: 7 }, tags: ['a'] } });
const RIGHT = { order: { id: 7, shop: 'x' }, tags: ['a'], note: 'more' };
const circular = {};
circular.self = circular;

test.each([
  [toolsSucceeded(), [], 'PASS', 'No tool was called'],
  [toolsSucceeded(), [call('a')], 'PASS', 'succeeded'],
  [
    toolsSucceeded(),
    [call('a'), call('b', false, { result: new Error('denied') })],
    'FAIL',
    '"b" failed with "denied"',
  ],
  [toolsSucceeded(), [call('b', false, { result: circular })], 'FAIL', '"b" failed'],
  [toolCalled('a'), [], 'FAIL', 'never called'],
  [toolCalled('a'), [call('a', false), call('b')], 'FAIL', 'Make a successful call'],
  [toolCalled('a'), [call('a', false), call('a')], 'PASS', 'succeeded'],
  [order, [refund(RIGHT)], 'PASS', 'succeeded'],
  [order, [refund(JSON.stringify(RIGHT))], 'PASS', 'succeeded'],
  [order, [refund({ ...RIGHT, order: { id: '7' } })], 'FAIL', 'last called with {"order":{"id":"7"}'],
  [order, [refund({ ...RIGHT, tags: ['a', 'b'] })], 'FAIL', 'last called with'],
  [order, [refund(RIGHT, false), refund({})], 'FAIL', 'Make a successful call'],
  [order, [refund(undefined)], 'FAIL', 'last called with {}'],
  [onlyTools(['a']), [], 'PASS', 'No tool outside'],
  [onlyTools(['a']), [call('a'), call('b', false)], 'FAIL', 'Use only "a": calling "b" is not allowed'],
  [onlyTools([]), [call('a')], 'FAIL', 'Use no tool'],
])('tool calls are judged with a reason (case %#)', async (judge, toolCalls, status, reason) => {
  expect(await judge.evaluate({ toolCalls })).toMatchObject({ status, reasoning: expect.stringContaining(reason) });
});

test.each([toolsSucceeded(), toolCalled('a'), onlyTools([])])('$name errs without toolCalls', async (judge) => {
  const judgment = await judge.evaluate({ output: 'Done.' });
  expect(judgment).toMatchObject({ status: 'ERROR', reasoning: expect.stringContaining('context.toolCalls') });
});

test('the arguments are part of the fingerprint', () => {
  const judges = [undefined, null, {}, { a: 1 }].map((given) => toolCalled('a', { arguments: given }));
  expect(new Set(judges.map((judge) => judge.fingerprint)).size).toBe(4);
});

test.each([
  () => toolCalled(''),
  () => toolCalled('a', { args: {} }),
  () => toolCalled('a', { arguments: { id: /7/ } }),
  () => toolCalled('a', { arguments: circular }),
  () => onlyTools(),
])('wrong configuration is refused at construction: %s', (build) => {
  expect(build).toThrow(ConfigError);
});
