import { cpSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { cacheFolder } from '../../src/models/embedded/hub/cache.js';
import { progressPrinter } from '../../src/models/embedded/hub/progress.js';
import { prepareModel } from '../../src/models/embedded/prepare.js';
import { openT5 } from '../../src/models/embedded/t5/engine.js';
import { COMMIT, mockHub, WEIGHTS } from '../support/mock-hub.js';
import { type Files, folderWith, safetensorsFile, tinyGguf, tinyT5, tinyT5Tensors } from '../support/tiny-models.js';

const IMPORTED = ['manifest.json', 'model.onnx', 'tokenizer.json', 'weights.bin'];
const configError = (message: RegExp) => ({ code: 'config', message: expect.stringMatching(message) });
const ggufs = (...names: string[]) => Object.fromEntries(names.map((name) => [name, tinyGguf(name)]));

async function answersOf({ path }: { path: string }) {
  const request = { state: {}, questions: [{ id: 'q', text: 'is it?' }] };
  return (await (await openT5(path)).decide(request, new AbortController().signal)).answers;
}

describe('a repository', () => {
  test('is fetched, imported and kept without its download or its other files', async () => {
    const hub = await mockHub({ ...tinyT5(), 'pytorch_model.bin': 'unused' });
    const model = await hub.prepare();
    expect(model).toMatchObject({ engine: 't5', version: `acme/tiny@${COMMIT}`, isDefault: false, englishOnly: false });
    expect(await answersOf(model)).toEqual([{ id: 'q', probability: expect.any(Number) }]);
    expect(hub.cached()).toEqual(IMPORTED);
    expect(hub.downloads('pytorch_model.bin')).toEqual([]);
  });

  test('has its size reported before its weights are requested', async () => {
    const hub = await mockHub();
    const steps = [];
    await hub.prepare(undefined, { onProgress: (step) => steps.push({ ...step, requested: hub.downloads().length }) });
    const total = hub.entries.reduce((sum, { size }) => sum + size, 0);
    expect(steps[0]).toEqual({ model: 'acme/tiny', phase: 'download', done: 0, total, requested: 0 });
    expect([...new Set(steps.map((step) => step.phase))]).toEqual(['download', 'verify', 'import', 'ready']);
  });

  test('is found again without a request or a word, also in a cache that was moved', async () => {
    const hub = await mockHub();
    const first = await hub.prepare();
    const [requests, steps] = [hub.requests.length, hub.progress.length];
    const beforeFetch = vi.fn();
    expect(await hub.prepare(undefined, { beforeFetch })).toEqual(first);
    const moved = folderWith();
    cpSync(hub.cache, moved, { recursive: true });
    const copy = await hub.prepare(undefined, { env: { VERIDICT_CACHE_DIR: moved, HF_HUB_OFFLINE: '1' } });
    expect(copy).toEqual({ ...first, path: first.path.replace(hub.cache, moved) });
    expect([hub.requests.length, hub.progress.length, beforeFetch.mock.calls]).toEqual([requests, steps, []]);
  });

  test('is fetched again when its cached files are damaged', async () => {
    const hub = await mockHub();
    const answers = await answersOf(await hub.prepare());
    truncateSync(join((await hub.prepare()).path, 'model.onnx'), 10);
    expect(await answersOf(await hub.prepare())).toEqual(answers);
  });

  test('is kept apart for each revision and precision', async () => {
    const hub = await mockHub();
    const main = await hub.prepare();
    const branch = await hub.prepare('local:acme/tiny@refs/pr/1');
    const small = await hub.prepare(undefined, { env: { VERIDICT_T5_BITS: '8' } });
    expect(hub.downloads('/revision/refs%2Fpr%2F1')).toHaveLength(1);
    expect(new Set([main.path, branch.path, small.path]).size).toBe(3);
    expect(branch.fingerprint).toBe(main.fingerprint);
    expect(small.fingerprint).not.toBe(main.fingerprint);
  });

  test('may be sharded', async () => {
    const { [WEIGHTS]: _, ...files } = tinyT5();
    const { 'shared.weight': shared, ...others } = tinyT5Tensors();
    const sharded = await mockHub({
      ...files,
      'model.safetensors.index.json': JSON.stringify({ weight_map: { a: 'a.safetensors', b: 'b.safetensors' } }),
      'a.safetensors': safetensorsFile({ 'shared.weight': shared }),
      'b.safetensors': safetensorsFile(others),
    });
    expect(await answersOf(await sharded.prepare())).toEqual(await answersOf(await (await mockHub()).prepare()));
  });

  test.each<[string, Files, RegExp]>([
    ['another architecture', tinyT5({ model_type: 'qwen2' }), /"qwen2".*use a GGUF/],
    ['a T5 variant that cannot be imported', tinyT5({ feed_forward_proj: 'gelu' }), /"gelu"/],
    ['a Llama variant that cannot be imported', tinyT5({ model_type: 'llama', hidden_act: 'gelu' }), /gelu/],
    ['a broken tokenizer', { ...tinyT5(), 'tokenizer.json': '[' }, /tokenizer.json is not a JSON object/],
    ['no tokenizer', { 'config.json': '{"model_type":"t5"}', [WEIGHTS]: 'weights' }, /lacks tokenizer.json/],
    ['no usable weights', { 'pytorch_model.bin': 'weights' }, /no model in safetensors or GGUF/],
  ])('with %s is refused before its weights are fetched', async (_, files, message) => {
    const hub = await mockHub(files);
    await expect(hub.prepare()).rejects.toMatchObject(configError(message));
    expect([hub.downloads(), readdirSync(join(hub.cache, 'models'))]).toEqual([[], []]);
  });

  test.each([
    ['local', 'llama', 0],
    ['local:checker', 't5', 0],
    ['local:google/flan-t5-large', 't5', 0],
    ['local:acme/tiny', 't5', 4],
  ])('%s lets a missing engine be reported before any download', async (name, engine, requests) => {
    const hub = await mockHub();
    const beforeFetch = (needed: string) => {
      throw new Error(`Install ${needed}`);
    };
    await expect(hub.prepare(name, { beforeFetch })).rejects.toThrow(`Install ${engine}`);
    expect([hub.requests.length, hub.downloads(), hub.progress]).toEqual([requests, [], []]);
  });
});

describe('a GGUF on the hub', () => {
  test.each([
    ['acme/g/q/m-Q2_K.gguf@v1', ['m-Q8_0.gguf', 'q/m-Q2_K.gguf'], 'q/m-Q2_K.gguf'],
    ['acme/g', ['only.gguf', 'mmproj-Q8_0.gguf'], 'only.gguf'],
    ['acme/g', ['m-f16.gguf', 'm-q4_k_m.gguf', 'm-q8_0.gguf'], 'm-q8_0.gguf'],
    ['acme/g', ['m.Q2_K.gguf', 'm.Q4_K_M.gguf'], 'm.Q4_K_M.gguf'],
  ])('%s among %j is %s', async (name, names, chosen) => {
    const hub = await mockHub(ggufs(...names));
    const model = await hub.prepare(`local:${name}`);
    expect(model).toMatchObject({ engine: 'llama', version: `acme/g/${chosen}@${COMMIT}` });
    expect(readFileSync(model.path)).toEqual(tinyGguf(chosen));
    expect(hub.cached()).toEqual([basename(chosen), 'manifest.json'].sort());
  });

  test('comes with all of its parts', async () => {
    const parts = ['m-00001-of-00002.gguf', 'm-00002-of-00002.gguf'];
    const { path } = await (await mockHub(ggufs(...parts))).prepare();
    expect([basename(path), readdirSync(dirname(path))]).toEqual([parts[0], [...parts, 'manifest.json']]);
  });

  test.each(['local:acme/g', 'local:acme/g/typo.gguf'])('%s lists the choices when it names none', async (name) => {
    const hub = await mockHub(ggufs('1b-Q8_0.gguf', '7b-Q8_0.gguf'));
    await expect(hub.prepare(name)).rejects.toMatchObject(configError(/"1b-Q8_0.gguf", "7b-Q8_0.gguf"/));
  });
});

describe('a model on disk', () => {
  test('is imported from a folder once, and again when a file changes', async () => {
    const hub = await mockHub();
    const folder = folderWith(tinyT5());
    const first = await hub.prepare(`local:${folder}`);
    expect(await hub.prepare(`local:${folder}`, { onProgress: () => expect.unreachable() })).toEqual(first);
    expect((await hub.prepare(`local:${folderWith(tinyT5())}`)).fingerprint).toBe(first.fingerprint);
    const before = await answersOf(first);
    writeFileSync(join(folder, 'config.json'), tinyT5({ layer_norm_epsilon: 1 })['config.json']);
    const second = await hub.prepare(`local:${folder}`);
    expect(second.fingerprint).not.toBe(first.fingerprint);
    expect(await answersOf(second)).not.toEqual(before);
    expect([readdirSync(folder).sort(), hub.requests]).toEqual([Object.keys(tinyT5()).sort(), []]);
  });

  test('is used where it lies if it is a GGUF, even with no cache to write to', async () => {
    const hub = await mockHub();
    const folder = folderWith({ 'a.gguf': tinyGguf('SmolLM2 135M'), 'notes.txt': '' });
    const model = await hub.prepare(`local:${folder}/a.gguf`);
    expect(model).toMatchObject({ engine: 'llama', path: join(folder, 'a.gguf'), englishOnly: true });
    expect(await hub.prepare(`local:${model.path}`, { onProgress: () => expect.unreachable() })).toEqual(model);
    expect(await hub.prepare(`local:${folder}`, { env: { VERIDICT_CACHE_DIR: join(folder, 'notes.txt') } })).toEqual(
      model,
    );
  });

  test.each([
    ['other bytes', 'a text', /not a usable GGUF/],
    ['a damaged count', Buffer.from(tinyGguf()).fill(0xff, 8, 14), /header is damaged/],
    ['a cut header', tinyGguf().subarray(0, 30), /not a usable GGUF/],
    ['T5', tinyGguf('Flan', 't5'), /T5 model.*original repository/],
  ])('is refused if it is a GGUF of %s', async (_, content, message) => {
    const path = join(folderWith({ 'a.gguf': content }), 'a.gguf');
    await expect((await mockHub()).prepare(`local:${path}`)).rejects.toMatchObject(configError(message));
  });
});

test.each([
  ['local:', /names no embedded model/],
  ['local:cheker', /local:checker/],
  ['local:./missing', /no model file or folder/],
  ['local:models/missing.gguf', /no model file or folder/],
  ['local:acme/tiny@', /neither a path nor a repository/],
  ['local:acme/tiny@a/../b', /neither a path nor a repository/],
  ['local:acme/tiny?x=1', /neither a path nor a repository/],
])('the name %s is refused without a request', async (name, message) => {
  const hub = await mockHub();
  await expect(hub.prepare(name)).rejects.toMatchObject(configError(message));
  expect(hub.requests).toEqual([]);
});

test.each([
  [{ VERIDICT_CACHE_DIR: '/c', XDG_CACHE_HOME: '/x' }, 'linux', '/c'],
  [{ VERIDICT_CACHE_DIR: '~/c' }, 'linux', join(homedir(), 'c')],
  [{ XDG_CACHE_HOME: '/x' }, 'linux', '/x/veridict'],
  [{ HOME: '/h', XDG_CACHE_HOME: 'relative' }, 'linux', '/h/.cache/veridict'],
  [{ HOME: '/h' }, 'darwin', '/h/Library/Caches/veridict'],
  [{ LOCALAPPDATA: '/l' }, 'win32', '/l/veridict/Cache'],
] as const)('with %j on %s the cache is %s', (env, platform, folder) => {
  expect(cacheFolder(env, platform)).toBe(folder);
});

describe('progress', () => {
  function printed(isTTY: boolean) {
    let text = '';
    const printer = progressPrinter({ isTTY, write: (piece) => (text += piece) });
    for (let done = 0; done <= 3.4e9; done += 1e6)
      printer.report({ model: 'm', phase: 'download', done, total: 3.4e9 });
    printer.report({ model: 'm', phase: 'ready', done: 0, total: 0 });
    return text;
  }

  test('is a few plain lines in a log', () => {
    expect(printed(false)).toMatch(/^Downloading m, once: 3.4 GB.\n( {2}\d+% \(.* of 3.4 GB\)\n){5}m is ready.\n$/);
  });

  test('is one line that redraws itself on a terminal', () => {
    expect(printed(true)).toContain('\r  [############------------] 50% (1.7 GB of 3.4 GB)');
    expect(printed(true).split('\n')).toHaveLength(3);
  });

  test('goes to standard error unless the caller takes it', async () => {
    const { env } = await mockHub();
    const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    await prepareModel('local:acme/tiny', { env });
    const [[first]] = write.mock.calls;
    write.mockRestore();
    expect(first).toMatch(/^Downloading acme\/tiny, once: \d+ kB/);
  });
});
