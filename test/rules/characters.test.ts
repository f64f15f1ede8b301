import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countCharacters } from '../../src/text/characters.js';
import { atOnce } from '../../src/text/steps.js';

const segmenter = new Intl.Segmenter('en', { granularity: 'grapheme' });
const segmentsIn = (text: string) => [...segmenter.segment(text)].length;

test('no character joins a letter, or itself, unnoticed by the quick count', () => {
  const texts = Array.from({ length: 0x2200 }, (_, code) => `a${String.fromCharCode(code).repeat(2)}\n`);
  expect(texts.filter((text) => atOnce(countCharacters(text)) !== segmentsIn(text))).toEqual([]);
});

test('mixed text is counted as the segmenter counts it', () => {
  const unit = fc.constantFrom(...'a \n\té’—€©', '\r\n', 'e\u0301', '🇫🇷', '👩‍👧', '字');
  const agrees = (text: string) => atOnce(countCharacters(text)) === segmentsIn(text);
  fc.assert(fc.property(fc.string({ unit, maxLength: 400, size: 'max' }), agrees));
  fc.assert(fc.property(fc.string({ unit, maxLength: 4 }), agrees));
});
