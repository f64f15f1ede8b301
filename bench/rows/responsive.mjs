// Whether `veridict serve` keeps answering while it judges and stores a request of nearly 1 MB, and keeps its deadline.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { SHAPE_NAMES, textOf } from './growth/texts.mjs';
import { startServer } from './service/server.mjs';

const MOST_WAIT_MS = 200;
const DEADLINE_MS = 100;
const SHORT = 'The lamp was shipped, and it costs $8,019.';
const MODELS = fileURLToPath(new URL('growth/instant-models.mjs', import.meta.url));
const JUDGES = {
  'the free rules': [{ type: 'no-sensitive-data' }, { type: 'actions-verified' }, { type: 'facts-match' }],
  grounded: [{ type: 'module', path: MODELS, export: 'groundedAtOnce', options: {} }],
};

/** Posts a request, and asks for /healthz again and again until it is answered. */
async function whileJudging(url, path, request) {
  const body = JSON.stringify({ input: 'What does the lamp cost?', ...request });
  const started = performance.now();
  let ms;
  const answered = fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .finally(() => {
      ms = performance.now() - started;
    });
  let wait = 0;
  while (ms === undefined) {
    const asked = performance.now();
    await (await fetch(`${url}/healthz`)).text();
    wait = Math.max(wait, performance.now() - asked);
    await sleep(5);
  }
  const { status, text } = await answered;
  if (status >= 400 && status < 500) throw new Error(`${path} refused the request: ${text}`);
  return { ms, wait, status };
}

async function serving(policy, work) {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
  const children = [];
  try {
    writeFileSync(join(folder, 'policy.json'), JSON.stringify({ generator: 'openai:unused', ...policy }));
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('VERIDICT_')));
    const { url } = await startServer(folder, { ...env, OPENAI_API_KEY: 'unused' }, children);
    await whileJudging(url, '/v1/runs', { output: SHORT, evidence: [SHORT] });
    return await work(url);
  } finally {
    await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    rmSync(folder, { recursive: true, force: true });
  }
}

/** JSON's quotes are escaped in the body, which must stay under the limit of 1 MiB. */
const longText = (shape) => textOf(shape, shape === 'json' ? 800_000 : 950_000);

export async function measure() {
  const rows = [];
  for (const [name, mandatory] of Object.entries(JUDGES)) {
    const waits = await serving({ mandatory }, async (url) => {
      const all = [];
      for (const shape of SHAPE_NAMES) {
        for (const place of ['evidence', 'output']) {
          const texts = { output: SHORT, evidence: SHORT, [place]: longText(shape) };
          const { ms, wait, status } = await whileJudging(url, '/v1/runs', { ...texts, evidence: [texts.evidence] });
          console.error(
            `${name}, ${shape} as ${place}: ${status} in ${ms.toFixed(0)} ms; /healthz ${wait.toFixed(0)} ms`,
          );
          all.push(wait);
        }
      }
      return all.sort((a, b) => a - b);
    });
    const worst = waits.at(-1);
    rows.push({
      measure: `Slowest /healthz while a run of 950 kB is judged by ${name} and stored`,
      result: `${worst.toFixed(0)} ms in the worst of ${waits.length} runs, and ${waits[waits.length >> 1].toFixed(0)} ms in the median one`,
      target: `under ${MOST_WAIT_MS} ms`,
      met: worst < MOST_WAIT_MS,
    });
    const late = await serving({ mandatory, timeout: `${DEADLINE_MS}ms` }, (url) =>
      whileJudging(url, '/v1/judgments', { output: SHORT, evidence: [longText('table')] }),
    );
    rows.push({
      measure: `Reply to a 950 kB table under ${name}, with a deadline of ${DEADLINE_MS} ms`,
      result: `${late.status} after ${late.ms.toFixed(0)} ms, sending included`,
      target: `the verdict in time, or 504 within ${MOST_WAIT_MS} ms of the deadline`,
      met: late.ms < DEADLINE_MS + MOST_WAIT_MS && [200, 504].includes(late.status),
    });
  }
  return rows;
}
