import { expect, test } from 'vitest';
import { defineJudge } from '../../src/core/judge.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import { drawAttempt } from '../../src/store/draw.js';
import { opened } from './databases.js';
import { newRun } from './runs.js';

/** Each draft's chance, in thousandths, over evenly spread random numbers. */
function chances(drafts: number, final: number, share: number) {
  const attempts = Array.from({ length: drafts }, (_, index) => index + 1);
  const draws = Array.from({ length: 1000 }, (_, step) => drawAttempt(attempts, final, share, (step + 0.5) / 1000));
  return attempts.map((attempt) => draws.filter((drawn) => drawn === attempt).length);
}

test('every draft has the same chance, however many its run has', () => {
  expect(chances(1, 1, 0.05)).toEqual([50]);
  expect(chances(3, 3, 0.05)).toEqual([50, 50, 50]);
  expect(chances(4, 2, 0.25)).toEqual([250, 250, 250, 250]);
  expect(chances(3, 3, 0)).toEqual([0, 0, 0]);
});

test('a share too large for all drafts still gives the final one its full chance', () => {
  expect(chances(3, 3, 0.6)).toEqual([200, 200, 600]);
  expect(chances(3, 2, 1)).toEqual([0, 1000, 0]);
});

test('a run without a draft is never drawn', () => {
  expect(drawAttempt([], 0, 1, 0)).toBeUndefined();
});

test('the audit asks about the draft that was served, even if it was not the last', async () => {
  const store = await opened(':memory:');
  const outcome = await selfEvaluating({
    generate: ({ attempt }) => (attempt === 1 ? 'served' : 'worse'),
    mandatory: [defineJudge('right', ({ output }) => output === 'served')],
    preferred: [defineJudge('never content', () => false)],
    maxAttempts: 2,
  }).run({ input: 'Why?' });
  expect((await store.save(newRun({ drawShare: 1 }), { outcome })).drafts).toHaveLength(2);
  expect((await store.reviewQueue()).items).toMatchObject([{ draft: 'served', attempt: 1 }]);
  expect(await store.audit()).toMatchObject({ drawn: 1 });
  expect((await store.dashboard()).failures).toEqual([{ name: 'right', runs: 1 }]);
});
