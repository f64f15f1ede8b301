import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ConfigError, contextRelevant, grounded, relevant, supportPreset } from '../../src/index.js';
import { loadPolicy } from '../../src/policy/index.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/scripted-model.js';
import { scratchFolder } from '../support/scratch.js';

const UNKNOWN = [0, 2, '1', null];
const embedded = scriptedDecisionModel([], { embedded: { engine: 't5', isDefault: true } });

test.each([grounded, relevant, contextRelevant])('%o has version 1, which is its default', (make) => {
  expect(make(embedded, { promptVersion: 1 }).fingerprint).toBe(make(embedded).fingerprint);
  for (const promptVersion of UNKNOWN) expect(() => make(embedded, { promptVersion })).toThrow(ConfigError);
});

test.each([embedded, scriptedModel([])])('the preset has version 1, which is its default, with $id', async (judge) => {
  const prints = async (options) =>
    (await supportPreset({ judge, ...options })).mandatory.map((one) => one.fingerprint);
  expect(await prints({ promptVersion: 1 })).toEqual(await prints({}));
  for (const promptVersion of UNKNOWN) await expect(prints({ promptVersion })).rejects.toThrow(ConfigError);
});

test.each([
  ['preset: support\npromptVersion: 2', /:2\b.*no promptVersion 2: use 1/s],
  ['mandatory: [{ type: grounded, promptVersion: 2 }]', /no promptVersion 2: use 1/],
  ['mandatory: [{ type: non-empty }]\npromptVersion: 1', /:2\b.*set it on each judge/s],
])('the policy %j is refused', async (text, message) => {
  await expect(loadPolicy(join(scratchFolder({ 'p.yaml': text }), 'p.yaml'))).rejects.toThrow(message);
});
