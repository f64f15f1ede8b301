import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { maxLength, minLength, nonEmpty } from '../../src/judges/rules/length.js';
import { validJson } from '../../src/judges/rules/structure.js';
import { contains, matches, notContains, oneOf } from '../../src/judges/rules/text.js';
import { charactersOf } from '../../src/text/characters.js';

const judged = (judge, output) => judge.evaluate({ output });
const statusOf = async (judge, output) => (await judged(judge, output)).status;
const FAMILY = '👨‍👩‍👧‍👦';

describe('length', () => {
  test.each(['', ' \n\t', '\u200b\u200d\ufeff', '\u00ad\u2060', '\u3164', '\u2800', '\0'])(
    '%j is blank',
    async (text) => {
      expect(await statusOf(nonEmpty(), text)).toBe('FAIL');
      expect(await statusOf(minLength(1), text)).toBe('FAIL');
    },
  );

  test.each(['0', '.', '字', 'e\u0301', '🇳🇴', FAMILY])('%s is one character', async (text) => {
    for (const judge of [nonEmpty(), maxLength(1), minLength(1)]) expect(await statusOf(judge, text)).toBe('PASS');
    for (const judge of [maxLength(0), minLength(2)]) expect(await statusOf(judge, text)).toBe('FAIL');
  });

  test('a failure says how much to cut or add', async () => {
    expect((await judged(maxLength(3), 'hello')).reasoning).toContain(
      '5 characters and the limit is 3: shorten it by at least 2',
    );
    expect((await judged(minLength(9), 'hello')).reasoning).toContain('lengthen it by at least 4');
  });

  test('padding does not reach a minimum, but a space between words counts', async () => {
    expect(await statusOf(minLength(3), '  a\u200b\u200bb  ')).toBe('FAIL');
    expect(await statusOf(minLength(3), 'a b')).toBe('PASS');
  });

  test('one letter under thousands of accents does not fit a limit', async () => {
    expect(await statusOf(maxLength(10), `a${'\u0301'.repeat(5000)}`)).toBe('FAIL');
  });

  test('a long text is split as the segmenter splits it whole', () => {
    const piece = fc.constantFrom('a', 'x'.repeat(255), '\r\n', 'e\u0301', '🇳', '🇳🇴', '👍🏽', FAMILY, '한', '\ud83d');
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 150, size: 'max' }), (pieces) => {
        const text = pieces.join('');
        const whole = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
        expect([...charactersOf(text)].join('|')).toBe(whole.join('|'));
      }),
      { numRuns: 40 },
    );
  });
});

test.each([
  [contains('a.c'), 'abc', 'FAIL'],
  [contains(['a', 'b']), 'b a', 'PASS'],
  [contains('Refund'), 'refund', 'FAIL'],
  [contains('straße', { ignoreCase: true }), 'STRASSE', 'PASS'],
  [contains('ΟΔΟΣ', { ignoreCase: true }), 'οδοσήμανση', 'PASS'],
  [contains('café'), 'cafe\u0301', 'PASS'],
  [notContains(['a', 'b']), 'c', 'PASS'],
  [notContains(['a', 'b']), 'b', 'FAIL'],
  [notContains('secret', { ignoreCase: true }), 'SEC\u200bRET', 'FAIL'],
  [notContains('\u200b'), 'plain', 'PASS'],
  [notContains('\u200b'), 'a\u200bb', 'FAIL'],
  [oneOf(['yes', 'no']), ' no\n', 'PASS'],
  [oneOf(['yes', 'no']), 'no.', 'FAIL'],
  [oneOf(['yes'], { ignoreCase: true }), 'Yes', 'PASS'],
  [matches('ORD-\\d+'), 'See ORD-12.', 'PASS'],
  [matches('^b$'), 'a\nb', 'FAIL'],
  [matches(/^B$/i, { flags: 'm' }), 'a\nb', 'PASS'],
  [matches(/^(a+)+$/), `${'a'.repeat(5000)}!`, 'FAIL'],
])('text is compared as documented (case %#)', async (judge, output, status) => {
  expect(await statusOf(judge, output)).toBe(status);
});

test.each([
  [notContains("can't lose"), 'You can\u2019t\u00a0lose.', 'FAIL'],
  [notContains('can\u2019t lose'), "You **can't**\nlose.", 'FAIL'],
  [notContains('risk-free', { ignoreCase: true }), 'ＲＩＳＫ\u2011*free*', 'FAIL'],
  [notContains('\u2014'), 'A well-known brand', 'PASS'],
  [notContains('**'), 'A **bold** word', 'FAIL'],
  [contains('org.acme:core'), 'Use org.acme:\u200bco\u00adre.', 'PASS'],
  [contains('see the "policy"...'), 'Do see [the \u201cpolicy\u201d](https://a.example)\u2026', 'PASS'],
  [contains('order_id & co'), 'order\\_id &amp; co', 'PASS'],
  [contains('**Total**'), 'Total', 'FAIL'],
  [contains('a\nb'), 'a b', 'FAIL'],
  [contains('102'), '10\u00b2', 'FAIL'],
  [contains("can't", { exact: true }), 'can\u2019t', 'FAIL'],
  [matches(/^ORD-\d+$/), 'ORD\u2011\u200b12', 'PASS'],
  [matches(/can’t pay/i), "Can't pay", 'PASS'],
  [matches(/Total: \$\d+/), '**Total:** $5', 'PASS'],
  [matches(/^yes$/), '**yes**', 'FAIL'],
  [matches('^[^—]*$'), 'a—b', 'FAIL'],
  [matches(/^[ -~]*$/), 'can\u2019t', 'FAIL'],
  [matches(/ORD-1/, { exact: true }), 'ORD\u20111', 'FAIL'],
  [oneOf(['yes']), '**yes**', 'FAIL'],
])('typography and Markdown count only where a rule is about them (case %#)', async (judge, output, status) => {
  expect(await statusOf(judge, output)).toBe(status);
});

test('feedback names only the texts at fault', async () => {
  expect((await judged(contains(['one', 'two']), 'one')).reasoning).toBe(
    'The output must contain "two": add it as written.',
  );
  expect((await judged(notContains(['one', 'two']), 'one')).reasoning).toBe(
    'The output must not contain "one": remove it.',
  );
});

test.each([
  () => maxLength(-1),
  () => minLength(1.5),
  () => contains([]),
  () => contains(''),
  () => notContains([1]),
  () => oneOf([]),
  () => contains('a', { ignorecase: true }),
  () => contains('a', { ignoreCase: 'no' }),
  () => matches(''),
  () => matches('a', 'i'),
])('wrong configuration is refused at construction: %s', (build) => {
  expect(build).toThrow(ConfigError);
});

const all = () => [
  ...[nonEmpty(), validJson(), maxLength(1), maxLength(2), minLength(1), oneOf(['a']), notContains('a')],
  ...[contains('a', { exact: true }), matches('a', { exact: true })],
  ...[contains('a'), contains('b'), contains('a', { ignoreCase: true }), matches('a'), matches(/a/i)],
];

test('an absent output is an error that names the field', async () => {
  for (const judge of all()) {
    expect(await judge.evaluate({})).toMatchObject({
      status: 'ERROR',
      reasoning: expect.stringContaining('context.output'),
    });
  }
});

test('a fingerprint follows the settings', () => {
  const hashes = all().map((judge) => judge.fingerprint);
  expect(new Set(hashes.filter(Boolean)).size).toBe(hashes.length);
  expect(all().map((judge) => judge.fingerprint)).toEqual(hashes);
});
