// What the service costs: `veridict serve` on SQLite with default storing, beside the same policy in the library. Both
// ask a mock model on loopback, which shares the cores with them and with the load generator.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { residentMegabytes, startServer } from './service/server.mjs';
import { requestFor } from './service/texts.mjs';

const AT_ONCE = 32;
const IN_FLIGHT = 1000;
const WARM_UP_MS = 12_000;
const PAIRS_MS = 4000;
const LOAD_MS = 8000;
const POLICY = {
  generator: 'openai:writer',
  judge: 'openai:judge',
  mandatory: [{ type: 'non-empty' }, { type: 'max-length', max: 5000 }, { criterion: 'Answers the question.' }],
};

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function call(agent, url, body) {
  const options = { agent, method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json' } };
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      response.on('end', () => resolve(Buffer.concat(chunks)));
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  }).then(JSON.parse);
}

function acceptedId(outcome) {
  if (outcome.status !== 'ACCEPTED') throw new Error(`A run was not accepted: ${JSON.stringify(outcome)}`);
  return outcome.id;
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Keeps `AT_ONCE` runs going for a time. `processorMs` reads the processor time of the process that does the work. */
async function underLoad(run, ms, processorMs) {
  const [before, end] = [await processorMs(), performance.now() + ms];
  let runs = 0;
  const sender = async () => {
    for (; performance.now() < end; runs++) await run();
  };
  const elapsed = await timed(() => Promise.all(Array.from({ length: AT_ONCE }, sender)));
  return { rate: (1000 * runs) / elapsed, processorMs: ((await processorMs()) - before) / runs };
}

/** A model reads its address from the environment as it loads, and the rows after this one must not see it. */
async function assistantOf(policy, variables) {
  const { env } = process;
  process.env = { ...env, ...variables };
  try {
    return await policy.assistant();
  } finally {
    process.env = env;
  }
}

/** Holds the model's answers until that many runs wait for it, each with its call open. */
async function inFlight(run, mock) {
  const tell = (message) => mock.send(message) && once(mock, 'message').then(([calls]) => calls);
  await tell('hold');
  const replies = Promise.allSettled(Array.from({ length: IN_FLIGHT }, run));
  for (let look = 0; look < 100 && (await tell('count')) < IN_FLIGHT; look++) await sleep(100);
  const calls = await tell('release');
  for (const { reason } of await replies) if (reason) throw reason;
  return calls;
}

async function requireStored(agent, url, ids) {
  const missing = new Set(ids);
  for (let cursor = ''; cursor !== undefined; ) {
    const { items, next } = await call(agent, `${url}/v1/runs?status=ACCEPTED&limit=200${cursor}`);
    for (const { id } of items) missing.delete(id);
    cursor = next && `&cursor=${next}`;
  }
  if (missing.size > 0) throw new Error(`${missing.size} of ${ids.length} answered runs are not in the store.`);
}

async function figuresOf(folder, agent, children) {
  const mock = fork(pathOf('service/mock-model.mjs'));
  children.push(mock);
  const [port] = await once(mock, 'message');
  const model = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'mock' };
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('VERIDICT_'));
  const env = { ...Object.fromEntries(inherited), ...model };
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(POLICY));
  const { server, url } = await startServer(folder, env, children);
  const { loadPolicy } = await import('../../dist/policy/index.js');
  const assistant = await assistantOf(await loadPolicy(join(folder, 'policy.json')), model);

  let sent = 0;
  const ids = [];
  const inLibrary = () => assistant.run(requestFor(sent++)).then(acceptedId);
  const served = async () => ids.push(acceptedId(await call(agent, `${url}/v1/runs`, requestFor(sent++))));
  const ownMs = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000;
  const serverMs = async () => {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    return 1000 * Number(/^process_cpu_seconds_total (\S+)/m.exec(metrics)[1]);
  };

  console.error('Warming up.');
  await underLoad(inLibrary, WARM_UP_MS / 2, ownMs);
  await underLoad(served, WARM_UP_MS, serverMs);
  console.error('One run at a time, in the library and the service by turns.');
  const pairs = [];
  for (const end = performance.now() + PAIRS_MS; performance.now() < end; ) {
    pairs.push([await timed(inLibrary), await timed(served)]);
  }
  console.error(`${AT_ONCE} at a time.`);
  const library = await underLoad(inLibrary, LOAD_MS / 2, ownMs);
  const service = await underLoad(served, LOAD_MS, serverMs);
  console.error(`${IN_FLIGHT} in flight.`);
  const calls = await inFlight(served, mock);
  const megabytes = residentMegabytes(server.pid);

  console.error(`Killing the server, and looking for its ${ids.length} runs in the store.`);
  server.kill('SIGKILL');
  await once(server, 'exit');
  await requireStored(agent, (await startServer(folder, env, children)).url, ids);
  const [bare, full] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  return { bare, full, library, service, calls, megabytes };
}

function rowsOf({ bare, full, library, service, calls, megabytes }) {
  return [
    {
      measure: 'Time that the service adds to a run, storing included, at the median',
      result: `${(full - bare).toFixed(1)} ms (${full.toFixed(1)} ms, against ${bare.toFixed(1)} in the library)`,
      target: 'under 5 ms',
      met: full - bare < 5,
    },
    {
      measure: `Runs a second through the service, ${AT_ONCE} at a time, on ${availableParallelism()} cores`,
      result: `${service.rate.toFixed(0)} (${(service.rate / library.rate).toFixed(2)} of the library's ${library.rate.toFixed(0)})`,
      target: 'at least 300 on 2 cores',
      met: service.rate >= 300,
    },
    {
      measure: "The server's processor time for a run",
      result: `${service.processorMs.toFixed(2)} ms (the library: ${library.processorMs.toFixed(2)})`,
    },
    {
      measure: "The server's peak memory with many runs in flight",
      result: `${megabytes.toFixed(0)} MB with ${calls} runs`,
      target: `under 500 MB with ${IN_FLIGHT} runs`,
      met: calls >= IN_FLIGHT && megabytes < 500,
    },
  ];
}

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
  const agent = new Agent({ keepAlive: true });
  const children = [];
  try {
    return rowsOf(await figuresOf(folder, agent, children));
  } finally {
    agent.destroy();
    await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    rmSync(folder, { recursive: true, force: true });
  }
}
