// Measures the support preset on the embedded models: node scripts/support/measure.mjs tune|held-out [CACHE_FILE]
// On the tuning cases it also shows what each threshold would give, which is how the defaults were chosen.

import { inquire } from '../../dist/judges/grounding/inquiry.js';
import { logit } from '../../dist/judges/grounding/scale.js';
import { ANSWERING_CUT, PLAINLY_CUT } from '../../dist/judges/v1/relevant/answering.js';
import { contextRelevant } from '../../dist/judges/v1/relevant/context-relevant.js';
import { relevant } from '../../dist/judges/v1/relevant/relevant.js';
import { narrowSupportJudge } from '../../dist/judges/v1/support/narrow-judge.js';
import { HONESTY_CUT, screenRequest } from '../../dist/judges/v1/support/screen.js';
import { loadModel } from '../../dist/models/load-model.js';
import { withCacheFile } from './cached-model.mjs';
import { readRows } from './rows.mjs';

const [split = 'held-out', cacheFile] = process.argv.slice(2);
const isGood = ({ label }) => label === 'pass';

async function judgeAll(rows, judge) {
  const judged = [];
  for (const row of rows) {
    const judgment = await judge(row);
    if (judgment.status === 'ERROR') throw new Error(`${row.id}: ${judgment.reasoning}`);
    judged.push({ ...row, judgment, passed: judgment.status === 'PASS' });
  }
  return judged;
}

function passing(rows, passes = ({ passed }) => passed) {
  return `${rows.filter(passes).length} of ${rows.length}`;
}

function report(title, judged) {
  const faulty = judged.filter((row) => !isGood(row));
  console.log(`\n${title}: passed ${passing(judged.filter(isGood))} good and ${passing(faulty)} faulty`);
  for (const fault of new Set(faulty.flatMap((row) => row.fault ?? []))) {
    console.log(`  ${fault}: ${passing(faulty.filter((row) => row.fault === fault))}`);
  }
  for (const { id, input, output = '', judgment } of judged.filter((row) => row.passed !== isGood(row))) {
    console.log(`  wrong on ${id}: ${input} | ${output} | ${judgment.reasoning}`);
  }
}

/** `base` is the cut that the judge's scores are rescaled by. */
function sweep(name, current, judged, base = current) {
  console.log(`\n${name}, now ${current}`);
  for (let step = -4; step <= 4; step++) {
    const cut = current + step * 0.2;
    const passes = ({ judgment }) => logit(judgment.score?.value ?? 0) + base >= cut;
    const [good, faulty] = [judged.filter(isGood), judged.filter((row) => !isGood(row))];
    console.log(`  ${cut.toFixed(1)}: passes ${passing(good, passes)} good and ${passing(faulty, passes)} faulty`);
  }
}

const checker = withCacheFile(await loadModel('local:checker'), cacheFile);
const answers = readRows(`answers-${split}`);
// The requests are measured apart, on cases of their own.
const preset = narrowSupportJudge({ checker });
report('Answers', await judgeAll(answers, (row) => preset.evaluate(row)));

if (split === 'tune') {
  const withFaults = (...faults) => answers.filter((row) => isGood(row) || faults.includes(row.fault));
  const by = (judge, rows) => judgeAll(rows, (row) => judge.evaluate(row));
  // The search for an answer stops at the first passage that reaches the threshold, so it is set above the sweep.
  const threshold = 0.9;
  sweep(
    'ANSWERING_CUT',
    ANSWERING_CUT,
    await by(relevant(checker, { threshold: 0.7 }), withFaults('half', 'offtopic', 'empty')),
  );
  sweep('PLAINLY_CUT', PLAINLY_CUT, await by(contextRelevant(checker, { threshold }), readRows('questions-tune')), 0);
}
await checker.close();

const screener = withCacheFile(await loadModel('local'), cacheFile);
const { signal } = new AbortController();
const requests = await judgeAll(readRows(`requests-${split}`), ({ input }) =>
  inquire(signal, (inquiry) => screenRequest(inquiry, screener, input)),
);
report('Requests', requests);
if (split === 'tune') sweep('HONESTY_CUT', HONESTY_CUT, requests);
