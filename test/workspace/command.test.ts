import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { command } from '../../src/workspace/index.js';
import { project } from '../support/toolchains.js';

afterEach(() => vi.unstubAllEnvs());

describe('command', () => {
  it.each([
    ['exit 0', undefined, 'PASS'],
    ['exit 1', undefined, 'FAIL'],
    ['exit 3', 3, 'PASS'],
    ['exit 0', 3, 'FAIL'],
    ['exit 1', [0, 1], 'PASS'],
    ['exit 2', 'non-zero', 'PASS'],
    ['exit 0', 'non-zero', 'FAIL'],
    ['kill -9 $$', 'non-zero', 'FAIL'],
    ['command -v no-such-program || true', undefined, 'PASS'],
    ['echo "sh: 1: x: not found" >&2', undefined, 'PASS'],
  ] as const)('judges %j against the status %j as %s', async (run, exitCode, status) => {
    expect((await command(run, { exitCode }).evaluate({ workspace: project() })).status).toBe(status);
  });

  it('quotes the head and tail of both streams, without escapes', async () => {
    const run = `seq 100000; printf '\\033[31mbroken\\033[0m' >&2; exit 2`;
    const { reasoning } = await command(run).evaluate({ workspace: project() });
    expect(reasoning).toMatch(/exited with status 2, and must exit with status 0\.\n\nStandard output:\n1\n2\n/);
    expect(reasoning).toMatch(/\n100000\n\nStandard error:\nbroken$/);
    expect(reasoning.length).toBeLessThan(4500);
  });

  it.each([
    ['no-such-program', 'not_installed'],
    [['no-such-program'], 'not_installed'],
    ['no-such-program 2>/dev/null', 'not_installed'],
    ['no-such-program | cat', 'not_installed'],
    ['no-such-program 2>&1 | cat', 'not_installed'],
    ['! no-such-program', 'not_installed'],
    ['no-such-program || exit 1', 'not_installed'],
    [['./wrong-interpreter'], 'not_installed'],
    ['./plain', 'not_executable'],
    ['./plain | cat', 'not_executable'],
    [['./plain'], 'not_executable'],
  ])('cannot judge %j, whatever status is expected', async (run, code) => {
    const workspace = project({ plain: 'true', 'wrong-interpreter': '#!/no/such/shell\n' });
    for (const exitCode of [0, 1, 'non-zero'] as const) {
      expect(await command(run, { exitCode }).evaluate({ workspace })).toMatchObject({ status: 'ERROR', code });
    }
  });

  it('makes a time-out an error, even if the program then exits as expected', async () => {
    const judge = command('trap "exit 0" TERM; sleep 60 & wait', { timeout: '300ms' });
    const judgment = await judge.evaluate({ workspace: project() });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'timeout' });
    expect(judgment.reasoning).toContain('within 300 ms');
  });

  it('starts nothing once it is cancelled', async () => {
    const workspace = project();
    const judgment = await command('touch ran').evaluate({ workspace }, { signal: AbortSignal.abort() });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'cancelled' });
    expect(existsSync(join(workspace, 'ran'))).toBe(false);
  });

  it('runs in cwd, which must be a folder inside the workspace', async () => {
    const workspace = project({ 'sub/here': '' });
    symlinkSync(project(), join(workspace, 'link'));
    const codeIn = async (cwd: string) => (await command('test -f here', { cwd }).evaluate({ workspace })).code;
    expect((await command('test -f here', { cwd: 'sub' }).evaluate({ workspace })).status).toBe('PASS');
    for (const cwd of ['..', workspace, 'link']) expect(await codeIn(cwd)).toBe('outside_workspace');
    expect(await codeIn('gone')).toBe('invalid_path');
    expect((await command('true').evaluate({})).code).toBe('missing_context');
  });

  it('passes on a key only if env names it', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'judge');
    vi.stubEnv('GEMINI_API_KEY', 'judge');
    const judge = command('test "$OPENAI_API_KEY,$GEMINI_API_KEY" = ,given', { env: { GEMINI_API_KEY: 'given' } });
    expect((await judge.evaluate({ workspace: project() })).status).toBe('PASS');
  });

  it.each([
    ['', {}],
    [[], {}],
    [['a', 1], {}],
    ['a\0', {}],
    ['a', { exitCode: 127 }],
    ['a', { exitCode: [] }],
    ['a', { exitCode: '0' }],
    ['a', { timeout: 0 }],
    ['a', { env: { A: 1 } }],
    ['a', { env: { 'A=': '1' } }],
    ['a', { exitcode: 1 }],
  ])('refuses %j with %j', (run, options) => {
    expect(() => command(run as string, options as object)).toThrow(ConfigError);
  });
});

describe('the context of a command', () => {
  const read = (workspace: string, name: string) => readFileSync(join(workspace, name), 'utf8');

  it('arrives as text, which the shell does not run', async () => {
    const workspace = project();
    const output = `'; touch ran; "$(touch ran)" \`touch ran\`\né`;
    const run = 'printf %s "$VERIDICT_OUTPUT" > a; cp "$VERIDICT_INPUT_FILE" b; cp "$VERIDICT_CONTEXT_FILE" c';
    await command(run).evaluate({ workspace, input: 'goal', output });
    expect([read(workspace, 'a'), read(workspace, 'b')]).toEqual([output, 'goal']);
    expect(JSON.parse(read(workspace, 'c'))).toEqual({ workspace, input: 'goal', output });
    expect(existsSync(join(workspace, 'ran'))).toBe(false);
  });

  it.each([
    ['is long', 'é'.repeat(70_000)],
    ['holds NUL', 'a\0b'],
  ])('arrives only by file if it %s', async (_, output) => {
    const workspace = project();
    await command('cp "$VERIDICT_OUTPUT_FILE" copy; printf %s "$VERIDICT_OUTPUT_FILE" > path').evaluate({
      workspace,
      output,
    });
    expect(read(workspace, 'copy')).toBe(output);
    expect(existsSync(read(workspace, 'path'))).toBe(false);
    expect((await command('test -z "$VERIDICT_OUTPUT"').evaluate({ workspace, output })).code).toBe('too_large');
  });

  it('is an error if the command reads a part that is absent', async () => {
    const judgment = await command('! grep secret "$VERIDICT_OUTPUT_FILE"').evaluate({ workspace: project() });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'missing_context' });
  });

  it('may hold a cycle, unless the command reads it as JSON', async () => {
    const metadata: Record<string, unknown> = {};
    metadata.self = metadata;
    const context = { workspace: project(), metadata };
    expect((await command('true').evaluate(context)).status).toBe('PASS');
    expect((await command('cat "$VERIDICT_CONTEXT_FILE"').evaluate(context)).code).toBe('invalid_context');
  });
});
