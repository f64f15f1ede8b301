// What verified streaming costs: a ten-sentence answer from a mock on loopback, read bare and under two free rules and an
// incremental criterion. Then `veridict serve` with many open streams, with readers that stop, and with ones that hang up.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createOpenAI } from '@ai-sdk/openai';
import { streamText, wrapLanguageModel } from 'ai';
import { aiSdkMiddleware } from '../../dist/bridges/index.js';
import { factsMatch, loadModel, modelJudge, noSensitiveData, selfEvaluating } from '../../dist/index.js';
import { residentMegabytes, startServer } from './service/server.mjs';
import { ANSWER, JUDGE_MS, SENTENCES } from './streaming/texts.mjs';

const ROUNDS = 5;
const OPEN = 1000;
const READERS = 100;
const CRITERION = 'States only what the information says.';
const QUESTION = { input: 'How do I return the lamp?', evidence: [ANSWER] };
const POLICY = {
  generator: 'openai:writer',
  judge: 'openai:judge',
  stream: 'sentences',
  timeout: '5m',
  mandatory: [{ type: 'facts-match' }, { type: 'no-sensitive-data' }, { criterion: CRITERION, incremental: true }],
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** When the first sentence and the whole answer had reached the listener that `read` is given. */
async function timesOf(read) {
  const started = performance.now();
  let [text, first] = ['', undefined];
  await read((more) => {
    text += more;
    if (text.length >= SENTENCES[0].length) first ??= performance.now() - started;
  });
  if (text !== ANSWER) throw new Error(`The reader got another text: ${text}`);
  return { first, end: performance.now() - started };
}

/** Resolves with the response once its first event has come. Nothing reads it yet. */
function openRun(url) {
  const options = { agent: false, method: 'POST', headers: { 'content-type': 'application/json' } };
  return new Promise((resolve, reject) => {
    request(`${url}/v1/runs`, options, resolve)
      .on('error', reject)
      .end(JSON.stringify({ ...QUESTION, stream: true }));
  });
}

async function readRun(response, onText = () => {}) {
  let [unread, last] = ['', undefined];
  for await (const chunk of response.setEncoding('utf8')) {
    const events = (unread + chunk).split('\n\n');
    unread = events.pop();
    for (const [, data] of events.join('\n').matchAll(/^data: (.*)$/gm)) {
      last = JSON.parse(data);
      if (last.type === 'text') onText(last.text);
    }
  }
  if (last?.outcome?.status !== 'ACCEPTED')
    throw new Error(`A run was not accepted: ${JSON.stringify(last ?? unread)}`);
}

async function latencyRows(env, url) {
  const [writer, judge] = await Promise.all([POLICY.generator, POLICY.judge].map((name) => loadModel(name, { env })));
  const criteria = [{ text: CRITERION, incremental: true }];
  const checks = { stream: 'sentences', mandatory: [factsMatch(), noSensitiveData(), modelJudge(judge, { criteria })] };
  const assistant = selfEvaluating({ generate: writer, ...checks });
  const plain = createOpenAI({ baseURL: env.OPENAI_BASE_URL, apiKey: 'mock' }).chat('writer');
  const model = wrapLanguageModel({ model: plain, middleware: aiSdkMiddleware(checks) });
  const readers = {
    bare: (onText) => writer.chat({ messages: [{ role: 'user', content: QUESTION.input }] }, { onText }),
    'the library': (onText) => assistant.run(QUESTION, { onText }),
    async 'the AI SDK middleware'(onText) {
      for await (const text of streamText({ model, system: ANSWER, prompt: QUESTION.input }).textStream) onText(text);
    },
    'POST /v1/runs': async (onText) => readRun(await openRun(url), onText),
  };
  const rounds = [];
  // The first round warms up.
  for (let round = 0; round <= ROUNDS; round++) {
    const times = {};
    for (const [name, read] of Object.entries(readers)) times[name] = await timesOf(read);
    if (round > 0) rounds.push(times);
  }
  const ms = (name, moment) => median(rounds.map((times) => times[name][moment]));
  const [first, end] = [ms('bare', 'first'), ms('bare', 'end')];
  const [, ...checked] = Object.keys(readers);
  return checked.flatMap((name) => [
    {
      measure: `First checked sentence through ${name}`,
      result: `${ms(name, 'first').toFixed(0)} ms (bare: ${first.toFixed(0)}; ${((ms(name, 'first') - JUDGE_MS) / first).toFixed(2)} times that, plus the judgment)`,
      target: `within 1.2 times the bare time, plus ${JUDGE_MS} ms`,
      met: ms(name, 'first') <= 1.2 * first + JUDGE_MS,
    },
    {
      measure: `End of ten checked sentences through ${name}`,
      result: `${ms(name, 'end').toFixed(0)} ms (bare: ${end.toFixed(0)}; ${(ms(name, 'end') / end).toFixed(2)} times that)`,
      target: 'within 1.15 times the bare time',
      met: ms(name, 'end') <= 1.15 * end,
    },
  ]);
}

async function until(isDone, mostMs) {
  for (const end = performance.now() + mostMs; performance.now() < end; await sleep(20)) if (await isDone()) return;
}

async function holdingRows({ server, url }, tell) {
  const opened = (count) => Promise.all(Array.from({ length: count }, () => openRun(url)));
  const stored = async (since, reason) => {
    const { items } = await (await fetch(`${url}/v1/runs?since=${since}&limit=200`)).json();
    return items.filter((run) => run.reason === reason).length;
  };

  let since = new Date().toISOString();
  const unread = await opened(READERS);
  await until(async () => (await stored(since, 'accepted')) === READERS, 60_000);
  const [finished, waiting] = [await stored(since, 'accepted'), await tell('count')];
  await Promise.all(unread.map((response) => readRun(response)));

  await tell('hold');
  since = new Date().toISOString();
  for (const response of await opened(READERS)) response.destroy();
  const hungUp = performance.now();
  await until(async () => (await tell('count')) === 0, 10_000);
  const [left, closingMs] = [await tell('count'), performance.now() - hungUp];
  await until(async () => (await stored(since, 'cancelled')) === READERS, 10_000);
  const cancelled = await stored(since, 'cancelled');

  console.error(`${OPEN} open streams.`);
  const responses = await opened(OPEN);
  const atOnce = await tell('release');
  await Promise.all(responses.map((response) => readRun(response)));
  const megabytes = residentMegabytes(server.pid);
  return [
    {
      measure: `${READERS} readers that read nothing`,
      result: `${finished} runs end and are stored; ${waiting} calls to the model stay open`,
      target: 'all end, and none stays open',
      met: finished === READERS && waiting === 0,
    },
    {
      measure: `${READERS} readers that hang up after the first sentence`,
      result: `${cancelled} runs are cancelled; ${left} calls to the model are open after ${closingMs.toFixed(0)} ms`,
      target: 'all end, and none stays open',
      met: cancelled === READERS && left === 0,
    },
    {
      measure: "The server's peak memory with many open streams, all read to their end",
      result: `${megabytes.toFixed(0)} MB with ${atOnce} streams`,
      target: `under 500 MB with ${OPEN} streams`,
      met: atOnce >= OPEN && megabytes < 500,
    },
  ];
}

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
  const mock = fork(fileURLToPath(new URL('streaming/mock-model.mjs', import.meta.url)));
  const children = [mock];
  try {
    const [port] = await once(mock, 'message');
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('VERIDICT_'));
    const model = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'mock' };
    writeFileSync(join(folder, 'policy.json'), JSON.stringify(POLICY));
    const served = await startServer(folder, { ...Object.fromEntries(inherited), ...model }, children);
    const tell = (message) => mock.send(message) && once(mock, 'message').then(([open]) => open);
    return [...(await latencyRows(model, served.url)), ...(await holdingRows(served, tell))];
  } finally {
    await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    rmSync(folder, { recursive: true, force: true });
  }
}
