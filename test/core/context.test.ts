import { expect, test } from 'vitest';
import { evidenceTexts, toContext } from '../../src/core/context.js';
import { identifyCriteria } from '../../src/core/criterion.js';

test("a context is a frozen copy, and the caller's own stays free", () => {
  const given = { evidence: ['a', { text: 'b' }], metadata: { key: 1 }, input: null };
  const context = toContext(given);
  given.evidence[1].text = 'changed';
  given.evidence.push('c');
  expect(evidenceTexts(context.evidence)).toEqual(['a', 'b']);
  for (const part of [context, context.evidence, context.evidence[1], context.metadata]) {
    expect(Object.isFrozen(part)).toBe(true);
  }
  expect(context).not.toHaveProperty('input');
  expect(toContext(context)).toBe(context);
});

test.each([
  ['output', {}],
  ['evidence', 'text'],
  ['evidence', Array(1)],
  ['messages', [{ role: 'user' }]],
  ['toolCalls', [{ name: 'a', ok: 'false' }]],
  ['criteria', [1]],
  ['execution', { status: 'DONE' }],
  ['metadata', []],
])('a wrong %s is refused by name', (field, value) => {
  expect(() => toContext({ [field]: value })).toThrow(`context.${field} must be`);
});

test('criteria get ids by position that clash with no given id', () => {
  const criteria = identifyCriteria(['a', { text: 'b', id: 'c1' }, { text: 'c', id: null, onFail: 'review' }]);
  expect(criteria).toEqual([
    { text: 'a', id: 'c1_' },
    { text: 'b', id: 'c1' },
    { text: 'c', id: 'c3', onFail: 'review' },
  ]);
});

const twice = { text: 'a', id: 'x' };
test.each([
  [[' '], /not blank/],
  [[{ id: 'x' }], /with a "text"/],
  [[{ text: 'a', onfail: 'reject' }], /unknown field "onfail"/],
  [[{ text: 'a', onFail: 'stop' }], /onFail must be/],
  [[twice, twice], /the id "x"/],
])('the criteria %j are refused', (criteria, message) => {
  expect(() => identifyCriteria(criteria)).toThrow(message);
});

test('a field named __proto__ stays a field, and lends the context nothing', () => {
  const context = toContext(JSON.parse('{"__proto__":{"output":"a"},"metadata":{"__proto__":{"role":"admin"}}}'));
  expect([context.output, context.metadata.role]).toEqual([undefined, undefined]);
  expect(Object.keys(context.metadata)).toEqual(['__proto__']);
});
