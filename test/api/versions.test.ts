import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../../src/core/fingerprint.js';
import { actionsVerified, contextRelevant, grounded, relevant, supportPreset } from '../../src/index.js';
import { READERS } from '../../src/judges/grounding/weights.js';
import { RULES_REVISION } from '../../src/measure/calibration/certificate.js';
import { HEADS } from '../../src/models/embedded/bert/heads.js';
import { DEFAULT_MODELS } from '../../src/models/embedded/hub/defaults.js';
import { LATEST_VERSION } from '../../src/models/model.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';
import { keptJson, STORED } from './kept.js';

const CHANGED = `The code that decides these verdicts has changed. If any verdict can move, raise the version or the revision
(docs/compatibility.md). Only if none can, as after a renaming, update the snapshot.`;

/** A hash of some source files, less their comments and layout. */
function digest(...patterns: string[]): string {
  const files = globSync(patterns).sort();
  expect(files).not.toEqual([]);
  const code = files.map((file) => readFileSync(file, 'utf8').replace(/^\s*(?:\/\/.*|\/\*[\s\S]*?\*\/)$/gm, ''));
  return `${createHash('sha256').update(code.join('').replace(/\s+/g, '')).digest('hex')}\n`;
}

test.each([
  ['judges-1', ['src/judges/v1/**']],
  [
    `judges-${LATEST_VERSION}`,
    ['src/judges/grounding/**', 'src/judges/actions/{actions-verified,claim*,particulars}.ts', 'src/presets/**'],
  ],
  [`rules-${RULES_REVISION}`, ['src/judges/rules/**', 'src/text/**', '!src/text/conversation/**']],
])('the code of %s is as it was when it got that number', async (name, patterns) => {
  await expect(digest(...patterns), CHANGED).toMatchFileSnapshot(`snapshot/${name}.txt`);
});

test('the fitted coefficients are in the fingerprints, which are those of this version', async () => {
  const sibling = async (id) => scriptedDecisionModel([], { id });
  const embedded = {
    ...scriptedDecisionModel([], { id: 'local:entailment', embedded: { engine: 'deberta', isDefault: true } }),
    sibling,
  };
  const prints = {};
  for (const model of [embedded, scriptedModel([]), scriptedDecisionModel([])]) {
    const preset = await supportPreset({ judge: model });
    const judges = [
      grounded(model),
      relevant(model),
      contextRelevant(model),
      actionsVerified({ model }),
      preset.mandatory[2],
    ];
    prints[model.id] = judges.map(({ fingerprint }) => fingerprint);
  }
  expect(prints, STORED).toEqual(keptJson(`test/api/fixtures/fingerprints-${LATEST_VERSION}.json`, prints));
});

test('the weights were fitted with these heads and these models', () => {
  const files = DEFAULT_MODELS.flatMap(({ isPart, files }) => (isPart ? files : []));
  expect(READERS, 'Run scripts/fitting/weights.mjs.').toBe(fingerprintOf(HEADS, files));
});
