import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/slugify.js';

test('converts the title to lower case', () => {
  assert.equal(slugify('Hello'), 'hello');
});

test('replaces every space with a hyphen', () => {
  assert.equal(slugify('one two three'), 'one-two-three');
});

test('trims spaces from both ends first', () => {
  assert.equal(slugify(' hello '), 'hello');
});
