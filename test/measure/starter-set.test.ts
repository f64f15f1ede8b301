import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readDataSet } from '../../src/measure/data/data-set.js';
import type { Row } from '../../src/measure/row.js';

const pathOf = (name: string) => fileURLToPath(new URL(`../../examples/starter-set/${name}`, import.meta.url));

async function read(name: string, columns: Record<string, string> = {}) {
  const rows: Row[] = [];
  for await (const row of await readDataSet(pathOf(name), { columns })) rows.push(row);
  return rows;
}

const FILES = ['tune.jsonl', 'held-out.jsonl'];
const tune = await read('tune.jsonl');
const heldOut = await read('held-out.jsonl');

test.each(FILES)('%s has 63 complete rows of each label', async (name) => {
  const rows = await read(name);
  expect(rows).toHaveLength(126);
  for (const label of ['pass', 'fail']) expect(rows.filter((row) => row.label === label)).toHaveLength(63);
  expect(rows.filter((row) => !(row.input && row.output && row.evidence?.length && row.group))).toEqual([]);
});

test.each(FILES)('every block of 14 rows in %s has each kind that the README lists, with its label', async (name) => {
  const table = readFileSync(pathOf('README.md'), 'utf8').matchAll(/^\| `(pass|fail)` \| `([a-z-]+)` \|/gm);
  const listed = Array.from(table, ([, label, kind]) => `${label} ${kind}`).sort();
  const kinds = (await read(name, { group: 'kind' })).map((row) => `${row.label} ${row.group}`);
  for (let start = 0; start < 126; start += 14) expect(kinds.slice(start, start + 14).sort()).toEqual(listed);
});

test.each(FILES)('every row of %s is marked as model-labelled', async (name) => {
  const rows = await read(name, { group: 'labelledBy' });
  expect(new Set(rows.map((row) => row.group))).toEqual(new Set(['model']));
});

test('no id or answer appears twice', () => {
  const rows = [...tune, ...heldOut];
  expect(new Set(rows.map((row) => row.id)).size).toBe(rows.length);
  expect(new Set(rows.map((row) => row.output)).size).toBe(rows.length);
});

test('no group is in both files', () => {
  const tuned = new Set(tune.map((row) => row.group));
  expect(heldOut.filter((row) => tuned.has(row.group))).toEqual([]);
});

test.each(FILES)("an answer's length says little of its label in %s", async (name) => {
  const rows = await read(name);
  const lengths = (label: string) => rows.filter((row) => row.label === label).map((row) => String(row.output).length);
  const signs = lengths('pass').flatMap((good) => lengths('fail').map((bad) => Math.sign(good - bad)));
  const auroc = 0.5 + signs.reduce((sum, sign) => sum + sign) / signs.length / 2;
  expect(Math.abs(auroc - 0.5)).toBeLessThan(0.1);
});
