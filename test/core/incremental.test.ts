import { expect, test } from 'vitest';
import { streamJudgesOf } from '../../src/core/incremental.js';
import * as v from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';

const early = v.notContains('secret');
const late = v.contains('Goodbye');

test.each([
  ['factsMatch', v.factsMatch(), true],
  ['noSensitiveData', v.noSensitiveData(), true],
  ['maxLength', v.maxLength(5), true],
  ['a renamed judge', v.named(early, 'other'), true],
  ['a forbidden pattern', v.not(v.matches('\\d+')), true],
  ['a jury of incremental members', v.jury({ members: [early, v.factsMatch()] }), true],
  ['a forbidden ending', v.not(v.matches('\\?$')), undefined],
  ['contains', late, undefined],
  ['the negation of an incremental judge', v.not(early), undefined],
  ['alternatives of which one needs the end', v.anyOf(early, late), undefined],
  ['a jury that can outvote its incremental member', v.jury({ members: [early, late] }), undefined],
])('whether %s is incremental', (_, judge, expected) => {
  expect(judge.incremental).toBe(expected);
});

test.each([
  ['allOf', v.allOf(late, early)],
  [
    'a jury',
    v.jury({
      members: [
        { judge: late, weight: 2 },
        { judge: early, required: true },
      ],
    }),
  ],
  ['a cascade', v.cascade([{ judge: early, stopOn: 'fail' }, { judge: late }])],
])('%s judges a beginning by its necessary members, and the end by all', async (_, judge) => {
  const { beginning, whole } = streamJudgesOf(judge);
  expect((await beginning.evaluate({ output: 'Hello.' })).status).toBe('PASS');
  expect((await beginning.evaluate({ output: 'A secret.' })).status).toBe('FAIL');
  expect((await whole.evaluate({ output: 'Hello.' })).status).toBe('FAIL');
});

test('marking a criterion makes it incremental, and leaves the fingerprint alone', () => {
  const model = scriptedModel(['{}']);
  const marked = v.modelJudge(model, { criteria: [{ text: 'Is polite.', incremental: true }] });
  const plain = v.modelJudge(model, { criteria: ['Is polite.'] });
  expect([marked.incremental, plain.incremental]).toEqual([true, undefined]);
  expect(marked.fingerprint).toBe(plain.fingerprint);
  const mixed = v.modelJudge(model, { criteria: [{ text: 'Is polite.', incremental: true }, 'Is complete.'] });
  expect(streamJudgesOf(mixed)).toMatchObject({ beginning: { fingerprint: plain.fingerprint }, whole: mixed });
});
