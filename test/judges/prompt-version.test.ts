import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import {
  allOf,
  anyOf,
  ConfigError,
  cascade,
  contextRelevant,
  grounded,
  jury,
  loadModel,
  named,
  nonEmpty,
  not,
  relevant,
  supportPreset,
} from '../../src/index.js';
import { calibrate, certified } from '../../src/measure/index.js';
import { loadPolicy } from '../../src/policy/index.js';
import { scriptedDecisionModel, scriptedModel, withRecordings } from '../../src/testing/index.js';
import { scratchFolder } from '../support/scratch.js';

const UNKNOWN = [0, 3, '1'];
const embedded = scriptedDecisionModel([], { embedded: { engine: 't5', isDefault: true } });

test.each([grounded, relevant, contextRelevant])('%o has versions 1 and 2, and 2 is its default', (make) => {
  expect(make(embedded, { promptVersion: 2 }).fingerprint).toBe(make(embedded).fingerprint);
  expect(make(embedded, { promptVersion: 1 }).fingerprint).not.toBe(make(embedded).fingerprint);
  for (const promptVersion of UNKNOWN) expect(() => make(embedded, { promptVersion })).toThrow(ConfigError);
});

test('the preset has versions 1 and 2, and 2 is its default', async () => {
  const prints = async (options) =>
    (await supportPreset({ judge: scriptedModel([]), ...options })).mandatory.map((one) => one.fingerprint);
  expect(await prints({ promptVersion: 2 })).toEqual(await prints({}));
  expect(await prints({ promptVersion: 1 })).not.toEqual(await prints({}));
  for (const promptVersion of UNKNOWN) await expect(prints({ promptVersion })).rejects.toThrow(ConfigError);
});

test.each([
  ['preset: support\npromptVersion: 3', /:2\b.*no promptVersion 3: use 1 or 2/s],
  ['mandatory: [{ type: grounded, promptVersion: 3 }]', /no promptVersion 3: use 1 or 2/],
  ['mandatory: [{ type: non-empty }]\npromptVersion: 1', /:2\b.*set it on each judge/s],
])('the policy %j is refused', async (text, message) => {
  await expect(loadPolicy(join(scratchFolder({ 'p.yaml': text }), 'p.yaml'))).rejects.toThrow(message);
});

describe('a certificate', () => {
  const model = () => scriptedDecisionModel(({ state }) => (/hats/.test(JSON.stringify(state)) ? 0.1 : 0.9));
  const rows = Array.from({ length: 140 }, (_, at) => ({
    evidence: ['Returns are free.'],
    ...(at % 2 ? { label: 'pass', output: 'Returns are free.' } : { label: 'fail', output: 'We sell hats.' }),
  }));
  const composed = (asked, options) =>
    named(
      jury({ members: [cascade([{ judge: anyOf(not(not(allOf(nonEmpty(), grounded(asked, options))))) }])] }),
      'mine',
    );
  async function certificateOf(judge) {
    const data = join(scratchFolder({ 'a.jsonl': rows.map((row) => JSON.stringify(row)).join('\n') }), 'a.jsonl');
    return (await calibrate(data, { judge, maxFalseAccept: 0.1 })).certificate;
  }
  const asFirstReleased = ({ promptVersion, rulesRevision, ...rest }) => rest;

  test('stores its version and the revision of the rules', async () => {
    expect(await certificateOf(grounded(model()))).toMatchObject({ promptVersion: 2, rulesRevision: 2 });
    expect(await certificateOf(composed(model(), { promptVersion: 1 }))).toMatchObject({ promptVersion: 1 });
  });

  test('of the first release selects version 1 inside a jury, and warns of the rules', async () => {
    const certificate = asFirstReleased(await certificateOf(composed(model(), { promptVersion: 1 })));
    const warning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    const asked = model();
    expect((await certified(composed(asked), certificate).evaluate(rows[1])).status).toBe('PASS');
    expect(asked.requests[0].state).toHaveProperty('Hypothesis');
    expect(warning).toHaveBeenCalledWith(expect.stringMatching(/revision 1 of the free rules/), expect.anything());
    warning.mockRestore();
    expect(() => certified(composed(asked, { promptVersion: 2 }), certificate)).toThrow(
      /not the one that was certified/,
    );
  });

  test.each(['preset: support', 'mandatory: [{ type: grounded }]'])(
    'of the first release makes local stand for its models under %j',
    async (keys) => {
      const old = readFileSync('test/measure/fixtures/certificate-v1-whole.json', 'utf8');
      const folder = scratchFolder({ 'new.yaml': keys, 'old.yaml': `${keys}\ncertificate: c.json`, 'c.json': old });
      expect((await loadPolicy(join(folder, 'new.yaml'))).outline.judges).toEqual(['local:entailment']);
      expect((await loadPolicy(join(folder, 'old.yaml'))).outline.judges).toContain('local:checker');
    },
  );
});

describe('recordings', () => {
  const context = { output: 'Returns are free.', evidence: ['Returns are free.'] };

  test('that are made now replay as version 2', async () => {
    const folder = scratchFolder();
    await grounded(withRecordings(scriptedDecisionModel([0.9]), { folder })).evaluate(context);
    const replayed = grounded(withRecordings(scriptedDecisionModel([]), { folder, mode: 'replay' }));
    expect(replayed.fingerprint).toBe(grounded(scriptedDecisionModel([])).fingerprint);
    expect((await replayed.evaluate(context)).status).toBe('PASS');
  });

  test('of the first release select version 1, until they are recorded again', () => {
    const folder = scratchFolder();
    cpSync('test/recordings/fixtures/format-1', folder, { recursive: true });
    const model = scriptedDecisionModel([], { id: 'criteria-decision' });
    const print = (mode) => grounded(withRecordings(model, { folder, variant: 'kept', mode })).fingerprint;
    expect(print('auto')).toBe(grounded(model, { promptVersion: 1 }).fingerprint);
    expect(print('record')).toBe(grounded(model).fingerprint);
  });

  test("of the first release's embedded models replay under a policy that pins nothing", async () => {
    const folder = scratchFolder();
    cpSync('examples/rag-tests/recordings', join(folder, 'calls'), { recursive: true });
    writeFileSync(
      join(folder, 'p.yaml'),
      'recordings: { folder: calls, mode: replay }\nmandatory: [{ type: grounded }]',
    );
    const { retrieve } = await import('../../examples/rag-tests/help-desk.mjs');
    const input = 'How long after delivery can shoes be returned?';
    const output = 'Unworn shoes can be returned within 14 days. A courier collects them from your home.';
    const judge = await (await loadPolicy(join(folder, 'p.yaml'))).judge();
    const { status, reasoning } = await judge.evaluate({ output, evidence: retrieve(input) });
    expect([status, reasoning]).toEqual(['FAIL', expect.stringContaining('A courier collects')]);
  });
});

test("the embedded preset knows its first release's judge without loading that checker", async () => {
  const recordings = { folder: 'examples/rag-tests/recordings', mode: 'replay' } as const;
  const [recorded, checker] = [
    await loadModel('local', { recordings }),
    await loadModel('local:checker', { recordings }),
  ];
  const first = (await supportPreset({ judge: recorded, checker })).mandatory[2];
  const judge = { ...recorded, promptVersion: undefined, sibling: async (id) => scriptedDecisionModel([], { id }) };
  const latest = (await supportPreset({ judge })).mandatory[2];
  expect(latest.fingerprint).not.toBe(first.fingerprint);
  expect(latest.lineage.asFirstReleased().fingerprint).toBe(first.fingerprint);
});
