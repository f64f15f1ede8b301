// What the service costs, against a mock model on loopback: the time that it adds to a run, runs a second, and its
// memory with many runs in flight. Build first.  Usage: node bench/service.mjs [--in-flight 1000] [--runs 3000]
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const { values: flags } = parseArgs({
  options: {
    'in-flight': { type: 'string', default: '1000' },
    runs: { type: 'string', default: '3000' },
    mock: { type: 'boolean' },
  },
});
const IN_FLIGHT = Number(flags['in-flight']);
const RUNS = Number(flags.runs);
const AT_ONCE = 32;
const PAIRS = 400;
const QUESTION = { input: 'How long do returns take?', evidence: ['Returns take 14 days. '.repeat(136)] };
const POLICY = {
  generator: 'openai:writer',
  judge: 'openai:judge',
  mandatory: [{ type: 'non-empty' }, { type: 'max-length', max: 5000 }, { criterion: 'Answers the question.' }],
  service: { concurrency: Math.max(IN_FLIGHT, AT_ONCE) },
};
const agent = new Agent({ keepAlive: true });

/** Answers at once, except between the messages "hold" and "release". It has a process of its own. */
async function mockModel() {
  let held;
  const server = createServer(async (incoming, response) => {
    const { model, response_format: format } = await json(incoming);
    const keys = Object.keys(format?.json_schema.schema.properties ?? {});
    const verdicts = Object.fromEntries(keys.map((key) => [key, { reasoning: 'It does.', result: 'SATISFIED' }]));
    const content = keys.length > 0 ? JSON.stringify(verdicts) : 'Returns take 14 days. '.repeat(68);
    const choices = [{ message: { role: 'assistant', content }, finish_reason: 'stop' }];
    if (held) await new Promise((resolve) => held.push(resolve));
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ model, choices, usage: { prompt_tokens: 900, completion_tokens: 300 } }));
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  process.on('disconnect', () => process.exit());
  process.on('message', (message) => {
    process.send(held?.length ?? 0);
    for (const answer of held ?? []) answer();
    held = message === 'hold' ? [] : undefined;
  });
  process.send(server.address().port);
}

function call(url, body, headers) {
  const options = { agent, method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json', ...headers } };
  return new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(json(response)))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

function accepted(outcome) {
  if (outcome.status !== 'ACCEPTED') throw new Error(`A run was not accepted: ${JSON.stringify(outcome)}`);
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function runsASecond(run, count) {
  let left = count;
  const sender = async () => {
    while (left-- > 0) await run();
  };
  return (1000 * count) / (await timed(() => Promise.all(Array.from({ length: AT_ONCE }, sender))));
}

/** The peak so far on Linux, and elsewhere the size now. */
function residentMegabytes(pid) {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, 'utf8'))[1]
    : execFileSync('ps', ['-o', 'rss=', '-p', String(pid)]);
  return (Number(kibibytes) * 1024) / 1e6;
}

/** Processor time so far, which other work on the machine distorts less than it does the clock. Linux only. */
function processorMs(pid) {
  const stat = `/proc/${pid}/stat`;
  const fields = existsSync(stat) ? readFileSync(stat, 'utf8').split(') ').at(-1).split(' ') : [];
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

async function underLoad(run, pid) {
  const before = processorMs(pid);
  const rate = await runsASecond(run, RUNS);
  return { rate, ms: (processorMs(pid) - before) / RUNS };
}

async function countRunning(url, cursor = '') {
  const { items, next } = await call(`${url}/v1/runs?status=RUNNING&limit=200${cursor}`);
  return items.length + (next ? await countRunning(url, `&cursor=${next}`) : 0);
}

/** Each run has an idempotency key, so that the store lists it as RUNNING: the proof that it is past the queue. */
async function inFlight(url, pid, tellMock) {
  await tellMock('hold');
  const keyed = (_, index) => call(`${url}/v1/runs`, QUESTION, { 'idempotency-key': `run-${index}` });
  const replies = Promise.all(Array.from({ length: IN_FLIGHT }, keyed));
  let running = 0;
  for (let look = 0; running < IN_FLIGHT && look < 60; look++) running = await sleep(500).then(() => countRunning(url));
  await sleep(1000);
  const whileHeld = residentMegabytes(pid);
  const modelCalls = await tellMock('release');
  for (const outcome of await replies) accepted(outcome);
  return { running, modelCalls, megabytes: Math.max(whileHeld, residentMegabytes(pid)) };
}

async function measure(folder, children) {
  const mock = fork(fileURLToPath(import.meta.url), ['--mock']);
  children.push(mock);
  const [port] = await once(mock, 'message');
  const tellMock = (message) => mock.send(message) && once(mock, 'message').then(([calls]) => calls);
  Object.assign(process.env, { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'mock' });
  const file = join(folder, 'policy.json');
  writeFileSync(file, JSON.stringify(POLICY));

  const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
  const args = [main, 'serve', '--port', '0', '--json', '--policy', file, '--db', join(folder, 'runs.db')];
  const env = { ...process.env, VERIDICT_API_KEYS: '', VERIDICT_REVIEWER_KEYS: '' };
  const server = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  children.push(server);
  const [ready] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  const [url] = /http:[^"]+/.exec(String(ready)) ?? [];
  if (!url) throw new Error('The server did not start: run "npm run build" first.');

  const { loadPolicy } = await import('../dist/policy/index.js');
  const assistant = await (await loadPolicy(file)).assistant();
  const inLibrary = () => assistant.run(QUESTION).then(accepted);
  const served = () => call(`${url}/v1/runs`, QUESTION).then(accepted);

  for (const warmUp of [inLibrary, served]) await runsASecond(warmUp, 1000);
  const times = [];
  for (let pair = 0; pair < PAIRS; pair++) times.push([await timed(inLibrary), await timed(served)]);
  const [bare, full] = [0, 1].map((side) => median(times.map((pair) => pair[side])));
  const [library, service] = [await underLoad(inLibrary, process.pid), await underLoad(served, server.pid)];
  const { running, modelCalls, megabytes } = await inFlight(url, server.pid, tellMock);

  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`;
  console.log(`Node ${process.versions.node}, ${machine}
Median run:    library ${bare.toFixed(2)} ms, service ${full.toFixed(2)} ms: it adds ${(full - bare).toFixed(2)} ms
Runs a second: library ${library.rate.toFixed(0)}, service ${service.rate.toFixed(0)}: a ratio of ${(service.rate / library.rate).toFixed(2)}
Processor:     library ${library.ms.toFixed(2)} ms a run, service ${service.ms.toFixed(2)} ms
In flight:     ${running} runs, with ${modelCalls} model calls open, in at most ${megabytes.toFixed(0)} MB`);
  return running >= IN_FLIGHT;
}

if (flags.mock) await mockModel();
else {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
  const children = [];
  process.on('exit', () => {
    for (const child of children) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });
  process.exit((await measure(folder, children)) ? 0 : 1);
}
