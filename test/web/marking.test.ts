import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Judgment } from '../../src/core/judgment.js';
import { sourcesOf as judgesSources } from '../../src/judges/grounding/sources.js';
import { claimsOf } from '../../web/src/claims/claims.js';
import { segmentsOf } from '../../web/src/claims/segments.js';
import { locate, sourcesOf } from '../../web/src/claims/sources.js';
import { axisTop } from '../../web/src/dashboard/scale.js';
import { percent } from '../../web/src/format.js';
import { compare } from '../../web/src/runs/compare.js';

const check = (name: string, status: string, rest = {}) =>
  ({ name, status, reasoning: name, checks: [], ...rest }) as Judgment;

test('marks may overlap or overrun, and each character is still shown once, under the marks that cover it', () => {
  const stretch = fc.record({ start: fc.integer({ min: -3, max: 25 }), end: fc.integer({ min: -3, max: 25 }) });
  fc.assert(
    fc.property(fc.string({ minLength: 1, maxLength: 20 }), fc.array(stretch), (text, stretches) => {
      const segments = segmentsOf(text, stretches, (one) => one);
      expect(segments.map((segment) => segment.text).join('')).toBe(text);
      for (const segment of segments) {
        for (let at = segment.start; at < segment.end; at++)
          expect(segment.items).toEqual(stretches.filter(({ start, end }) => start <= at && at < end));
      }
    }),
  );
});

test('doubts are the innermost checks that did not pass, numbered in reading order', () => {
  const sources = sourcesOf({ evidence: ['Hello.', { id: 'fees', text: 'Note. Labels cost $6.' }] });
  const passage = { id: 'fees', text: 'Labels cost $6.' };
  const claims = claimsOf(
    'Hello. Labels cost $4.',
    [
      check('tone', 'ABSTAIN', { span: { start: 5, end: 500 } }),
      check('grounded', 'FAIL', {
        checks: [
          check('first', 'PASS', { span: { start: 0, end: 6 }, passage: { text: 'Hello.' } }),
          check('second', 'FAIL', { span: { start: 7, end: 22 }, passage }),
        ],
      }),
      check('facts', 'FAIL', { checks: [check('amount', 'FAIL', { span: { start: 19, end: 21 } })] }),
      check('not', 'PASS', { checks: [check('contains', 'FAIL', { span: { start: 0, end: 2 } })] }),
    ],
    sources,
  );
  expect(claims.map(({ number, judge, check }) => [number, judge, check.name])).toEqual([
    [1, 'facts', 'amount'],
    [2, 'grounded', 'second'],
    [3, 'tone', 'tone'],
    [undefined, 'grounded', 'first'],
  ]);
  expect(claims[1]?.place).toEqual({ source: sources[1], start: 6, end: 21 });
  expect(claims[2]?.span).toBeUndefined();
});

test("a passage that a judge cites from a tool's result is found in the call that succeeded", () => {
  const call = { name: 'lookup', result: { total: 140 } };
  const context = { toolCalls: [false, true].map((ok) => ({ ...call, ok })) };
  const sources = sourcesOf(context);
  const [cited] = judgesSources(context);
  expect(cited && locate(cited, sources)).toEqual({ source: sources[1], start: 0, end: 'total: 140'.length });
});

test('a comparison keeps an amount whole and joins a rewritten phrase', () => {
  expect(compare('It costs $1,200.50 at most.', 'It costs $1,200.75 or more.')).toEqual([
    { removed: '', added: '', kept: 'It costs ' },
    { removed: '$1,200.50 at most', added: '$1,200.75 or more', kept: '.' },
  ]);
});

test('both drafts can be read back from their comparison, however much they differ', () => {
  const readBack = (before: string, after: string) => {
    const parts = compare(before, after);
    expect(parts.map(({ removed, kept }) => removed + kept).join('')).toBe(before);
    expect(parts.map(({ added, kept }) => added + kept).join('')).toBe(after);
  };
  const text = fc.string({ unit: fc.constantFrom('a', 'b ', ' ', '\n', '$4', '.', '返', '😀') });
  fc.assert(fc.property(text, text, readBack));
  readBack('old '.repeat(2000), 'new '.repeat(2000));
});

test('an axis reaches its highest value, with a whole number at its middle', () => {
  fc.assert(
    fc.property(fc.nat(10_000_000), (highest) => axisTop(highest) >= highest && Number.isInteger(axisTop(highest) / 2)),
  );
});

test('a rate is never rounded to none or to all', () => {
  expect([0, 0.0001, 0.125, 0.9999, 1].map(percent)).toEqual(['0%', '<0.1%', '12.5%', '>99.9%', '100%']);
});

test('of two calls of one tool that hold a passage, the one that the claim is about is marked', () => {
  const track = (order: string, result: unknown) => ({ name: 'track', arguments: { order }, result, ok: true });
  const placeOf = (draft: string, text: string, toolCalls: ReturnType<typeof track>[]) => {
    const doubt = check('grounded', 'FAIL', {
      span: { start: 0, end: draft.length },
      passage: { id: 'tool:track', text },
    });
    return claimsOf(draft, [doubt], sourcesOf({ toolCalls }))[0]?.place?.source.title;
  };
  const alike = [track('A17', { status: 'late' }), track('B42', '{"status": "late"}')];
  expect(placeOf('Order B42 has arrived.', '"status":"late"', alike)).toBe('track, call 2');
  expect(placeOf('Order A17 has arrived.', 'track succeeded: status: late', alike)).toBe('track, call 1');
  const totals = [track('A17', { total: 14 }), track('B42', { total: 140 })];
  expect(placeOf('It is $15.', 'total: 14', totals)).toBe('track, call 1');
});

test('a record that a judge retold in sentences is marked in the call that holds it', () => {
  const found = (...orders: [string, number][]) => ({
    name: 'orders',
    result: { orders: orders.map(([orderId, total]) => ({ orderId, placed: '2026-06-03', total })) },
    ok: true,
  });
  const context = { toolCalls: [found(['A17', 14]), found(['C3', 9], ['B42', 140], ['D8', 7])] };
  const text = 'Among the orders: The order id is B42. The placed is Wednesday, June 3, 2026. The total is 140.';
  const sources = sourcesOf(context);
  const place = locate({ id: 'tool:orders', text }, sources);
  expect(place?.source).toBe(sources[1]);
  expect(place?.source.text.slice(place.start, place.end)).toMatch(/^- orderId: B42\s+placed: \S+\s+total: 140$/);
  expect(locate({ id: 'tool:orders', text: 'The parcel is late.' }, sources)).toBeUndefined();
});

test("a tool's result is shown as lines of names and values", () => {
  const result = '{"id": 7, "items": [{"sku": "a", "gift": false}], "note": ""}';
  expect(sourcesOf({ toolCalls: [{ name: 'order', ok: true, result }] })[0]?.text).toBe(
    'id: 7\nitems:\n  - sku: a\n    gift: false\nnote: ""',
  );
});
