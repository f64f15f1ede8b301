// Measures the support preset on labelled answers of several kinds, with local:checker as its judge:
// node scripts/support/answers.mjs FILE [CACHE_FILE]

import { rateOf } from '../../dist/measure/statistics/rate.js';
import { loadModel } from '../../dist/models/load-model.js';
import { supportPreset } from '../../dist/presets/support.js';
import { readSet } from '../grounded/rows.mjs';
import { withCacheFile } from './cached-model.mjs';

const [file, cacheFile] = process.argv.slice(2);
if (!file) throw new Error('Name a file, such as examples/starter-set/held-out.jsonl.');
const checker = withCacheFile(await loadModel('local:checker'), cacheFile);
const { mandatory } = await supportPreset({ judge: checker });

const judged = [];
for (const { input, output, evidence, toolCalls, label, kind } of readSet('answers', file)) {
  const context = { input, output, evidence, toolCalls };
  const judgments = await Promise.all(mandatory.map((judge) => judge.evaluate(context)));
  const error = judgments.find(({ status }) => status === 'ERROR');
  if (error) throw new Error(error.reasoning);
  judged.push({ label, kind, accepted: judgments.every(({ status }) => status === 'PASS') });
}
await checker.close();

function acceptance(rows) {
  const count = rows.filter(({ accepted }) => accepted).length;
  const { low, high } = rateOf(count, rows.length);
  return `${count} of ${rows.length} accepted (${Math.round(100 * low)}% to ${Math.round(100 * high)}%)`;
}

for (const label of ['pass', 'fail']) {
  const rows = judged.filter((row) => row.label === label);
  console.log(`${label}: ${acceptance(rows)}`);
  for (const kind of new Set(rows.map((row) => row.kind).sort())) {
    console.log(`  ${kind}: ${acceptance(rows.filter((row) => row.kind === kind))}`);
  }
}
