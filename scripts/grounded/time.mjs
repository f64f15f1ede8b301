// Times `grounded` on every 25th row of each set: node scripts/grounded/time.mjs FOLDER
import { join } from 'node:path';
import { grounded } from '../../dist/judges/v1/grounded/grounded.js';
import { loadModel } from '../../dist/models/load-model.js';
import { readSet } from './rows.mjs';

const [folder = '.'] = process.argv.slice(2);
const checker = await loadModel('local:checker');
const judge = grounded(checker);
for (const set of ['ragtruth-qa', 'summedits-sales', 'mtrag', 'begin-wow']) {
  const rows = readSet(set, join(folder, `${set}.jsonl`)).filter((_, at) => at % 25 === 0);
  const started = performance.now();
  for (const { input, output, evidence } of rows) await judge.evaluate({ input, output, evidence });
  console.log(`${set}: ${((performance.now() - started) / 1000 / rows.length).toFixed(1)} s a row, on ${rows.length}`);
}
await checker.close();
