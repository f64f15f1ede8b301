import { expect, test } from 'vitest';
import { compilePattern } from '../../src/text/pattern.js';

const TEXTS = [
  '',
  'a',
  'A b',
  'a\u00a0b',
  'a\nb',
  'a\rb',
  'a\r\nb',
  '$12',
  '12',
  '😀',
  'é',
  'a/b',
  '[',
  '\\1',
  '\b',
  '.',
  'a\u2028b',
];

test.each([
  ...[
    '^\\S+$',
    'a\\sb',
    '^[\\s\\S]+$',
    '^[^\\s]+$',
    '[^\\S\\n]',
    'a[^]b',
    'a[]',
    '[\\b]',
    '\\bb',
    'a.b',
    '^[.]$',
    '^.$',
  ],
  ...[
    '(?<=\\$)\\d+',
    '(?<!\\$)12',
    '(?<n>a)',
    '\\u00e9',
    '\\u{1F600}',
    '\\ud83d\\ude00',
    '\\p{Lu}',
    '\\p{Script=Latin}',
  ],
  ...['a/b', '[[]', '\\\\1', '^\\.$'],
])('/%s/ means what it does in JavaScript', (source) => {
  for (const flags of ['', 's']) {
    const [ours, native] = [compilePattern(source, flags), new RegExp(source, `${flags}u`)];
    expect(TEXTS.filter((text) => ours.test(text))).toEqual(TEXTS.filter((text) => native.test(text)));
  }
});

test.each(['a(?=b)', 'a(?!b)', '(a)\\1', '(a)\\8', '(?<n>a)\\k<n>'])('%s is refused, with the reason', (source) => {
  expect(() => compilePattern(source)).toThrow(/lookahead and backreferences are not supported/);
});

test.each([/^[\s-_]$/, /^[_-\s]$/, /^[\w\s-]$/])('a hyphen beside the spaces in %s is no range', (pattern) => {
  expect([...' -_?'].filter((text) => compilePattern(pattern).test(text))).toEqual([' ', '-', '_']);
});

test('a global RegExp keeps no state between texts', () => {
  const pattern = compilePattern(/a/g);
  expect([pattern.test('a'), pattern.test('a')]).toEqual([true, true]);
});

test('a broken pattern, a sticky flag and an oversized pattern are refused', () => {
  expect(() => compilePattern('(')).toThrow(/missing closing/);
  expect(() => compilePattern(/a/y)).toThrow(/flags "y"/);
  expect(() => compilePattern('a'.repeat(10_001))).toThrow(/up to 10000/);
});
