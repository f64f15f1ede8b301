import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { asFirstReleased } from '../../src/core/judge.js';
import { maxLength, nonEmpty } from '../../src/index.js';
import { judgedOnce, placed } from '../../src/loop/once.js';
import { loadPolicy } from '../../src/policy/index.js';
import { policyJsonSchema } from '../../src/policy/json-schema.js';
import { scratchFolder } from '../support/scratch.js';
import { keptJson, STORED } from './kept.js';

const FOLDER = 'test/api/fixtures/policies';
const POLICIES = readdirSync(FOLDER).filter((name) => name.endsWith('.yaml'));

test.each(POLICIES)('the policy %s still opens', async (name) => {
  await expect(loadPolicy(join(FOLDER, name)), STORED).resolves.toHaveProperty('judge');
});

test('every type and key stands in a stored policy', () => {
  const { $defs, ...root } = policyJsonSchema() as { $defs };
  const formOf = (form) => form.properties.type?.const ?? 'criterion';
  /** The keys of a schema by their paths: all of them, or those that `value` uses. */
  function keysOf(schema, path: string, value?: unknown): string[] {
    const isAll = value === undefined;
    const place = schema.$ref?.split('/').at(-1);
    if (place && place !== 'judge') {
      if (isAll) return [];
      const form = $defs.judge.oneOf.find((each) => formOf(each) === (value.type ?? 'criterion'));
      return [...keysOf($defs[place], place, value), ...keysOf(form, formOf(form), value)];
    }
    const inner = schema.items ?? schema.additionalProperties;
    const members = isAll ? [undefined] : typeof value === 'object' ? Object.values(value) : [];
    return [
      ...(schema.anyOf ?? []).flatMap((branch) => keysOf(branch, path, value)),
      ...(inner ? members.flatMap((member) => keysOf(inner, path, member)) : []),
      ...Object.entries(schema.properties ?? {})
        .filter(([key]) => isAll || value[key] !== undefined)
        .flatMap(([key, field]) => [`${path}.${key}`, ...keysOf(field, `${path}.${key}`, value?.[key])]),
    ];
  }
  const all = [
    ...keysOf(root, 'policy'),
    ...Object.entries($defs).flatMap(([place, schema]) => keysOf(schema, place)),
    ...$defs.judge.oneOf.flatMap((form) => keysOf(form, formOf(form))),
  ];
  const used = POLICIES.flatMap((name) => keysOf(root, 'policy', parse(readFileSync(join(FOLDER, name), 'utf8'))));
  expect(all).toEqual(expect.arrayContaining(['policy.service.audit.days', 'member.weight', 'panel.criteria.onFail']));
  expect(
    all.filter((key) => !used.includes(key)),
    `Use these keys in a new file in ${FOLDER}`,
  ).toEqual([]);
});

async function fingerprintsIn(folder: string) {
  // A hosted model is not contacted until it is asked, and none is asked here.
  for (const vendor of ['OPENAI', 'ANTHROPIC', 'GOOGLE', 'SYSTEMONE']) vi.stubEnv(`${vendor}_API_KEY`, 'unused');
  onTestFinished(() => void vi.unstubAllEnvs());
  const policy = await loadPolicy(join(folder, 'every-type.yaml'), { model: 'openai:writer' });
  onTestFinished(() => policy.close());
  const judges = ((await policy.loop()).mandatory ?? []).map((entry) => asFirstReleased(placed(entry).judge));
  return Object.fromEntries(judges.map(({ name, fingerprint }) => [name, fingerprint]));
}

test("the judges' fingerprints, on which users' certificates depend, are the same", async () => {
  const fingerprints = {
    ...(await fingerprintsIn(FOLDER)),
    policy: judgedOnce('policy', { mandatory: [nonEmpty(), { judge: maxLength(9), onFail: 'review' }] }).fingerprint,
  };
  expect(Object.values(fingerprints)).not.toContain(undefined);
  expect(fingerprints, STORED).toEqual(keptJson('test/api/fixtures/fingerprints.json', fingerprints));
});

test("no type's fingerprint depends on where the policy's folder is", async () => {
  const moved = scratchFolder();
  cpSync(FOLDER, moved, { recursive: true });
  expect(await fingerprintsIn(moved)).toEqual(await fingerprintsIn(FOLDER));
});
