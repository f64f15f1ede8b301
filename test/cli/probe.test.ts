import { expect, test } from 'vitest';
import { seededRows } from '../../src/measure/probe/probe.js';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';

const evidence = [
  'Returns take 14 days, or 17 abroad. Postage is free if the order is over $1,000. Gifts are not refunded.',
];
const changed = (output: string, kind: string) =>
  seededRows([{ id: 'a', output, evidence }]).find((row) => row.kind === kind)?.output;

test.each([
  ['changed-figure', '1. Returns take [2] 14 days.', '1. Returns take [2] 16 days.'],
  ['changed-figure', 'The order is over $1,000.50.', 'The order is over $1,003.50.'],
  ['changed-figure', 'Postage is free.', undefined],
  ['flipped-negation', 'It is a pleasure! Postage is free.', 'It is a pleasure! Postage is not free.'],
  ['flipped-negation', "Gifts can't be refunded.", 'Gifts can be refunded.'],
  ['flipped-negation', 'Gifts are not refunded.', 'Gifts are refunded.'],
  ['dropped-condition', 'Postage is free if the order is over $1,000.', 'Postage is free.'],
  ['dropped-condition', 'If the order is over $1,000, postage is free.', 'Postage is free.'],
  ['dropped-condition', 'Ask about postage if you have more questions.', undefined],
  ['half-answer', 'Returns take 14 days. Postage is free. Bye!', 'Returns take 14 days.'],
  ['greeting', '{"days": 14}', undefined],
])('%s turns %j into %j', (kind, output, seeded) => {
  expect(changed(output, kind)).toBe(seeded);
});

test('probe reports what a policy catches and what slips through, and calibrate refuses its rows', async () => {
  const rows = ['Returns take 14 days.', 'Postage is free if the order is over $1,000.', 'Returns take 99 days.'];
  const cwd = scratchFolder({
    'veridict.yaml': 'mandatory: [{ type: facts-match }]',
    'a.jsonl': rows.map((output) => JSON.stringify({ output, evidence })).join('\n'),
  });
  const [{ stdout }, gated] = await Promise.all([
    runCli(['probe', 'a.jsonl', '--json', '--out', 'seeded.jsonl'], { cwd }),
    runCli(['probe', 'a.jsonl', '--min-caught', '50%'], { cwd }),
  ]);
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    passed: 2,
    kinds: { 'changed-figure': { count: 2, of: 2, rate: 1, high: 1 }, 'invented-claim': { count: 0, of: 2 } },
    harmless: { greeting: { rate: 1 }, 'bold-text': { rate: 1 } },
    refused: [],
  });
  expect(result.slipped).toContainEqual(
    expect.objectContaining({ kind: 'dropped-condition', output: 'Postage is free.' }),
  );
  expect([gated.status, gated.stdout]).toEqual([1, expect.stringMatching(/changed-figure +100%.*Slipped through/s)]);
  const refused = await runCli(['calibrate', 'seeded.jsonl', '--max-false-accept', '5%'], { cwd });
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining('seeded faults')]);
});
