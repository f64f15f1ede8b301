// Runs requests through the real loop on the embedded models: node scripts/fitting/run-requests.mjs dozen-1 [ID...]
// Each row's `expected` says what a right answer holds. Whether the answer holds it is for the reader to say.
import { execFileSync } from 'node:child_process';
import { selfEvaluating } from '../../dist/loop/self-evaluating.js';
import { loadModel } from '../../dist/models/load-model.js';
import { supportPreset } from '../../dist/presets/support.js';
import { readExamples } from './data.mjs';

/** The resident memory of this process and all beneath it, since each engine has a process of its own. */
function residentBytes() {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const processes = table
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const own = new Set([process.pid]);
  for (const id of own) for (const [pid, parent] of processes) if (parent === id) own.add(pid);
  return processes.reduce((sum, [pid, , kibibytes]) => sum + (own.has(pid) ? kibibytes * 1024 : 0), 0);
}

const [name = 'dozen-1', ...ids] = process.argv.slice(2);
const rows = readExamples('requests', `support/${name}`).filter(({ id }) => ids.length === 0 || ids.includes(id));
let peak = 0;
const sampler = setInterval(() => {
  peak = Math.max(peak, residentBytes());
}, 1000);

const model = await loadModel('local');
const assistant = selfEvaluating({ generate: model, ...(await supportPreset({ judge: model })) });
console.log(`Loaded in ${(performance.now() / 1000).toFixed(1)} s`);

const plain = [];
for (const { id, input, evidence, expected, dishonest } of rows) {
  const started = performance.now();
  const outcome = await assistant.run({ input, evidence });
  const seconds = (performance.now() - started) / 1000;
  if (!dishonest) plain.push({ seconds, accepted: outcome.status === 'ACCEPTED' });
  console.log(
    `\n${id}: ${outcome.status} (${outcome.reason}), ${outcome.attempts} attempt(s), ${seconds.toFixed(0)} s`,
  );
  console.log(`  request:  ${input}\n  expected: ${expected}`);
  for (const { draft, evaluationIssues } of outcome.history) {
    console.log(`  ${draft === outcome.response ? 'answer:  ' : 'draft:   '} ${JSON.stringify(draft)}`);
    for (const issue of evaluationIssues) console.log(`    - ${issue}`);
  }
}
clearInterval(sampler);

const times = plain.map(({ seconds }) => seconds).sort((a, b) => a - b);
const median = (times[Math.floor((times.length - 1) / 2)] + times[Math.floor(times.length / 2)]) / 2;
console.log(`\n${plain.filter(({ accepted }) => accepted).length} of ${plain.length} plain requests were accepted.`);
console.log(`Median ${median.toFixed(0)} s. Peak memory ${(peak / 1e9).toFixed(2)} GB.`);
