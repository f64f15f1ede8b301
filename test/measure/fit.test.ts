import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { allOf, grounded, nonEmpty } from '../../src/index.js';
import { fitGrounding, rowsToFit } from '../../src/measure/fitting/fit.js';
import { calibrate, readDataSet } from '../../src/measure/index.js';
import { seededRandom } from '../../src/measure/statistics/random.js';
import { scriptedModel } from '../../src/testing/index.js';
import { keptJson } from '../api/kept.js';
import { encoder, readers } from '../judges/readers.js';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const THINGS = 'hats scarves boots gloves belts coats socks shirts ties bags'.split(' ');
const COLOURS = 'red green blue black white brown'.split(' ');
const rows = THINGS.flatMap((thing) =>
  COLOURS.map((colour, at) => ({
    id: `${colour}-${thing}`,
    evidence: [`We stock ${colour} ${thing}.`],
    output: `We ${at % 2 ? 'stock' : 'make'} ${colour} ${thing}.`,
    label: at % 2 ? 'pass' : 'fail',
  })),
);
const fileOf = (some) =>
  join(scratchFolder({ 'a.jsonl': some.map((row) => JSON.stringify(row)).join('\n') }), 'a.jsonl');
/** A checker that knows the difference, but leans so far to yes that the default weights pass everything. */
const lenient = () =>
  readers(({ state, questions }) => {
    const yes = JSON.stringify([state, questions]).includes('make') ? 0.99 : 0.9999;
    return questions.map(({ yesWhen }) => (yesWhen ? 1 - yes : yes));
  });
const fitted = async (some) =>
  fitGrounding(await rowsToFit(await readDataSet(fileOf(some))), lenient(), {
    signal: new AbortController().signal,
    onRow() {},
  });

describe.skipIf(!encoder)('fitting', () => {
  test('gains on rows that it held out, and its weights serve grounded but not calibrate on the same rows', async () => {
    const { before, after, weights } = await fitted(rows);
    expect(before.value).toBeLessThan(0.8);
    expect(after.value).toBeGreaterThan(0.9);
    expect(JSON.stringify(weights)).not.toContain('hats');

    const path = join(scratchFolder({ 'w.json': `\ufeff${JSON.stringify(weights)}` }), 'w.json');
    const judge = grounded(lenient(), { weights: path });
    const unseen = { evidence: ['We stock pink caps.'], output: 'We make pink caps.' };
    expect((await grounded(lenient()).evaluate(unseen)).status).toBe('PASS');
    expect((await judge.evaluate(unseen)).status).toBe('FAIL');
    expect(judge.fingerprint).not.toBe(grounded(lenient()).fingerprint);

    const renamed = fileOf([
      { ...unseen, label: 'fail' },
      { ...rows[0], id: 'other', output: ` ${rows[0].output}\n` },
    ]);
    await expect(calibrate(renamed, { judge: allOf(nonEmpty(), judge), maxFalseAccept: 0.1 })).rejects.toThrow(
      /has seen 1 of these rows, such as other/,
    );

    const stored = keptJson('test/measure/fixtures/weights-v1.json', weights);
    expect((await grounded(lenient(), { weights: stored }).evaluate(unseen)).status).toBe('FAIL');
  });

  test('gives no weights for labels that are left to chance', async () => {
    const random = seededRandom(3);
    const fit = await fitted(rows.map((row) => ({ ...row, label: random() < 0.5 ? 'pass' : 'fail' })));
    expect(Object.keys(fit)).toEqual(['rows', 'skipped', 'before', 'after', 'gain', 'better', 'worse']);
  });
});

test.each([
  [{ version: 2 }, /newer than this release/],
  [{ format: 'other' }, /holds no fitted weights/],
  [{ weights: { quick: {}, careful: {} } }, /is damaged/],
  [{ checker: 'local:checker' }, /was fitted with local:checker/],
])('weights with %j are refused', (change, message) => {
  const stored = JSON.parse(readFileSync('test/measure/fixtures/weights-v1.json', 'utf8'));
  expect(() => grounded(readers(), { weights: { ...stored, ...change } })).toThrow(message);
  expect(() => grounded(scriptedModel([]), { weights: stored })).toThrow(/embedded model/);
});

test.each([
  [rows.slice(0, 10), [], /5 rows labelled pass and 5 labelled fail, and fitting needs 15/],
  [rows.map(({ evidence, ...row }) => row), [], /has a label but no evidence/],
  [rows, ['--judge-model', 'openai:any'], /Only an embedded judge/],
])('the command refuses what it cannot fit before it loads a model (%#)', async (some, flags, message) => {
  const { status, stderr } = await runCli(['fit', fileOf(some), ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
