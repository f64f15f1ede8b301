import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { panel } from '../../src/judges/criteria/panel.js';
import { withCallListener } from '../../src/models/call-listener.js';
import { loadModel } from '../../src/models/load-model.js';
import { logprobsModel } from '../../src/models/logprobs-model.js';
import { withoutFolders } from '../../src/models/recording/files.js';
import { loadRecorded, withRecordings } from '../../src/models/recording/recorded-model.js';
import { recordingSettings } from '../../src/models/recording/settings.js';
import { scriptedDecisionModel, scriptedModel } from '../../src/testing/index.js';
import { MOCK_KEY, mockProvider, verdictText } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';
import { tinyT5 } from '../support/tiny-models.js';

const CONTEXT = { input: 'When?', output: 'In 14 days.', evidence: ['14 days.'], criteria: ['Names a limit.'] };
const HELLO = { messages: [{ role: 'user', content: 'Hello' }] } as const;
const QUESTION = { state: { a: '1', b: '2' }, questions: [{ id: 'q', text: 'Is it?' }] };

const counting = (options?) => scriptedModel((_, { index }) => `reply ${index}`, options);
const replayOf = (folder, options?) => withRecordings(scriptedModel([], options), { folder, mode: 'replay' });
const texts = (replies) => replies.map(({ text }) => text);
const filesIn = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.includes('.'))
      .map((path) => [path, readFileSync(join(folder, path), 'utf8')]),
  );
const isCall = (path) => !path.endsWith('model.json');

afterEach(() => void vi.unstubAllEnvs());

describe('a named model', () => {
  test('replays the same judgment with no key and no base URL, and its files hold neither', async () => {
    const [mock, folder] = [await mockProvider([{ results: 'SATISFIED' }]), scratchFolder()];
    const live = modelJudge(await loadModel('openai:judge', { env: mock.env, recordings: { folder } }));
    const recorded = await live.evaluate(CONTEXT);
    for (const mode of ['replay', 'auto'] as const) {
      const judge = modelJudge(
        await loadModel('openai:judge', { env: {}, recordings: { folder: pathToFileURL(folder), mode } }),
      );
      expect(await judge.evaluate(CONTEXT)).toEqual({ ...recorded, status: 'PASS', durationMs: expect.any(Number) });
      expect(judge.fingerprint).toBe(live.fingerprint);
    }
    expect(mock.requests).toHaveLength(1);
    for (const secret of [MOCK_KEY, '127.0.0.1', folder]) expect(JSON.stringify(filesIn(folder))).not.toContain(secret);
  });

  test('a miss in replay says how to record, and the variable overrides the mode', async () => {
    const [{ env, requests }, folder] = [await mockProvider(['Hi']), scratchFolder()];
    const load = (name = 'openai:a') => loadModel(name, { env, recordings: { folder, mode: 'replay' } });
    const miss = { code: 'recording_missing', message: expect.stringContaining('VERIDICT_RECORDINGS=auto') };
    await expect(load()).rejects.toMatchObject(miss);
    vi.stubEnv('VERIDICT_RECORDINGS', 'auto');
    await (await load()).chat(HELLO);
    vi.unstubAllEnvs();
    await expect((await load()).chat({ ...HELLO, maxOutputTokens: 9 })).rejects.toMatchObject(miss);
    await expect(load('openai:b')).rejects.toMatchObject(miss);
    expect(requests).toHaveLength(1);
  });

  const embedded = (fingerprint) =>
    scriptedDecisionModel(() => 0.75, { fingerprint, embedded: { engine: 't5', isDefault: true } });
  const open = (folder, load, mode = 'auto', revision = 'r1') =>
    loadRecorded({ id: 'local:x', revision, load }, recordingSettings({ folder, mode }));

  test('is loaded once, and only on a miss; a failed load is tried again', async () => {
    const folder = scratchFolder();
    await (await open(folder, async () => embedded('w1'))).decide(QUESTION);
    const close = vi.fn();
    const load = vi.fn(async () => ({ ...embedded('w1'), close })).mockRejectedValueOnce(new Error('no engine'));
    const model = await open(folder, load);
    expect([model.embedded, model.fingerprint, model.chat]).toEqual([
      { engine: 't5', isDefault: true },
      'w1',
      undefined,
    ]);
    await model.decide(QUESTION);
    expect(load).not.toHaveBeenCalled();
    const ask = (a) => model.decide({ ...QUESTION, state: { a } });
    await expect(ask('x')).rejects.toThrow('no engine');
    await Promise.all([ask('x'), ask('y')]);
    await model.close();
    expect([load.mock.calls.length, close.mock.calls.length]).toEqual([2, 1]);
  });

  test("other weights never get the old weights' replies, nor add to them", async () => {
    const folder = scratchFolder();
    await (await open(folder, async () => embedded('w1'))).decide(QUESTION);
    const retrained = embedded('w2');
    const load = async () => retrained;
    await expect((await open(folder, load)).decide({ ...QUESTION, state: {} })).rejects.toMatchObject({
      code: 'recording_stale',
    });
    await expect(open(folder, load, 'replay', 'r2')).rejects.toThrow('present weights');
    await (await open(folder, load, 'auto', 'r2')).decide(QUESTION);
    expect(retrained.requests).toHaveLength(1);
  });

  test('on disk replays where its files are absent, and misses once they change', async () => {
    const [folder, weights, env] = [scratchFolder(), scratchFolder(tinyT5()), { VERIDICT_CACHE_DIR: scratchFolder() }];
    const load = (mode) => loadModel(`local:${weights}`, { env, onProgress() {}, recordings: { folder, mode } });
    const request = { state: { a: 'it rains' }, questions: [{ id: 'q', text: 'is it wet' }] };
    const live = await load('auto');
    const reply = await live.decide(request).finally(live.close);
    expect(JSON.stringify(filesIn(folder))).not.toContain(weights);
    writeFileSync(join(weights, 'config.json'), tinyT5({ relative_attention_max_distance: 300 })['config.json']);
    await expect(load('replay')).rejects.toThrow('present weights');
    rmSync(weights, { recursive: true });
    expect(await (await load('replay')).decide(request)).toEqual(reply);
  });

  test.each([
    ['local:/home/me/models/a.gguf', 'local:a.gguf'],
    ['local:C:\\models\\a.gguf', 'local:a.gguf'],
    ['C:\\models\\a.gguf', 'a.gguf'],
    ['/srv/a.gguf', 'a.gguf'],
    ['local:owner/repo@main', 'local:owner/repo@main'],
  ])('%s is stored as %s', (name, stored) => expect(withoutFolders(name)).toBe(stored));

  test.each([
    [{ recordings: 'folder' }, 'as an object'],
    [{ recordings: { folder: '' } }, 'recordings.folder'],
    [{ recordings: { folder: 'x', mode: 'replya' } }, 'recordings.mode'],
    [{ recordings: { folder: 'x' }, env: { VERIDICT_RECORDINGS: 'on' } }, 'VERIDICT_RECORDINGS'],
    [{ onCall: true }, 'onCall'],
    [{ prices: { inputPerMillion: 1 } }, 'outputPerMillion'],
  ])('%j is refused', async (options, words) => {
    await expect(loadModel('openai:a', { env: {}, ...options })).rejects.toMatchObject({
      name: 'ConfigError',
      message: expect.stringContaining(words),
    });
  });
});

describe('what misses', () => {
  test.each([
    ['evidence', { evidence: ['30 days.'] }],
    ['tool calls', { toolCalls: [{ name: 'refund', ok: true }] }],
    ['criteria', { criteria: [{ text: 'Names a limit.', satisfiedWhen: 'In days.' }] }],
    ['output', { output: 'In 14 days. ' }],
    ['model', {}, { id: 'scripted:other' }],
    ["an own model's fingerprint", {}, { fingerprint: 'retrained' }],
  ])('a change of %s', async (_, change, traits?) => {
    const folder = scratchFolder();
    await modelJudge(withRecordings(scriptedModel([{ results: 'SATISFIED' }]), { folder })).evaluate(CONTEXT);
    expect((await modelJudge(replayOf(folder)).evaluate(CONTEXT)).status).toBe('PASS');
    expect(await modelJudge(replayOf(folder, traits)).evaluate({ ...CONTEXT, ...change })).toMatchObject({
      status: 'ERROR',
      code: 'recording_missing',
    });
  });

  test("a change of prompt, setting, variant or a state's order, but not of the fields' order", async () => {
    const [folder, chat, decider] = [scratchFolder(), counting(), scriptedDecisionModel(() => 0.5)];
    const changes = [
      {},
      { messages: [] },
      { temperature: 0 },
      { maxOutputTokens: 5 },
      { schema: {} },
      { futureField: 1 },
    ];
    for (const change of changes) await withRecordings(chat, { folder }).chat({ ...HELLO, ...change });
    await withRecordings(chat, { folder, variant: 'b' }).chat(HELLO);
    await withRecordings(chat, { folder }).chat({ maxOutputTokens: 5, schema: undefined, ...HELLO });
    for (const state of [QUESTION.state, { b: '2', a: '1' }])
      await withRecordings(decider, { folder }).decide({ ...QUESTION, state });
    expect([chat.requests.length, decider.requests.length]).toEqual([changes.length + 1, 2]);
  });

  test('a model object on another port does not', async () => {
    const [first, second, folder] = [await mockProvider(['Hi']), await mockProvider(['Other']), scratchFolder()];
    for (const { baseURL, env } of [first, second]) {
      for (const model of [
        createOpenAICompatible({ name: 'acme', baseURL })('m'),
        await loadModel('openai:m', { env }),
      ]) {
        expect((await withRecordings(withCallListener(model, {}), { folder }).chat(HELLO)).text).toBe('Hi');
      }
    }
    expect(second.requests).toEqual([]);
  });
});

describe('what is never recorded', () => {
  const good = verdictText(['c1'], 'SATISFIED');
  test.each([
    ['an error', () => scriptedModel(() => new Error('down'))],
    ['prose', () => scriptedModel(() => 'Looks fine.')],
    ['JSON that is no verdict', () => scriptedModel(() => '{}')],
    ['two verdicts', () => scriptedModel(() => `${good} ${verdictText(['c1'], 'NOT_SATISFIED')}`)],
    ['a refusal', () => scriptedModel(() => ({ text: good, finish: 'refusal' }))],
    ['a cut-off reply', () => scriptedModel(() => ({ text: good, finish: 'length' }))],
    ['a probability of 85', () => scriptedDecisionModel(() => 85)],
    ['a refused question', () => scriptedDecisionModel(() => [{ refusal: 'No.' }])],
  ])('%s', async (_, model) => {
    const folder = scratchFolder();
    expect((await modelJudge(withRecordings(model(), { folder })).evaluate(CONTEXT)).status).toBe('ERROR');
    expect(filesIn(folder)).toEqual({});
  });

  test.each([['Looks fine.'], [{ text: '{"c1', finish: 'length' }]])(
    'a judgment that needed a second try after %j replays',
    async (bad) => {
      const folder = scratchFolder();
      await modelJudge(withRecordings(scriptedModel([bad, good]), { folder })).evaluate(CONTEXT);
      expect(Object.keys(filesIn(folder)).filter(isCall)).toHaveLength(1);
      expect((await modelJudge(replayOf(folder)).evaluate(CONTEXT)).status).toBe('PASS');
    },
  );
});

describe('decisions from logprobs', () => {
  test('replay with the same probability, and a reply that lacks them is not recorded', async () => {
    const logprobs = { Yes: Math.log(0.6), No: Math.log(0.2) };
    const [{ baseURL }, folder] = [
      await mockProvider(['Yes', { text: 'Yes', finish: 'length', logprobs }]),
      scratchFolder(),
    ];
    const decide = (mode) =>
      logprobsModel(withRecordings(createOpenAICompatible({ name: 'acme', baseURL })('m'), { folder, mode })).decide(
        QUESTION,
      );
    await expect(decide('auto')).rejects.toMatchObject({ code: 'no_probabilities' });
    expect(filesIn(folder)).toEqual({});
    for (const mode of ['auto', 'replay']) expect((await decide(mode)).answers[0].probability).toBeCloseTo(0.75);
  });
});

describe('samples', () => {
  test('a panel of five samples makes five calls, and casts the same five votes on replay', async () => {
    const folder = scratchFolder();
    const model = scriptedModel((_, { index }) => ({
      results: index % 2 ? 'NOT_SATISFIED' : 'SATISFIED',
      reasoning: `${index}`,
    }));
    const votes = async (from) =>
      (await panel([modelJudge(from)], { samples: 5 }).evaluate(CONTEXT)).checks[0].checks.map(
        ({ status, reasoning }) => `${status} ${reasoning}`,
      );
    const live = await votes(withRecordings(model, { folder }));
    expect([model.requests.length, new Set(live).size]).toEqual([5, 5]);
    expect(await votes(replayOf(folder))).toEqual(live);
  });

  test('five numbered samples are five calls, and the same five on replay, in any order and any number of times', async () => {
    const [folder, model] = [scratchFolder(), counting()];
    const draw = (from, order) => Promise.all(order.map((sample) => from.chat({ ...HELLO, temperature: 1, sample })));
    const live = texts(await draw(withRecordings(model, { folder }), [0, 1, 2, 3, 4]));
    expect([model.requests.length, new Set(live).size]).toEqual([5, 5]);
    const replay = replayOf(folder);
    expect(texts(await draw(replay, [4, 3, 2, 1, 0]))).toEqual(live.toReversed());
    expect(texts(await draw(replay, [2]))).toEqual([live[2]]);
  });

  test('one request five times above temperature 0 is the same, and a failed call leaves no gap', async () => {
    const [folder, model] = [scratchFolder(), scriptedModel([new Error('down'), ...'abcde'])];
    const draw = (from) => Promise.all([...'12345'].map(() => from.chat({ ...HELLO, temperature: 0.7 })));
    const recording = withRecordings(model, { folder });
    await expect(recording.chat({ ...HELLO, temperature: 0.7 })).rejects.toThrow('down');
    const live = texts(await draw(recording));
    expect(live.toSorted()).toEqual([...'abcde']);
    expect(texts(await draw(replayOf(folder)))).toEqual(live);
  });
});

describe('the files', () => {
  test('record asks anew, once a request, and an equal reply changes no byte', async () => {
    const folder = scratchFolder();
    const record = (...replies) => withRecordings(scriptedModel(replies), { folder, mode: 'record' });
    await record('old\r\nlines').chat(HELLO);
    const before = filesIn(folder);
    expect((await record('old\r\nlines').chat(HELLO)).text).toBe('old\r\nlines');
    expect(filesIn(folder)).toEqual(before);
    const model = record('new');
    expect(texts([await model.chat(HELLO), await model.chat(HELLO), await replayOf(folder).chat(HELLO)])).toEqual([
      'new',
      'new',
      'new',
    ]);
  });

  test('workers that race all get the reply that was stored, and leave whole files only', async () => {
    const folder = scratchFolder();
    const worker = `import { withRecordings } from './dist/models/recording/recorded-model.js';
      const chat = async () => ({ text: String(process.pid).repeat(500), finish: 'stop', model: 'v' });
      const model = withRecordings({ id: 'own', chat }, { folder: process.argv[1] });
      const replies = await Promise.all(Array.from({ length: 60 }, (_, n) => model.chat({ messages: [], maxOutputTokens: n % 30 })));
      console.log(replies.map(({ text }) => text).join());`;
    const runs = await Promise.all(
      [1, 2, 3].map(() => promisify(execFile)(process.execPath, ['--input-type=module', '-e', worker, folder])),
    );
    expect(new Set(runs.map(({ stdout }) => stdout)).size).toBe(1);
    expect(Object.values(filesIn(folder)).map((text) => JSON.parse(text).format)).toEqual(Array(31).fill(1));
  });

  // The fixture is never recorded again: it stands for the files that users have committed.
  const FIXTURE = 'test/recordings/fixtures/format-1';
  const fromFixture = async (folder) =>
    modelJudge(await loadModel('openai:judge', { env: {}, recordings: { folder, mode: 'replay' } }), {
      promptVersion: 1,
    });

  test('format 1 still opens', async () => {
    expect(await (await fromFixture(FIXTURE)).evaluate(CONTEXT)).toMatchObject({ status: 'PASS', model: 'judge-2026' });
    const decider = withRecordings(scriptedDecisionModel([], { fingerprint: 'w1' }), {
      folder: FIXTURE,
      mode: 'replay',
    });
    expect((await decider.decide(QUESTION)).answers).toEqual([{ id: 'q', probability: 0.25 }]);
    expect((await replayOf(FIXTURE).chat({ ...HELLO, temperature: 1 })).text).toBe('Hello,\nyou.');
  });

  test.each([
    ['recording_too_new', 'upgrade veridict', (text) => text.replace('"format": 1', '"format": 2')],
    ['recording_damaged', 'delete it', (text) => `<<<<<<< HEAD\n${text}`],
    ['recording_damaged', 'delete it', () => '{ "format": 1 }'],
  ])('%s is refused with its remedy', async (code, remedy, spoil) => {
    const folder = scratchFolder();
    cpSync(FIXTURE, folder, { recursive: true });
    const judge = await fromFixture(folder);
    for (const [path, text] of Object.entries(filesIn(folder))) writeFileSync(join(folder, path), spoil(text));
    expect(await judge.evaluate(CONTEXT)).toMatchObject({
      status: 'ERROR',
      code,
      reasoning: expect.stringContaining(remedy),
    });
    await expect(fromFixture(folder)).rejects.toMatchObject({ code });
  });
});

describe('the listener', () => {
  const prices = { inputPerMillion: 2, outputPerMillion: 10 };
  const usage = { inputTokens: 1000, outputTokens: 100 };

  test('hears of live, replayed and failed calls', async () => {
    const [mock, calls] = [await mockProvider([{ text: 'Hi', usage, model: 'a-2026' }, { status: 401 }]), []];
    const model = await loadModel('openai:a', {
      env: mock.env,
      recordings: { folder: scratchFolder() },
      prices,
      onCall: (call) => calls.push(call),
    });
    await model.chat(HELLO);
    await model.chat(HELLO);
    const { code, message } = await model.chat({ ...HELLO, maxOutputTokens: 1 }).catch((error) => error);
    const common = { model: 'openai:a', kind: 'chat', durationMs: expect.any(Number) };
    expect(calls).toEqual([
      { ...common, version: 'a-2026', usage, replayed: false, cost: 0.003 },
      { ...common, version: 'a-2026', usage, replayed: true, cost: 0 },
      { ...common, usage: { inputTokens: 0, outputTokens: 0 }, replayed: false, cost: 0, error: { code, message } },
    ]);
  });

  test.each([
    ['throws', () => expect.unreachable()],
    ['rejects', () => Promise.reject(new Error('log'))],
    ['hangs', () => new Promise(() => {})],
    ['edits what it is told', (call) => Object.assign(call.usage, { inputTokens: 0 })],
  ])('changes nothing when it %s', async (_, onCall) => {
    const reply = await withCallListener(scriptedDecisionModel([0.9], { usage }), { onCall }).decide(QUESTION);
    expect(reply).toMatchObject({ answers: [{ probability: 0.9 }], usage: { inputTokens: 1000 } });
  });
});
