import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { keepOutput, plainText } from '../../src/judges/workspace/output.js';
import { runProcess } from '../../src/judges/workspace/process.js';
import { project } from '../support/toolchains.js';

const DIST = new URL('../../dist/judges/workspace/process.js', import.meta.url).href;

// Every child ignores SIGTERM and writes down its id; each is tied to the shell in a different way.
const FAMILY = {
  'stubborn.cjs': `process.on('SIGTERM', () => {});
    require('fs').writeFileSync(process.argv[2] + '.pid', String(process.pid));
    setTimeout(() => {}, 60000);`,
  'leave.cjs': `const [name, stay] = process.argv.slice(2);
    const options = { detached: true, stdio: 'inherit', env: stay ? {} : process.env };
    const child = require('child_process').spawn(process.execPath, ['stubborn.cjs', name], options);
    if (!stay) child.unref();`,
  'family.sh': `#!/bin/sh
    node stubborn.cjs background &
    node leave.cjs orphan
    node leave.cjs unmarked stay &
    until [ -s background.pid ] && [ -s orphan.pid ] && [ -s unmarked.pid ]; do sleep 0.05; done
    touch ready
    [ "$1" = leave ] || wait`,
};

const ready = (cwd: string) => vi.waitUntil(() => existsSync(join(cwd, 'ready')), { timeout: 30_000 });

function survivors(cwd: string): string[] {
  return ['background', 'orphan', 'unmarked'].filter((name) => {
    const pid = readFileSync(join(cwd, `${name}.pid`), 'utf8');
    // A zombie has ended, and only waits for init.
    if (existsSync('/proc/self')) {
      return existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
    }
    return /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());
  });
}

function host(cwd: string, source: string) {
  const code = `import { runProcess } from '${DIST}'; ${source}`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', code], { cwd });
  let printed = '';
  child.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  return { child, ended: once(child, 'close').then(([code, signal]) => ({ code, signal, printed })) };
}

afterEach(() => {
  vi.unstubAllEnvs();
});

describe('running a process', () => {
  it('keeps the two streams and the exit status apart', async () => {
    const result = await runProcess('echo out; echo err >&2; exit 3', { cwd: project() });
    expect(result).toMatchObject({ exitCode: 3, stdout: { text: 'out\n' }, stderr: { text: 'err\n' } });
  });

  it('gives an argument list to no shell', async () => {
    const { stdout } = await runProcess(['printf', '%s', '$(echo x); *'], { cwd: project() });
    expect(stdout.text).toBe('$(echo x); *');
  });

  it('closes standard input, after the given text if any', async () => {
    const cwd = project();
    expect((await runProcess('cat', { cwd })).stdout.text).toBe('');
    expect((await runProcess('cat', { cwd, stdin: 'héllo' })).stdout.text).toBe('héllo');
    expect((await runProcess('true', { cwd, stdin: 'x'.repeat(2 ** 22) })).exitCode).toBe(0);
  });

  it('withholds model keys unless asked, and service keys always', async () => {
    const model = ['OPENAI_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'GOOGLE_API_KEY', 'HF_TOKEN', 'SYSTEMONE_BASE_URL'];
    const service = ['VERIDICT_API_KEYS', 'VERIDICT_REVIEWER_KEYS', 'VERIDICT_DB'];
    for (const name of [...model, ...service, 'NPM_TOKEN']) vi.stubEnv(name, 'stubbed');
    const passed = async (keepModelKeys: boolean) => {
      const { stdout } = await runProcess('env | grep =stubbed | cut -d= -f1', { cwd: project(), keepModelKeys });
      return stdout.text.trim().split('\n').sort();
    };
    expect(await passed(false)).toEqual(['NPM_TOKEN']);
    expect(await passed(true)).toEqual([...model, 'NPM_TOKEN'].sort());
  });

  it('tells a missing folder from a missing program', async () => {
    await expect(runProcess(['true'], { cwd: join(project(), 'gone') })).rejects.toThrow(/not a folder/);
    await expect(runProcess(['no-such-program'], { cwd: project() })).rejects.toMatchObject({ code: 'not_installed' });
  });

  it('leaves no listener on this process', async () => {
    const count = () => ['SIGINT', 'SIGTERM', 'exit'].map((event) => process.listenerCount(event));
    const before = count();
    await Promise.allSettled([['true'], ['false'], ['no-such-program']].map((run) => runProcess(run, { cwd: '/' })));
    expect(count()).toEqual(before);
  });
});

describe('the process tree', () => {
  it('is gone after a time-out', async () => {
    const cwd = project(FAMILY);
    // The time-out is set off by hand, once all the children are there.
    const timers = vi.spyOn(globalThis, 'setTimeout');
    const running = runProcess('./family.sh', { cwd, timeoutMs: 54_321 });
    await ready(cwd);
    expect(survivors(cwd)).toHaveLength(3);
    const [fire, , ...args] = timers.mock.calls.find(([, ms]) => ms === 54_321) ?? [];
    timers.mockRestore();
    fire?.(...args);
    expect(await running).toMatchObject({ timedOut: true, exitCode: null });
    expect(survivors(cwd)).toEqual([]);
  });

  it('is gone after a cancellation', async () => {
    const cwd = project(FAMILY);
    const controller = new AbortController();
    const running = runProcess('./family.sh', { cwd, signal: controller.signal });
    await ready(cwd);
    controller.abort();
    await expect(running).rejects.toMatchObject({ code: 'cancelled' });
    expect(survivors(cwd)).toEqual([]);
  });

  it('is gone when the shell ends before children that hold its pipes', async () => {
    const cwd = project(FAMILY);
    expect(await runProcess('./family.sh leave', { cwd })).toMatchObject({ exitCode: 0, timedOut: false });
    expect(survivors(cwd)).toEqual([]);
  });

  it('does not include the children of another run', async () => {
    const cwd = project();
    const other = runProcess('until [ -e done ]; do sleep 0.05; done', { cwd });
    await runProcess('sleep 60', { cwd, timeoutMs: 100 });
    await runProcess('touch done', { cwd });
    expect((await other).exitCode).toBe(0);
  });

  const run = `await runProcess('./family.sh', { cwd: '.' }).catch((error) => console.log(error.code));`;
  const lastListener = `process.on('SIGINT', function last() {
    if (process.listenerCount('SIGINT') === 1) { process.off('SIGINT', last); process.kill(process.pid, 'SIGINT'); }
  });`;
  it.each([
    ['dies of SIGINT', 'SIGINT', '', { signal: 'SIGINT' }],
    ['dies of SIGTERM', 'SIGTERM', '', { signal: 'SIGTERM' }],
    [
      'handles SIGTERM',
      'SIGTERM',
      `process.once('SIGTERM', () => console.log('mine'));`,
      { code: 0, printed: 'mine\ncancelled\n' },
    ],
    ['exits only as the last listener', 'SIGINT', lastListener, { signal: 'SIGINT' }],
    ['calls process.exit', 'SIGUSR2', `process.on('SIGUSR2', () => process.exit(7));`, { code: 7 }],
  ] as const)('is gone when the host %s, which it still does', async (_, signal, setup, expected) => {
    const cwd = project(FAMILY);
    const { child, ended } = host(cwd, setup + run);
    await ready(cwd);
    child.kill(signal);
    expect(await ended).toMatchObject(expected);
    await vi.waitFor(() => expect(survivors(cwd)).toEqual([]), { timeout: 10_000 });
  });
});

describe('output', () => {
  it('of 1 GB keeps the process under 200 MB', async () => {
    const { ended } = host(
      project(),
      `const { stdout } = await runProcess('echo first; yes | head -c 1073741824; echo last', { cwd: '.' });
       console.log(JSON.stringify({ ...stdout, peakKiB: process.resourceUsage().maxRSS }));`,
    );
    const { text, bytes, peakKiB } = JSON.parse((await ended).printed);
    expect(bytes).toBe(2 ** 30 + 11);
    expect(text).toMatch(/^first\n[y\n]+\[\.\.\. \d+ bytes left out \.\.\.\][y\n]+last\n$/);
    expect(peakKiB * 1024).toBeLessThan(200e6);
  });

  it('has the same head and tail however it arrives', () => {
    fc.assert(
      fc.property(fc.array(fc.stringMatching(/^[a-z]{0,90}$/), { maxLength: 20 }), (chunks) => {
        const keeper = keepOutput(40);
        for (const chunk of chunks) keeper.add(Buffer.from(chunk));
        const all = chunks.join('');
        const cut = `${all.slice(0, 10)}\n[... ${all.length - 40} bytes left out ...]\n${all.slice(-30)}`;
        expect(keeper.result().text).toBe(all.length > 40 ? cut : all);
      }),
    );
  });

  it('is never cut inside a character', () => {
    const keeper = keepOutput(22);
    keeper.add(Buffer.from('€'.repeat(50)));
    expect(keeper.result().text).toMatch(/^€\n.*\n€{5}$/);
  });

  it('loses colours, links, titles and control characters', () => {
    const printed =
      '\x1b[1;31mred\x1b[0m\x1b(B \x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\x1b]0;title\x07\0\r\n1%\r2%\t.';
    expect(plainText(printed)).toBe('red link\n1%\n2%\t.');
  });
});
