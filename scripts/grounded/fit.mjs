// Fits the weights of src/judges/v1/grounded/weights.ts, and measures `grounded` on rows that each fit did not see:
// node scripts/grounded/fit.mjs FOLDER [CACHE_FILE]
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { rescaled } from '../../dist/judges/grounding/scale.js';
import { contentWords, shareIn } from '../../dist/judges/v1/english/words.js';
import { weighed } from '../../dist/judges/v1/grounded/by-decision.js';
import { auroc } from '../../dist/measure/statistics/auroc.js';
import { balancedAccuracy } from '../../dist/measure/statistics/balanced-accuracy.js';
import { rateOf } from '../../dist/measure/statistics/rate.js';
import { loadModel } from '../../dist/models/load-model.js';
import { withCacheFile } from '../support/cached-model.mjs';
import { fitWeights } from './logistic.mjs';
import { readSet, withSigns } from './rows.mjs';

/** Each set's share in the fit, split evenly between its labels. */
const SHARES = { 'ragtruth-qa': 1, 'summedits-sales': 0.4, mtrag: 2, 'begin-wow': 2, support: 0.3 };
const PUBLIC_SETS = Object.keys(SHARES).slice(0, -1);
const SIGNS = 'base entailed newNames firstPerson length answerLength answerNewWords answerCopied evidenceLength';
const SUPPORT_SIGNS = 'base entailed entailedByClosest';
/** The first two are too rare in the rows to be fitted, and the last is a veto. */
const FIXED = { dropsNot: -1.5, swapsFigure: -1.5, invented: -10 };
/** A free fit of `length` would excuse any short clause, and a small generator's favourite invention is one. */
const SUPPORT_FIXED = { ...FIXED, echoesRequest: -1.5, length: -1 };
/** The preset's other checks catch some of what this one lets through, so a good answer counts for more. */
const GOOD_SUPPORT_ANSWER = 1.5;
const FOLDS = 5;

const [folder, cacheFile] = process.argv.slice(2);
if (!folder) throw new Error(`Name the folder that holds ${PUBLIC_SETS.map((set) => `${set}.jsonl`).join(', ')}.`);
const isAboutGrounding = ({ label, kind, fault }) =>
  label === 'pass' ? kind !== 'real-action' : /amount|contradiction|invented/.test(kind ?? fault);
const support = ['starter-set/tune', 'support/answers-tune', 'support/free-wording-tune']
  .flatMap((name) => readSet('support', new URL(`../../examples/${name}.jsonl`, import.meta.url)))
  .filter(isAboutGrounding);

const checker = withCacheFile(await loadModel('local:checker'), cacheFile);
const rows = [];
for (const row of [...PUBLIC_SETS.flatMap((set) => readSet(set, join(folder, `${set}.jsonl`))), ...support]) {
  rows.push(await withSigns(row, checker, false));
  if (row.set === 'support') rows.at(-1).asInPreset = await withSigns(row, checker, true);
}
await checker.close();
for (const row of rows) {
  row.weight = SHARES[row.set] / rows.filter(({ set, label }) => set === row.set && label === row.label).length;
  row.fold = createHash('sha256').update(row.group).digest().readUInt32BE() % FOLDS;
}

/** No weight can change a vetoed row, so it takes no part. */
const fit = (some, signs) =>
  fitWeights(
    some.filter(({ claims }) => claims.length > 0 && !claims.some(({ invented }) => invented)),
    signs.split(' '),
    signs === SUPPORT_SIGNS ? SUPPORT_FIXED : FIXED,
  );
const scoreOf = ({ claims, ceiling }, weights) =>
  Math.min(ceiling, ...claims.map((signs) => rescaled(weighed(signs, weights), 0)));

/** Each row as judged by what `learn` made of the other folds. */
function crossValidated(some, learn) {
  return Array.from({ length: FOLDS }, (_, fold) => {
    const judge = learn(some.filter((row) => row.fold !== fold));
    return some.filter((row) => row.fold === fold).map((row) => ({ ...row, ...judge(row) }));
  }).flat();
}

const byWeights = (signs) => (training) => {
  const weights = fit(training, signs);
  return (row) => ({ score: scoreOf(row, weights), passed: scoreOf(row, weights) >= 0.5 });
};

/** A plain score, with the one threshold that did best on the training rows. */
const byThreshold = (measure) => (training) => {
  const scored = training.map((row) => ({ ...row, score: measure(row) }));
  const merit = (cut) =>
    scored.reduce((sum, row) => sum + row.weight * (row.score >= cut === (row.label === 'pass')), 0);
  const [[threshold]] = scored.map(({ score }) => [score, merit(score)]).sort((a, b) => b[1] - a[1]);
  return (row) => ({ score: measure(row), passed: measure(row) >= threshold });
};

function report(judge, judged) {
  const span = (value, { low, high }) => `${value.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  for (const set of new Set(judged.map((row) => row.set).sort())) {
    const own = judged.filter((row) => row.set === set);
    const errors = ['fail', 'pass'].map((label) => {
      const labelled = own.filter((row) => row.label === label);
      const wrong = labelled.filter(({ passed }) => passed === (label === 'fail')).length;
      return span(wrong / labelled.length, rateOf(wrong, labelled.length));
    });
    const decided = own.map((row) => ({ ...row, status: row.passed ? 'PASS' : 'FAIL' }));
    const figures = [balancedAccuracy(decided), auroc(own)].map((estimate) => span(estimate.value, estimate));
    console.log(`| ${[set, own.length, judge, ...figures, ...errors].join(' | ')} |`);
  }
}

for (const row of rows) row.overlap = shareIn(contentWords(row.output), contentWords(row.evidence.join('\n')));
const publicRows = rows.filter(({ set }) => set !== 'support');
const supportRows = rows
  .filter(({ set }) => set === 'support')
  .map((row) => ({ ...row, ...row.asInPreset, weight: row.weight * (row.label === 'pass' ? GOOD_SUPPORT_ANSWER : 1) }));
console.log('| Set | Rows | Judge | Balanced accuracy | AUROC | False accepts | False rejects |');
report('grounded', crossValidated(rows, byWeights(SIGNS)));
report('its signs with no model', crossValidated(publicRows, byWeights(SIGNS.replace(' entailed', ''))));
report('the checker and the vetoes alone', crossValidated(publicRows, byWeights('base entailed')));
report(
  'word overlap',
  crossValidated(
    publicRows,
    byThreshold(({ overlap }) => overlap),
  ),
);
const recorded = rows.filter((row) => row.recorded);
for (const name of Object.keys(recorded[0]?.recorded ?? {})) {
  report(
    name,
    crossValidated(
      recorded,
      byThreshold((row) => row.recorded[name]),
    ),
  );
}
report("the preset's weights", crossValidated(supportRows, byWeights(SUPPORT_SIGNS)));
for (const set of PUBLIC_SETS) {
  const weights = fit(
    rows.filter((row) => row.set !== set),
    SIGNS,
  );
  const unseen = rows.filter((row) => row.set === set).map((row) => ({ ...row, score: scoreOf(row, weights) }));
  report(
    'grounded, fitted without this set',
    unseen.map((row) => ({ ...row, passed: row.score >= 0.5 })),
  );
}
console.log(`\nThe checker declined ${rows.filter(({ declined }) => declined).length} rows, which count as rejected.`);
console.log('GROUNDED_WEIGHTS', fit(rows, SIGNS));
console.log('SUPPORT_WEIGHTS', fit(supportRows, SUPPORT_SIGNS));
