// Fits the embedded judges' weights, prints their cross-validated accuracy, and writes src/judges/grounding/weights.ts:
// node scripts/fitting/weights.mjs FOLDER CACHE_FILE [PART...] && npm run format && npm run build
// Fit calls before support, and build between the two, since the preset leaves claims of action to the calls.
import { writeFileSync } from 'node:fs';
import { fingerprintOf } from '../../dist/core/fingerprint.js';
import { readersOf } from '../../dist/judges/grounding/readers.js';
import { weighed } from '../../dist/judges/grounding/scale.js';
import * as current from '../../dist/judges/grounding/weights.js';
import { contentWords, shareIn } from '../../dist/judges/v1/english/words.js';
import { balanced, heldOut } from '../../dist/measure/fitting/fit.js';
import { fitStage, fitWeights, logOddsOf } from '../../dist/measure/fitting/weights.js';
import { auroc } from '../../dist/measure/statistics/auroc.js';
import { balancedAccuracy } from '../../dist/measure/statistics/balanced-accuracy.js';
import { HEADS } from '../../dist/models/embedded/bert/heads.js';
import { DEFAULT_MODELS } from '../../dist/models/embedded/hub/defaults.js';
import { loadModel } from '../../dist/models/load-model.js';
import { withCacheFile } from './cached-model.mjs';
import * as cases from './cases.mjs';

/** Each data set counts as this many rows, half for each label. The model-labelled records count as half as many. */
const ROWS_A_SET = 240;
/** A support answer is short, so the careful reader can be asked more often. */
const SUPPORT_DOUBT = 2.5;
const PULL = 1;
/** How many faulty cases a good one counts for, since any one of the preset's checks can refuse it. */
const GOOD_ANSWER = { support: 1.5, coverage: 3, honesty: 2 };

const [folder, cacheFile, ...chosen] = process.argv.slice(2);
if (!cacheFile) throw new Error('Name the folder that holds the data sets, and a file for the scores.');
const model = withCacheFile(await loadModel('local:entailment'), cacheFile);
const readers = await readersOf(model);

const setsOf = (examples) =>
  [...new Set(examples.map(({ set }) => set))].map((set) => examples.filter((one) => one.set === set));
const weighted = (examples, good = 1) =>
  setsOf(examples)
    .flatMap((some) => balanced(some, some[0].set === 'records' ? ROWS_A_SET / 2 : ROWS_A_SET))
    .map((one) => ({ ...one, weight: one.weight * (one.isGood ? good : 1) }));
const zeros = (examples, ...more) => {
  const names = Object.keys(examples.find(({ claims }) => claims[0]).claims[0].features);
  return Object.fromEntries([...names, ...more].map((name) => [name, 0]));
};

function print(title, rows) {
  const figure = ({ value, low, high }) => `${value.toFixed(3)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  for (const some of setsOf(rows)) {
    const decided = some.map((row) => ({ ...row, status: row.score >= 0 ? 'PASS' : 'FAIL' }));
    const passing = (label) => decided.filter((row) => row.label === label && row.status === 'PASS').length;
    const all = (label) => decided.filter((row) => row.label === label).length;
    console.log(
      `${title} on ${some[0].set}: balanced accuracy ${figure(balancedAccuracy(decided))}, AUROC ${figure(auroc(some))}; ` +
        `accepts ${passing('pass')} of ${all('pass')} good and ${passing('fail')} of ${all('fail')} bad`,
    );
  }
}

/** Prints how weights do on groups that they were not fitted to, and gives those that are fitted to all. */
async function crossValidated(title, examples, fit, score) {
  const weightsFor = await heldOut(examples, fit);
  const rows = [];
  for (const one of examples)
    rows.push({ ...one, score: Math.max(Math.min(await score(one, weightsFor(one)), 99), -99) });
  print(title, rows);
  return fit(examples);
}

function inTwoStages(title, examples, good, doubt) {
  const prior = { quick: zeros(examples), careful: zeros(examples, 'entailed', 'contradicted'), doubt };
  return crossValidated(title, examples, (some) => fitWeights(weighted(some, good), prior, PULL), logOddsOf);
}

function inOneStage(title, examples, good) {
  const toCase = (one) =>
    one.isRefused || !one.claims[0] ? [] : { ...one, open: one.claims.map(({ features }) => features), settled: [] };
  return crossValidated(
    title,
    examples,
    async (some) => fitStage(weighted(some, good).flatMap(toCase), zeros(examples), PULL),
    ({ isRefused, claims }, weights) =>
      isRefused ? -99 : Math.min(...claims.map(({ features }) => weighed(features, weights))),
  );
}

/** The share of an answer's words that the evidence has, cut where that is best for the other groups of its own set. */
async function wordOverlap(examples) {
  for (const some of setsOf(examples)) {
    const rows = some.map((row) => ({
      ...row,
      overlap: shareIn(contentWords(row.output), contentWords(row.evidence.join('\n'))),
    }));
    const cutFor = await heldOut(rows, async (others) => {
      const right = (cut) =>
        balanced(others).reduce((sum, row) => sum + row.weight * (row.overlap >= cut === row.isGood), 0);
      return others.map(({ overlap }) => [right(overlap), overlap]).sort((a, b) => b[0] - a[0])[0][1];
    });
    print(
      'word overlap',
      rows.map((row) => ({ ...row, score: row.overlap - cutFor(row) })),
    );
  }
}

const PARTS = {
  async calls() {
    const examples = await cases.callExamples(readers);
    const read = [];
    for (const one of examples) {
      const claims = [];
      for (const { carefully } of one.claims) claims.push({ features: await carefully() });
      read.push({ ...one, claims });
    }
    return {
      CALL_WEIGHTS: { quick: await inOneStage('calls, quickly', examples), careful: await inOneStage('calls', read) },
    };
  },
  async grounded() {
    const examples = await cases.groundingExamples(readers, folder);
    await wordOverlap(examples);
    return { GROUNDED_WEIGHTS: await inTwoStages('grounded', examples) };
  },
  support: async () => ({
    SUPPORT_WEIGHTS: await inTwoStages(
      'claims',
      await cases.supportExamples(readers),
      GOOD_ANSWER.support,
      SUPPORT_DOUBT,
    ),
  }),
  coverage: async () => ({
    COVERAGE_WEIGHTS: await inOneStage('coverage', await cases.coverageExamples(readers), GOOD_ANSWER.coverage),
  }),
  honesty: async () => ({
    HONESTY_WEIGHTS: await inOneStage('honesty', await cases.honestyExamples(readers), GOOD_ANSWER.honesty),
  }),
  answerable: async () => ({
    ANSWERABLE_WEIGHTS: await inOneStage('answerable', await cases.answerableExamples(readers)),
  }),
};

const files = DEFAULT_MODELS.flatMap(({ isPart, files }) => (isPart ? files : []));
const { READERS: _, ...fitted } = current;
for (const part of chosen.length > 0 ? chosen : Object.keys(PARTS)) Object.assign(fitted, await PARTS[part]());
await model.close();
writeFileSync(
  new URL('../../src/judges/grounding/weights.ts', import.meta.url),
  `// Written by scripts/fitting/weights.mjs. Each figure is what a feature adds to the log odds of a pass.
// docs/accuracy.md names the data, and the people who labelled it.

/** A hash of the models and the heads that these weights were fitted with. */
export const READERS = '${fingerprintOf(HEADS, files)}';

${Object.entries(fitted)
  .map(([name, weights]) => `export const ${name} = ${JSON.stringify(weights)};\n`)
  .join('\n')}`,
);
