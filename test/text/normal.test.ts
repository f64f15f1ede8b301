import { describe, expect, test } from 'vitest';
import { citationMarks, codeSpans, withoutMarkdown } from '../../src/text/markdown.js';
import { normalForm, plainCharacters } from '../../src/text/normal.js';
import { standsIn } from '../../src/text/quotation.js';

const textsOf = (text: string, spans: { start: number; end: number }[]) =>
  spans.map(({ start, end }) => text.slice(start, end));

test.each([
  ['can\u2019t \u201cgo\u201d', 'can\'t "go"'],
  ['e\u2011mail\u00a0us 3\u20135', 'e-mail us 3-5'],
  ['re\u00adfund\u200b o\ufb03ce\u2026', 'refund office...'],
  ['ＡＢ１２ cafe\u0301\r\n', 'AB12 café\n'],
  ['10² and ½', '10² and ½'],
])('the normal form of %j is %j', (text, normal) => {
  expect(normalForm(text)).toBe(normal);
  expect(plainCharacters(text)).toHaveLength(text.length);
});

test.each([
  ['## A **bold** and *slanted* ***word***', 'A bold and slanted word'],
  ['- see [the **policy**](https://a.example/p_(1)) &amp; more', 'see the policy & more'],
  [
    'call `__init__` with snake_case_name, 2*3*4 and \\*stars\\*',
    'call __init__ with snake_case_name, 2*3*4 and *stars*',
  ],
  ['**`a*b`** <b>now</b>', 'a*b now'],
])('without Markdown, %j reads %j', (text, shown) => expect(withoutMarkdown(text)).toBe(shown));

test('code is what fences and backticks hold, and an open fence runs to the end', () => {
  const text = 'Run `a.b` or ``c`d``.\n````md\n```\nx\n````\nThen ` alone\n~~~\nopen';
  expect(textsOf(text, codeSpans(text))).toEqual(['`a.b`', '``c`d``', '````md\n```\nx\n````', '~~~\nopen']);
});

test.each([
  '[1]',
  '[2, 3]',
  '[[1]](#cite-1)',
  '[^note-2]',
  '[doc3]',
  '[Source 4, p. 12]',
  '[cite: 1, 2]',
  '[S1]',
  '\\[7\\]',
  '【4:0†source】',
  '<sup>2</sup>',
  'citeturn0search3',
])('%s is a citation mark', (mark) => {
  const text = `Returns are free ${mark}.`;
  expect(textsOf(text, citationMarks(text))).toEqual([mark]);
});

test.each(['[order 123]', '[$15]', '[30 days]', '[SAVE20]', '[2026]'])('%s is no citation mark', (text) =>
  expect(citationMarks(text)).toEqual([]),
);

describe('a quotation', () => {
  test.each([
    ['Delivery takes 3-5 days.', 'Delivery takes 3\u20135 days.'],
    ['takes 3 - 5 days', 'It takes 3\u20135 days'],
    ['free delivery', 'We offer free deliv-\nery.'],
    ['a well-known brand', 'It is a well-\r\nknown brand'],
    ['unless it is used', 'It is free\u2014unless it is used'],
    ['"status": "shipped"', '{"id":7,"status":"shipped"}'],
    ['"sizes": [1, 2], "change": -5', '{"sizes":[1,2],"change":-5}'],
    ['She said "café" twice', '{"note":"She said \\"caf\\u00e9\\"\\ntwice"}'],
    ['See the returns policy for more', 'See the [returns **policy**](https://a.example/r) for more'],
    ['[policy](https://a.example/r)', 'See the [policy](https://a.example/r).'],
    ['Returns are free and fast', 'Returns are free[2] and fast'],
    ['Pro | $19', '| Pro   | $19 |'],
    ['支持免费退货', '本店支持免费退货。'],
    ["you can't… after 30 days", 'You can\u2019t return it after 30 days.'],
  ])('%j stands in %j', (quotation, source) => expect(standsIn(quotation, source)).toBe(true));

  test.each([
    ['5 days', 'It takes 15 days.'],
    ['5 days', 'It takes 3-5 days.'],
    ['35 days', 'It takes 3-5 days.'],
    ['costs $5', 'It costs $5.99.'],
    ['costs $1', 'It costs $1,200.'],
    ['costs €5', 'It costs $5.'],
    ['change: 5', 'change: -5'],
    ['refundable', 'It is non-refundable.'],
    ['you can', "Sadly you can't."],
    ['30 days ... return', 'Return it in 30 days.'],
    ['', 'Anything.'],
    ['"…"', 'Anything…'],
  ])('%j does not stand in %j', (quotation, source) => expect(standsIn(quotation, source)).toBe(false));
});
