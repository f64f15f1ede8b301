import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ConfigError, UnreadableTextError } from '../../src/core/errors.js';
import { connectEngine } from '../../src/models/embedded/engine/client.js';
import { ModelError } from '../../src/models/model.js';
import { builtModule, isRunning, startApplication } from '../support/processes.js';

const program = fileURLToPath(new URL('fixtures/scripted-engine.mjs', import.meta.url));
const PATIENT = { timeout: 30_000 };
const order = (text, log?) =>
  ({ type: 'decide', request: { state: { log }, questions: [{ id: 'q', text }] } }) as const;

async function connect(path = 'model', options = {}) {
  const client = await connectEngine({ engine: 'llama', path }, { name: 'local', program, ...options });
  onTestFinished(client.close);
  return client;
}

/** A file in which the engine notes what it starts and ends. */
function journal() {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-engine-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const log = join(folder, 'log');
  writeFileSync(log, '');
  const lines = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
  return { log, lines, started: (act) => expect.poll(lines, PATIENT).toContain(`start ${act}`) };
}

describe('an engine process', () => {
  it('fails the call in flight when it crashes, and restarts for the one behind it', async () => {
    const client = await connect();
    const first = client.pid;
    const [crash, next] = await Promise.allSettled([client.call(order('crash')), client.call(order('answer'))]);
    expect(crash.reason).toBeInstanceOf(ModelError);
    expect(crash.reason).toMatchObject({
      code: 'engine_crashed',
      message: expect.stringMatching(/local.*GGML_ASSERT/),
    });
    expect(next.value.pid).not.toBe(first);
  });

  it('restarts unnoticed after it died while idle', async () => {
    const client = await connect();
    const first = client.pid;
    process.kill(first, 'SIGKILL');
    await expect.poll(() => isRunning(first), PATIENT).toBe(false);
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect((await client.call(order('answer'))).pid).not.toBe(first);
  });

  it.each([
    ['unreadable', UnreadableTextError, 'unreadable_text', 'Not English.'],
    ['long', ModelError, 'context_too_long', 'Too long.'],
    ['config', ConfigError, 'config', 'Wrong.'],
  ])("hands over an error's class and code, and lives on: %s", async (act, kind, code, message) => {
    const client = await connect();
    const { pid } = client;
    const error = await client.call(order(act)).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(kind);
    expect(error).toMatchObject({ code, message });
    expect(await client.call(order('answer'))).toMatchObject({ pid });
  });

  it('reports an unforeseen error in one line, and starts afresh', async () => {
    const client = await connect();
    const { pid } = client;
    await expect(client.call(order('bug'))).rejects.toThrow(/^The engine of local failed \(x is undefined\)/);
    expect((await client.call(order('answer'))).pid).not.toBe(pid);
  });

  it('fails to connect when the model does not load, or the caller gives up', async () => {
    await expect(connect('broken')).rejects.toThrow(/bad magic/);
    await expect(connect('slow', { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({ code: 'timeout' });
  });

  it('stops cancelled work without a restart, and never starts a call that was cancelled in the queue', async () => {
    const client = await connect();
    const { pid } = client;
    const { log, lines, started } = journal();
    const controller = new AbortController();
    const calls = Promise.allSettled(['wait', 'work'].map((act) => client.call(order(act, log), controller.signal)));
    await started('wait');
    controller.abort();
    expect((await calls).map(({ reason }) => reason.code)).toEqual(['cancelled', 'cancelled']);
    expect(await client.call(order('answer', log))).toMatchObject({ pid });
    expect(lines()).toEqual(['start wait', 'start answer', 'end answer']);
  });

  it('is killed when it does not heed a deadline', async () => {
    const client = await connect('model', { graceMs: 20 });
    const { pid } = client;
    await expect(client.call(order('block'), AbortSignal.timeout(100))).rejects.toMatchObject({ code: 'timeout' });
    expect((await client.call(order('answer'))).pid).not.toBe(pid);
    expect(isRunning(pid)).toBe(false);
  });

  it('takes turns with the engines of other models', async () => {
    const clients = await Promise.all([connect('writer'), connect('checker')]);
    const { log, lines } = journal();
    const replies = await Promise.all([...clients, ...clients].map((client) => client.call(order('work', log))));
    expect(replies.map(({ pid }) => pid)).toEqual([...clients, ...clients].map(({ pid }) => pid));
    expect(lines()).toEqual(Array(4).fill(['start work', 'end work']).flat());
  });

  it('serves all who load the same model, until the last of them closes it', async () => {
    const [first, second] = await Promise.all([connect(), connect()]);
    const { pid } = first;
    const waiting = first.call(order('wait')).catch((error) => error.code);
    await first.close();
    await first.close();
    expect(await waiting).toBe('closed');
    await expect(first.call(order('answer'))).rejects.toMatchObject({ code: 'closed' });
    expect(await second.call(order('answer'))).toMatchObject({ pid });
    await second.close();
    expect(isRunning(pid)).toBe(false);
  });

  it.skipIf(process.platform === 'win32')('outlasts the signals that ask its application to stop', async () => {
    const client = await connect();
    const { pid } = client;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.kill(pid, signal);
    expect(await client.call(order('work'))).toMatchObject({ pid });
  });
});

describe('an application with an engine', () => {
  const start = (then, env?) =>
    startApplication(
      `import { connectEngine } from ${builtModule('models/embedded/engine/client.js')};
       const client = await connectEngine({ path: 'model' }, { name: 'local', program: ${JSON.stringify(program)}, graceMs: 600000 });
       console.error(client.pid);
       ${then}`,
      env,
    );
  const call = (act, log?) => `client.call(${JSON.stringify(order(act, log))}, globalThis.signal)`;
  const engineEnds = ({ stderr }) => expect.poll(() => isRunning(Number.parseInt(stderr, 10)), PATIENT).toBe(false);

  it("exits by itself, without the engine's logs in its output or its own flags in the engine", async () => {
    const print = `console.log(JSON.stringify((await ${call('answer')}).flags))`;
    const result = await start(print, { NODE_OPTIONS: '--max-old-space-size=200' }).ended;
    expect(result).toMatchObject({ code: 0, stdout: '[]\n' });
    await engineEnds(result);
  });

  it('does not wait for work that it gave up on', async () => {
    const result = await start(`globalThis.signal = AbortSignal.timeout(100); await ${call('block')}.catch(() => {})`)
      .ended;
    expect(result.code).toBe(0);
    await engineEnds(result);
  });

  it('takes even a blocked engine with it when it is killed', async () => {
    const { log, started } = journal();
    const { child, ended } = start(`await ${call('block', log)}`);
    await started('block');
    child.kill('SIGKILL');
    await engineEnds(await ended);
  });
});
