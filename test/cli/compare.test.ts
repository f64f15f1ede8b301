import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { preferenceOf } from '../../src/measure/preference.js';
import { scriptedModel } from '../../src/testing/index.js';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const choosing = (better: string) => JSON.stringify({ reasoning: 'So.', better });

test.each([
  [['first', 'second'], 'a'],
  [['second', 'first'], 'b'],
  [['first', 'first'], 'tie'],
  [['first', 'tie'], 'tie'],
  [['first', 'both', 'both'], 'error'],
])('a judge that says %j in the two orders prefers %s', async (said, preferred) => {
  const model = scriptedModel(said.map(choosing));
  expect(await preferenceOf(model, { context: { input: 'Q' }, answers: ['AAA', 'BBB'] })).toMatchObject({ preferred });
  const [forward, backward] = model.requests.map(({ messages }) => messages.at(-1)?.content);
  expect([forward, backward]).toEqual([expect.stringMatching(/AAA.*BBB/s), expect.stringMatching(/BBB.*AAA/s)]);
});

test('compare sets two results side by side, and asks a judge only where the answers differ', async () => {
  const cwd = scratchFolder({
    'veridict.yaml': 'mandatory: [{ type: facts-match }]',
    'a.csv': 'question,context,answer\nPostage?,It is $6.,<i>$9\nOpen?,Daily.,Daily.',
    'b.csv': 'question,context,answer\nOpen?,Daily.,Daily.\nPostage?,It is $6.,$6',
  });
  await Promise.all([
    runCli(['eval', 'a.csv', '--out', 'a.json'], { cwd }),
    runCli(['eval', 'b.csv', '--out', 'b.json'], { cwd }),
    runCli(['eval', 'b.csv', '--out', 'bare.json', '--no-text'], { cwd }),
  ]);
  const mock = await mockProvider([{ text: choosing('second') }, { text: choosing('first') }]);
  const judged = ['--judge-model', 'openai:judge', '--report', 'c.html', '--json'];
  const [plain, asked, bare] = await Promise.all([
    runCli(['compare', 'a.json', 'b.json'], { cwd }),
    runCli(['compare', 'a.json', 'b.json', ...judged], { cwd, env: mock.env }),
    runCli(['compare', 'a.json', 'bare.json', ...judged], { cwd }),
  ]);
  expect(plain.stdout).toMatch(
    /Passed +50% .* 100% .*Median time.*1 got better.*Postage\?\n {2}A FAIL: <i>\$9\n {2}B PASS: \$6/s,
  );
  expect(JSON.parse(asked.stdout)).toMatchObject({
    preferences: { a: 0, b: 1, tie: 1, error: 0 },
    rows: [{ input: 'Open?' }, { a: { status: 'FAIL' }, b: { output: '$6' }, preference: { preferred: 'b' } }],
  });
  expect(mock.requests).toHaveLength(2);
  expect(readFileSync(join(cwd, 'c.html'), 'utf8')).toMatch(/&#60;i&#62;\$9.*B is better/s);
  expect([bare.status, bare.stderr]).toEqual([2, expect.stringContaining('no answers')]);
});

test('a result names its generator, and says what the run cost', async () => {
  const prices = { 'openai:writer': { inputPerMillion: 1_000_000, outputPerMillion: 0 } };
  const cwd = scratchFolder({
    'veridict.json': JSON.stringify({
      generator: 'openai:writer',
      mandatory: [{ type: 'non-empty' }],
      prices,
      onCall: 'hear.mjs',
    }),
    'hear.mjs': 'export default () => {};',
    'a.csv': 'question\nPostage?\nOpen?',
  });
  const { stdout } = await runCli(['eval', 'a.csv', '--json'], { cwd, env: (await mockProvider(['Yes.'])).env });
  expect(JSON.parse(stdout)).toMatchObject({ generator: 'openai:writer', usage: { inputTokens: 20 }, cost: 20 });
});
