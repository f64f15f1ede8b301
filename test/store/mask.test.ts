import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Judgment } from '../../src/core/judgment.js';
import { faultOutcome } from '../../src/store/ending.js';
import { maskIf, maskJson, searchAhead } from '../../src/store/mask.js';
import { maskEnding } from '../../src/store/mask-ending.js';

const CARD = '4111 1111 1111 1111';

function masked(draft: string, spans: readonly { start: number; end: number }[], message = '') {
  const checks = spans.map((span): Judgment => {
    const quote = draft.slice(span.start, span.end);
    return { name: quote, status: 'FAIL', reasoning: `It says ${quote}`, span, checks: [] };
  });
  const judgments: Judgment[] = [{ name: 'claims', status: 'FAIL', reasoning: message, checks }];
  const shown = faultOutcome('id', 0, 'code', message).toJSON();
  const ending = maskEnding({ shown, drafts: [{ attempt: 1, draft, masked: false, score: 0, judgments }] });
  const [stored] = ending.drafts;
  return {
    ending,
    spanned: stored?.judgments[0]?.checks.map(({ span }) => stored.draft.slice(span?.start, span?.end)),
  };
}

test('a span still covers its words after masking', () => {
  const pieces = fc.array(fc.constantFrom('Hello.', '😀 ok', CARD, `sk-${'Ab1'.repeat(10)}`), { minLength: 1 });
  fc.assert(
    fc.property(pieces, (parts) => {
      const spans = parts.map((part, index) => {
        const start = parts.slice(0, index).reduce((sum, { length }) => sum + length + ' and '.length, 0);
        return { start, end: start + part.length };
      });
      expect(masked(parts.join(' and '), spans).spanned).toEqual(parts.map((part) => maskJson(part).value));
    }),
  );
});

test('a span that cuts a secret grows to its label, and the piece that was quoted is masked', () => {
  const { ending, spanned } = masked(`Use ${CARD} today`, [
    { start: 0, end: 13 },
    { start: 14, end: 29 },
  ]);
  expect(spanned).toEqual(['Use [card number]', '[card number] today']);
  expect(JSON.stringify(ending)).not.toContain('1111');
});

test('a password is masked where a judge quotes it without its label', () => {
  const { ending } = masked('Your password is hunter22$& for now.', [], 'It gives away hunter22$& to anyone.');
  expect(ending.shown.message).toBe('It gives away [password] to anyone.');
  expect(JSON.stringify(ending)).not.toContain('hunter22');
});

test('values that hold no secret keep their type and their text', () => {
  const given = JSON.parse('{"at":1772366400000,"key":"shipping-policy","__proto__":{"a b":[null,0.5,true]}}');
  const { value, masked } = maskJson(given);
  expect([JSON.stringify(value), masked]).toEqual([JSON.stringify(given), false]);
});

test.each([
  [String.raw`{"note":"Card:\n4111111111111111"}`, String.raw`{"note":"Card:\n[card number]"}`],
  [String.raw`a\t4111\n1111\n1111\n1111 or ${CARD}`, String.raw`a\t[card number] or [card number]`],
  ['/pay?q=card%204111%201111%201111%201111&x=1', '/pay?q=card%20[card number]&x=1'],
  [String.raw`Year:\n2025, 100%201234`, String.raw`Year:\n2025, 100%201234`],
])('an escape hides no card in %s', (text, expected) => {
  expect(maskJson({ text }).value.text).toBe(expected);
  expect(masked(text, [{ start: 0, end: text.length }]).spanned).toEqual([expected]);
});

test('the shortest card is masked as a number too, and a password by the name of its field', () => {
  expect(maskJson({ card: 4222222222222, password: 'hunter22' }).value).toEqual({
    card: '[card number]',
    password: '[password]',
  });
});

test('a large value that was searched ahead is masked like any other', async () => {
  const given = { evidence: [`${'Nothing here. '.repeat(3000)}${CARD}`], login: { password: 'hunter22' } };
  const ahead = maskIf(true, given, await searchAhead(given));
  expect(ahead).toEqual(maskJson(given));
  expect(ahead.json).toMatch(/here\. \[card number\].*\[password\]/);
});

test('passwords that begin alike or overlap are all masked where a judge quotes them', () => {
  const draft = 'password: hunter22 and password: hunter2234 and password: 34tulip9';
  const { ending } = masked(draft, [], 'It shows hunter22, and hunter2234tulip9.');
  expect(JSON.stringify(ending)).toContain('It shows [password], and [password].');
});
