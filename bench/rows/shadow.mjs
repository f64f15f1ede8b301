// What shadow mode adds to the first token: the same streams from a mock, directly and through the proxy, by turns.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { loadPolicy } from '../../dist/policy/index.js';
import { serve } from '../../dist/server/index.js';

const WARM_UP = 30;
const ROUNDS = 100;
const JUDGE_MS = 300;
const TOKEN_MS = 25;
const TARGET_MS = 5;

const chunk = (delta, reason = null) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason: reason }] })}\n\n`;

async function answer(incoming, outgoing) {
  if ((await json(incoming)).model === 'judge') {
    await sleep(JUDGE_MS);
    const content = JSON.stringify({ c1: { reasoning: 'Fine.', result: 'SATISFIED' } });
    return outgoing.end(JSON.stringify({ choices: [{ message: { content } }] }));
  }
  outgoing.write(chunk({ content: 'Returns take' }));
  await sleep(TOKEN_MS);
  outgoing.end(`${chunk({ content: ' 14 days.' }, 'stop')}data: [DONE]\n\n`);
}

async function firstTokenMs(origin) {
  const body = JSON.stringify({ model: 'writer', stream: true, messages: [{ role: 'user', content: 'How long?' }] });
  const headers = { 'content-type': 'application/json' };
  const started = performance.now();
  const reply = await request(`${origin}/v1/chat/completions`, { method: 'POST', headers, body });
  let ms;
  for await (const bytes of reply.body) if (bytes.includes('Returns take')) ms ??= performance.now() - started;
  if (ms === undefined) throw new Error(`${origin} sent no text (HTTP ${reply.statusCode}).`);
  return ms;
}

const median = (all) => all.toSorted((a, b) => a - b)[all.length >> 1];

export async function measure() {
  const mock = createServer(answer);
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${mock.address().port}`;
  const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
  const policy = {
    providers: { mock: { protocol: 'openai', baseUrl: `${origin}/v1` } },
    generator: 'mock:writer',
    judge: 'mock:judge',
    mandatory: [{ criterion: 'Is true.' }],
    service: { proxy: { mode: 'shadow' } },
  };
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(policy));
  const policies = { default: await loadPolicy(join(folder, 'policy.json')) };
  const server = await serve({ policies, port: 0, env: {}, log: { write() {} }, db: join(folder, 'runs.db') });
  try {
    const times = [];
    for (let round = 0; round < WARM_UP + ROUNDS; round++)
      times.push([await firstTokenMs(origin), await firstTokenMs(server.url)]);
    const [bare, shadowed] = [0, 1].map((side) => median(times.slice(WARM_UP).map((pair) => pair[side])));
    return [
      {
        measure: 'Shadow mode: time added to the first token (median)',
        result: `${(shadowed - bare).toFixed(1)} ms (${shadowed.toFixed(1)} against ${bare.toFixed(1)})`,
        target: `under ${TARGET_MS} ms`,
        met: shadowed - bare < TARGET_MS,
      },
    ];
  } finally {
    await server.close();
    mock.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
}
