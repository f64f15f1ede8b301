import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { UnreadableTextError } from '../../src/core/errors.js';
import { loadLocalModel } from '../../src/local/index.js';
import { INSTALL_LINE } from '../../src/models/embedded/engine/installed.js';
import { type ChatModel, type DecisionModel, isChatModel } from '../../src/models/model.js';
import { builtModule, isRunning, startApplication } from '../support/processes.js';
import { REAL_MODELS, realModel } from '../support/real-models.js';
import { project } from '../support/toolchains.js';

const [llama, t5] = [await realModel('llama'), await realModel('t5')];
const say = (content) => ({ messages: [{ role: 'user', content }], maxOutputTokens: 12 }) as const;
const about = (answer) => ({ state: { answer }, questions: [{ id: 'period', text: 'Is a period stated?' }] });

function engineOf(parent: number): number {
  const processes = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).split('\n');
  return Number.parseInt(
    processes.find((line) => new RegExp(`^ *\\d+ +${parent} .*engine/main\\.js`).test(line)),
    10,
  );
}

describe('loading an embedded model', () => {
  it.each([
    [{ threads: 0 }, /threads must be a whole number/],
    [{ contextSize: 1.5 }, /contextSize must be a whole number/],
    [{ env: { VERIDICT_THREADS: 'all' } }, /VERIDICT_THREADS must be a whole number of at least 1, not all/],
  ])('refuses the setting %j before it fetches', async (options, message) => {
    await expect(loadLocalModel('local', options)).rejects.toThrow(message);
  });

  it('installs the versions that the package asks for', () => {
    const { 'node-llama-cpp': llamaVersion, 'onnxruntime-node': onnxRange } = manifest.peerDependencies;
    const words = INSTALL_LINE.split(' ');
    expect(words).toContain(`node-llama-cpp@${llamaVersion}`);
    expect(words).toContain(`onnxruntime-node@${/\d+\.\d+/.exec(onnxRange)}`);
  });

  it('says how to install a missing engine, in one line', async () => {
    const folder = project({ 'package.json': '{ "type": "module" }' });
    for (const path of ['root.js', 'core', 'models/embedded/engine']) {
      cpSync(new URL(`../../dist/${path}`, import.meta.url), join(folder, path), { recursive: true });
    }
    const { stdout } = await startApplication(
      `import { requireEngine } from '${pathToFileURL(join(folder, 'models/embedded/engine/installed.js'))}';
       for (const engine of ['llama', 't5']) try { requireEngine(engine); } catch (error) { console.log(error.message); }`,
      { NODE_PATH: '' },
    ).ended;
    expect(stdout.trim().split('\n')).toEqual(Array(2).fill(expect.stringContaining(INSTALL_LINE)));
  });
});

describe.skipIf(!llama)('SmolLM2-135M-Instruct in its engine process', () => {
  let model: ChatModel & DecisionModel;
  beforeAll(async () => {
    model = await loadLocalModel(REAL_MODELS.llama, { contextSize: 4000 });
  });
  afterAll(() => model.close());

  it('is a chat model and a decision model that names its version', async () => {
    expect(model).toMatchObject({ id: REAL_MODELS.llama, embedded: { engine: 'llama', isDefault: false } });
    expect(model.fingerprint).toMatch(/^[0-9a-f]{64}$/);
    const written = await model.chat(say('What is the capital of France?'));
    expect(written).toMatchObject({ text: expect.stringContaining('Paris'), model: llama.version });
    const decided = await model.decide(about('Returns take 14 days.'));
    expect(decided).toMatchObject({
      answers: [{ id: 'period', probability: expect.any(Number) }],
      model: llama.version,
    });
  });

  it.skipIf(process.platform === 'win32')('stays loaded in one process between calls of both kinds', async () => {
    const pid = engineOf(process.pid);
    await model.chat(say('Hello.'));
    await model.decide(about('Returns take 30 days.'));
    expect(isRunning(pid)).toBe(true);
    expect(engineOf(process.pid)).toBe(pid);
  });

  it('declines to judge French, and refuses a prompt beyond its context', async () => {
    await expect(model.decide(about('Vous pouvez retourner votre commande.'))).rejects.toThrow(UnreadableTextError);
    await expect(model.chat(say('word '.repeat(4000)))).rejects.toMatchObject({ code: 'context_too_long' });
  });

  it('stops at a deadline, and answers the next call', async () => {
    const endless = { ...say('Count.'), schema: { type: 'array', minItems: 500 }, maxOutputTokens: 3900 };
    await expect(model.chat(endless, { signal: AbortSignal.timeout(300) })).rejects.toMatchObject({ code: 'timeout' });
    expect((await model.chat(say('What is the capital of France?'))).text).toContain('Paris');
  });

  it.skipIf(process.platform === 'win32')('fails the call during which it dies, and answers the next', async () => {
    const doomed = model.chat(say('word '.repeat(3000)));
    await new Promise(setImmediate);
    process.kill(engineOf(process.pid), 'SIGKILL');
    await expect(doomed).rejects.toMatchObject({ name: 'ModelError', code: 'engine_crashed' });
    expect((await model.chat(say('What is the capital of France?'))).text).toContain('Paris');
  });

  it.skipIf(process.platform === 'win32')('lets an application that never closes it exit, in silence', async () => {
    const { child, output, ended } = startApplication(
      `import { loadLocalModel } from ${builtModule('local/index.js')};
       const model = await loadLocalModel('${REAL_MODELS.llama}');
       console.log((await model.chat(${JSON.stringify(say('Hi'))})).usage.outputTokens > 0);
       process.stdin.resume();`,
    );
    await expect.poll(() => output.stdout, { timeout: 50_000 }).not.toBe('');
    const engine = engineOf(child.pid);
    expect(isRunning(engine)).toBe(true);
    child.stdin.end();
    expect(await ended).toEqual({ code: 0, stdout: 'true\n', stderr: '' });
    await expect.poll(() => isRunning(engine), { timeout: 10_000 }).toBe(false);
  });
});

describe.skipIf(!t5)('flan-t5-small in its engine process', () => {
  it('is a decision model alone, for English alone', async ({ onTestFinished }) => {
    const model = await loadLocalModel(REAL_MODELS.t5);
    onTestFinished(model.close);
    expect(isChatModel(model)).toBe(false);
    expect((await model.decide(about('Returns take 14 days.'))).answers[0].probability).toBeGreaterThan(0);
    await expect(model.decide(about('Wo ist meine Bestellung?'))).rejects.toThrow(UnreadableTextError);
  });
});
