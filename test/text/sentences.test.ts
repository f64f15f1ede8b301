import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitSentences } from '../../src/text/sentences.js';

const texts = (source) => splitSentences(source).map(({ text }) => text);

test.each([
  [['Returns are free.', 'Really?', 'Yes!']],
  [['It costs $4.99.', 'Version 2.1.3 is out.']],
  [['Ask Dr. Lee or Mrs. J. Okafor, e.g. by phone.', 'They know.']],
  [['We open at 9 a.m. Monday to Friday and close at 5 p.m.', 'You can call.']],
  [['Order no. 5512 left on Jan. 3.', 'The answer is no.', 'Sorry.']],
  [['See https://example.com/a.b?c=1.', 'Or write to help@example.co.uk.']],
  [['We ship to the U.S. and Canada.', 'Acme Inc. pays.']],
  [['Press "Save."', 'Then wait... and retry.']],
  [['my parcel is late.', 'where is it?', 'pls help']],
])('splits %j where a reader would', (expected) => {
  expect(texts(expected.join(' '))).toEqual(expected);
});

test('list items are sentences, without their marks', () => {
  expect(texts('Steps:\n1. Open Settings\n2) Tap Billing\r\n- pay\n\n---\n## Notes')).toEqual([
    'Steps:',
    'Open Settings',
    'Tap Billing',
    'pay',
    'Notes',
  ]);
});

test('a hard-wrapped sentence stays whole', () => {
  const wrapped = 'Items that you have not used can be sent back within\n30 days of delivery.';
  expect(texts(`Hi Sam,\nthanks for asking.\n${wrapped}`)).toEqual(['Hi Sam,', 'thanks for asking.', wrapped]);
});

test('a forgotten space and a Chinese full stop end a sentence', () => {
  expect(texts('It is free.You can go.')).toEqual(['It is free.', 'You can go.']);
  expect(texts('你好。谢谢。')).toEqual(['你好。', '谢谢。']);
});

test('spans are in order, give back the text, and leave out no word', () => {
  const piece = fc.constantFrom('word', 'The', 'Dr', '.', '. ', '? ', '\n', ' ', '- ', '"', '4.5', 'é', '😀');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const source = pieces.join('');
      const sentences = splitSentences(source);
      let previous = 0;
      for (const { text, start, end } of sentences) {
        expect(source.slice(start, end)).toBe(text);
        expect(start).toBeGreaterThanOrEqual(previous);
        previous = end;
      }
      const letters = (text) => text.replace(/\P{L}/gu, '');
      expect(letters(texts(source).join(''))).toBe(letters(source));
    }),
  );
});

test.each(['.', 'a. ', ' ', 'a', '\n', '1. '])('copes with 300,000 repeats of %j', (unit) => {
  expect(texts(`${unit.repeat(300_000)}\nThe end`).at(-1)).toBe('The end');
});

const OTHER_SCRIPTS = [
  ['वापसी मुफ़्त है।', 'डिलीवरी तेज़ है॥', 'ফেরত বিনামূল্যে।'],
  ['هل الإرجاع مجاني؟', 'واپسی مفت ہے۔', 'نعم'],
  ['Վերադարձն անվճար է։', 'መመለስ ነጻ ነው።', 'အခမဲ့ဖြစ်သည်။', 'ឥតគិតថ្លៃ។', 'Ναι'],
  ['It is free.[1][2]', 'Ask us.【3†faq】', 'Thanks'],
];

test.each(OTHER_SCRIPTS)('%s ends a sentence', (...sentences) => {
  expect(texts(sentences.join(' '))).toEqual(sentences);
});

test('scripts without spaces keep their closing quotes, and may use plain stops', () => {
  expect(texts('「無料です。」「はい。」と言った｡你好!价格是3.5元')).toEqual([
    '「無料です。」',
    '「はい。」と言った｡',
    '你好!',
    '价格是3.5元',
  ]);
});

test('revision 1 cuts as the first release did', () => {
  const cut = (source) => splitSentences(source, 1).map(({ text }) => text);
  for (const sentences of OTHER_SCRIPTS) expect(cut(sentences.join(' '))).toEqual([sentences.join(' ')]);
  expect(cut('「はい。」と言った。你好!再见')).toEqual(['「はい。', '」と言った。', '你好!再见']);
});
