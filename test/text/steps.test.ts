import { expect, test } from 'vitest';
import { factsIn, factsInSteps } from '../../src/text/facts/read.js';
import { inTurns, piecesOf, type Steps } from '../../src/text/steps.js';

test('endless work lets a timer run, and stops when its signal aborts', async () => {
  function* endless(): Steps {
    for (;;) yield;
  }
  const controller = new AbortController();
  setTimeout(() => controller.abort());
  await expect(inTurns(endless(), controller)).rejects.toMatchObject({ code: 'cancelled' });
});

test('two scans that take turns step by step find what each finds alone', () => {
  const texts = ['Pay $5 by 3 March at a.com. ', '| 7 days | ORD-12 | 9am |\n'].map((text) => text.repeat(150));
  const scans = texts.map((text) => factsInSteps(text));
  const results: unknown[] = [];
  while (!results[0] || !results[1]) for (const [at, scan] of scans.entries()) results[at] ??= scan.next().value;
  expect(results).toEqual(texts.map((text) => factsIn(text)));
});

test('pieces cut no word', () => {
  expect([...piecesOf('one three\nfive', 4)]).toEqual(['one three', '\nfive']);
});
