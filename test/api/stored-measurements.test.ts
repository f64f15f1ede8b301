import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { modelJudge } from '../../src/index.js';
import { calibrate, certified, compareResults, evaluateDataSet, readBaseline } from '../../src/measure/index.js';
import { scriptedDecisionModel } from '../../src/testing/index.js';
import { runCli } from '../support/cli.js';
import { scratchFolder } from '../support/scratch.js';
import { exportsOf } from './declarations.js';
import { kept, keptJson, STORED } from './kept.js';

const FOLDER = 'test/measure/fixtures';
const stored = (pattern: RegExp) =>
  readdirSync(FOLDER)
    .filter((name) => pattern.test(name))
    .map((name) => join(FOLDER, name));
const jsonLines = (rows: readonly object[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
const newer = (text: string) => text.replace(/("version": ?)\d+/, '$1999');

/** A judge whose score is the number in the output, as in `p=0.7`. Any other output is an error. */
function scoring() {
  const model = scriptedDecisionModel(
    ({ state }) => Number(/p=([\d.]+)/.exec(Object.values(state).join())?.[1] ?? Number.NaN),
    { fingerprint: 'weights-1' },
  );
  return { model, judge: modelJudge(model, { promptVersion: 1 }) };
}

describe('a certificate', () => {
  const criterion = 'Is right.';
  const sample = Array.from({ length: 120 }, (_, at) => ({
    criterion,
    group: `g${at >> 1}`,
    ...(at < 60 ? { label: 'fail', output: `p=${(at + 1) / 100}` } : { label: 'pass', output: `p=${(at - 20) / 100}` }),
  }));

  test('is written as its fixture has it, with every field', async () => {
    const data = join(scratchFolder({ 'sample.jsonl': jsonLines(sample) }), 'sample.jsonl');
    const { certificate } = await calibrate(data, {
      judge: scoring().judge,
      maxFalseAccept: 0.05,
      maxFalseReject: 0.1,
    });
    const fixture = keptJson(
      join(FOLDER, `certificate-v${certificate?.version}-whole-rules-${certificate?.rulesRevision}.json`),
      certificate,
    );
    // The last digits of a bound may differ between engines, and a warning may be worded better.
    const loosely = (value) =>
      JSON.parse(JSON.stringify(value), (key, field) =>
        key === 'warnings' ? field.length > 0 : typeof field === 'number' ? field.toPrecision(9) : field,
      );
    expect(loosely(certificate), STORED).toEqual(loosely(fixture));
    const declared = exportsOf(resolve('dist/measure/index.d.ts')).get('Certificate')?.text ?? '';
    // Only a judge that reads language has a version.
    expect([...Object.keys(fixture), 'promptVersion'].sort()).toEqual(
      declared.match(/(?<=^ {2}readonly )\w+/gm)?.sort(),
    );
  });

  test.each(stored(/^certificate-v\d+-whole/))('%s still binds its judge', async (path) => {
    const text = readFileSync(path, 'utf8');
    const { threshold, failBelow } = JSON.parse(text);
    const judge = certified(scoring().judge, JSON.parse(text));
    const statusAt = async (score: number, criteria = [criterion]) =>
      (await judge.evaluate({ output: `p=${score}`, criteria })).status;
    const statuses = [threshold, threshold - 0.001, failBelow, failBelow - 0.001].map((score) => statusAt(score));
    expect(await Promise.all(statuses), STORED).toEqual(['PASS', 'ABSTAIN', 'ABSTAIN', 'FAIL']);
    expect(await statusAt(1, ['Is kind.'])).toBe('ERROR');
    expect(() => certified(scoring().judge, JSON.parse(newer(text)))).toThrow(/version 999.*upgrade Veridict/);
  });
});

const ROWS = [
  {
    ...{ id: 'whole', label: 'pass', group: 'g', drawn: 'random', criterion: 'Is right.', input: 'How long?' },
    ...{ output: 'p=0.9', evidence: ['14 days.', { id: 'faq', text: 'No fee.' }] },
    messages: [{ role: 'user', content: 'Hello' }],
    toolCalls: [{ name: 'lookup', arguments: { order: 7 }, result: 'late', ok: true }],
  },
  { label: 'fail', criterion: 'Is right.', output: 'p=0.125' },
] as const;

describe("eval's result", () => {
  async function writtenToday() {
    const policy = 'mandatory: [{ type: max-length, max: 5 }]';
    const cwd = scratchFolder({ 'rows.jsonl': jsonLines(ROWS), 'veridict.yaml': policy });
    expect((await runCli(['eval', 'rows.jsonl', '--out', 'result.json'], { cwd })).status).toBe(0);
    return join(cwd, 'result.json');
  }
  /** The paths of all fields, with the kinds of their values. */
  const shapeOf = (value: unknown, path = ''): string[] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, field]) => shapeOf(field, `${path}.${key}`))
      : [`${path}: ${typeof value}`];

  test('keeps its fields, and every stored one pairs with it row by row', async () => {
    const path = await writtenToday();
    const text = readFileSync(path, 'utf8');
    const fixture = kept(join(FOLDER, `result-v${JSON.parse(text).version}.json`), text);
    expect(shapeOf(JSON.parse(text)), STORED).toEqual(expect.arrayContaining(shapeOf(JSON.parse(fixture))));
    const today = await readBaseline(path);
    for (const earlier of stored(/^result-v/)) {
      const rows = await readBaseline(earlier);
      expect(rows, STORED).toEqual(today);
      expect(compareResults(rows, today)).toMatchObject({ paired: 2, added: 0, removed: 0, changes: [] });
    }
  });

  test('is refused if a newer release wrote it', async () => {
    const folder = scratchFolder({ 'result.json': newer(readFileSync(join(FOLDER, 'result-v1.json'), 'utf8')) });
    await expect(readBaseline(join(folder, 'result.json'))).rejects.toThrow(/version 999.*upgrade Veridict/);
  });
});

describe("eval's journal", () => {
  const copyOf = (text: string) => join(scratchFolder({ 'journal.jsonl': text }), 'journal.jsonl');

  test('has a fixture of its version, and every stored one is resumed whole', async () => {
    const journal = copyOf('');
    // An error keeps the journal.
    const unfinished = [...ROWS, { output: 'No score.', criterion: 'Is right.' }];
    await evaluateDataSet(unfinished, { judge: scoring().judge, journal, concurrency: 1 });
    const text = readFileSync(journal, 'utf8');
    kept(join(FOLDER, `journal-v${JSON.parse(text.split('\n')[0] ?? '').version}.jsonl`), text);

    const untimed = ({ results }) => results.map((result) => ({ ...result, durationMs: 0, reasoning: '' }));
    const afresh = untimed(await evaluateDataSet(ROWS, { judge: scoring().judge }));
    for (const earlier of stored(/^journal-v/)) {
      const { judge, model } = scoring();
      const resumed = await evaluateDataSet(ROWS, { judge, journal: copyOf(readFileSync(earlier, 'utf8')) });
      expect([model.requests, untimed(resumed)], STORED).toEqual([[], afresh]);
    }
  });

  test('is refused, and left alone, if a newer release wrote it', async () => {
    const journal = copyOf(newer(readFileSync(join(FOLDER, 'journal-v1.jsonl'), 'utf8')));
    await expect(evaluateDataSet(ROWS, { judge: scoring().judge, journal })).rejects.toThrow(/version 999.*upgrade/);
    expect(existsSync(journal)).toBe(true);
  });
});
