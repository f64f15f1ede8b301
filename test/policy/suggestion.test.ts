import { expect, test } from 'vitest';
import { suggestion } from '../../src/policy/validate.js';

const KEYS = ['promptVersion', 'maxAttempts', 'max', 'mandatory', 'judge', 'evidence', 'status'];

test.each(['extends', 'since', 'version', 'name'])('"%s" is not taken for an unrelated key', (word) => {
  expect(suggestion(word, KEYS, 'remove it')).toBe('remove it.');
});

test.each([
  ['attempts', 'maxAttempts'],
  ['maximum', 'max'],
  ['judges', 'judge'],
  ['prompt_version', 'promptVersion'],
])('"%s" is taken for "%s"', (word, meant) => {
  expect(suggestion(word, KEYS, 'remove it')).toBe(`did you mean "${meant}"?`);
});
