import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit, projectFolder, projectRepository } from '../support/project-folder.js';
import { scratchFolder } from '../support/scratch.js';

const policy = (...mandatory: object[]) => ({ 'veridict.yaml': JSON.stringify({ mandatory }) });
const WORK = { type: 'file-exists', path: 'work.txt' };
const LENIENT = policy({ type: 'file-exists', path: 'veridict.yaml' });
const AGAIN = { stop_hook_active: true };
const VERIFIED = { systemMessage: expect.stringMatching(/^Veridict: verified/) };
const BLOCKED = { decision: 'block', reason: expect.stringContaining('work.txt'), systemMessage: expect.any(String) };
const notVerified = (why: string) => ({
  systemMessage: expect.stringMatching(new RegExp(`^Veridict: not verified.*${why}`, 's')),
});

/** Sends the events of one agent's session, and gives each reply. The status must always be 0. */
function session(cwd: string, flags: string[] = [], more: Record<string, string> = {}) {
  const env = { VERIDICT_STATE_DIR: scratchFolder(), CLAUDE_PROJECT_DIR: '', ...more };
  return async (fields: object = {}) => {
    const event = { hook_event_name: 'Stop', session_id: 's', cwd, stop_hook_active: false, ...fields };
    const { status, stdout } = await runCli(['hook', ...flags], { env, stdin: JSON.stringify(event) });
    expect(status).toBe(0);
    return JSON.parse(stdout);
  };
}

test.each([
  ['Claude Code', {}],
  ['Codex', { turn_id: 't', model: 'm', transcript_path: null, last_assistant_message: null }],
])('%s is blocked with the failed checks, and let go once they pass', async (_agent, fields) => {
  const { workspace, write } = projectFolder(policy(WORK));
  const stop = session(workspace);
  expect(await stop(fields)).toEqual(BLOCKED);
  write({ 'work.txt': '' });
  expect(await stop({ ...fields, ...AGAIN })).toEqual(VERIFIED);
  expect(readdirSync(workspace).sort()).toEqual(['veridict.yaml', 'work.txt']);
});

test('blocks are bounded for each session, and start again with a new turn', async () => {
  const stop = session(scratchFolder(policy(WORK)), ['--max-blocks', '2']);
  expect(await stop()).toEqual(BLOCKED);
  expect(await stop(AGAIN)).toEqual(BLOCKED);
  expect(await stop({ session_id: '../other' })).toEqual(BLOCKED);
  expect(await stop(AGAIN)).toEqual(notVerified('2 of 2.*work.txt'));
  expect(await stop(AGAIN)).toEqual(notVerified('2 of 2'));
  expect(await stop()).toEqual(BLOCKED);
  expect(await stop(AGAIN)).toEqual(BLOCKED);
});

test('with state that cannot be written, a turn is blocked once', async () => {
  const stop = session(scratchFolder(policy(WORK)), [], {
    VERIDICT_STATE_DIR: join(scratchFolder({ file: '' }), 'file'),
  });
  expect(await stop()).toEqual(BLOCKED);
  expect(await stop(AGAIN)).toEqual(notVerified('VERIDICT_STATE_DIR'));
  expect(await stop({ stop_hook_active: undefined })).toEqual(notVerified('VERIDICT_STATE_DIR'));
});

test('the model sees the goal from the transcript, and the last message from the event', async () => {
  const mock = await mockProvider([
    { results: 'NOT_SATISFIED', because: 'No route.' },
    { status: 401 },
    { results: 'NOT_SURE' },
  ]);
  const transcript = JSON.stringify({ type: 'user', message: { content: 'Add /hello.' } });
  const fields = { transcript_path: join(scratchFolder({ t: transcript }), 't'), last_assistant_message: 'All done.' };
  const stop = session(scratchFolder(policy({ type: 'correctness', model: 'openai:j' })), [], mock.env);
  expect((await stop(fields)).reason).toContain('No route.');
  expect(mock.requests[0]?.prompt).toMatch(/Add \/hello\..*All done\./s);
  expect(await stop(fields)).toEqual(notVerified('ERROR'));
  expect(await stop(fields)).toEqual(notVerified('ABSTAIN'));
});

test("the agent hears of a failure, but not of another judge's error", async () => {
  const reply = await session(scratchFolder(policy(WORK, { type: 'non-empty' })))();
  expect(reply).toEqual(BLOCKED);
  expect(reply.reason).not.toContain('non-empty');
});

test.each([
  ['no policy', {}, [], {}],
  ['mandatroy', { 'veridict.yaml': 'mandatroy: []' }, [], {}],
  ['unknown option', policy(WORK), ['--bsae', 'x'], {}],
  ['argument missing', policy(WORK), ['--base'], {}],
  ['--max-blocks', policy(WORK), ['--max-blocks', 'many'], {}],
  ['--timeout', policy(WORK), ['--timeout', 'soon'], {}],
  ['PreToolUse', policy(WORK), [], { hook_event_name: 'PreToolUse' }],
  ['session_id', policy(WORK), [], { session_id: null }],
  ['plan mode', policy(WORK), [], { permission_mode: 'plan' }],
  ['a person', policy({ ...WORK, onFail: 'review' }), [], {}],
])('the user is told "%s", and the agent is not blocked', async (why, files, flags, fields) => {
  expect(await session(scratchFolder(files), flags)(fields)).toEqual(notVerified(why));
});

test.each([[['hook']], [['--base', 'HEAD', 'hook']]])('%j with no event never exits with 2', async (args) => {
  const { status, stdout } = await runCli(args, { stdin: 'not JSON' });
  expect([status, JSON.parse(stdout)]).toEqual([0, notVerified('')]);
});

test('the work is not judged while subagents are at it, but a shell in the background is not waited for', async () => {
  const stop = session(scratchFolder(policy(WORK)));
  const task = (type: string, status = 'running') => ({ id: type, type, status });
  for (const type of ['subagent', 'workflow']) {
    expect(await stop({ background_tasks: [task('shell'), task(type)] })).toEqual(notVerified('background agents'));
  }
  const others = [task('shell'), task('monitor'), task('subagent', 'completed'), null];
  expect(await stop({ background_tasks: others })).toEqual(BLOCKED);
});

test("Codex's Plan mode is known by the latest turn of its transcript", async () => {
  const stop = session(scratchFolder(policy(WORK)));
  const after = (...modes: string[]) => {
    const turns = modes.map((mode) => ({
      type: 'event_msg',
      payload: { type: 'task_started', collaboration_mode_kind: mode },
    }));
    const transcript = turns.map((turn) => JSON.stringify(turn)).join('\n');
    return stop({
      turn_id: 't',
      permission_mode: 'default',
      transcript_path: join(scratchFolder({ transcript }), 'transcript'),
    });
  };
  expect(await after('default', 'plan')).toEqual(notVerified('plan mode'));
  expect(await after('plan', 'default')).toEqual(BLOCKED);
});

test('a module that exits with 2 does not block', async () => {
  const cwd = scratchFolder({ ...policy({ type: 'module', path: 'own.mjs' }), 'own.mjs': 'process.exit(2);' });
  const stdin = JSON.stringify({ session_id: 's', stop_hook_active: false });
  const env = { VERIDICT_STATE_DIR: scratchFolder(), CLAUDE_PROJECT_DIR: '' };
  expect(await runCli(['hook'], { cwd, env, stdin })).toMatchObject({
    status: 3,
    stdout: '',
    stderr: expect.stringContaining('not verified'),
  });
});

describe.skipIf(!hasGit)('in a repository', () => {
  test('the policy of the base holds, whether the agent edits, commits or deletes it', async () => {
    const { workspace, base, write, commit, at } = projectRepository(policy(WORK));
    const stop = session(workspace, ['--base', base]);
    write(LENIENT);
    expect(await stop()).toEqual(BLOCKED);
    commit();
    expect(await stop()).toEqual(BLOCKED);
    rmSync(at('veridict.yaml'));
    expect(await stop()).toEqual(BLOCKED);
    write({ 'work.txt': '' });
    expect(await stop()).toEqual(VERIFIED);
  });

  test('a turn that changed nothing is let go from checks that already failed', async () => {
    const { workspace, base, write } = projectRepository(policy(WORK));
    const send = session(workspace, ['--base', base, '--max-blocks', '1']);
    const LET_GO = notVerified('changed nothing.*already failed.*work.txt');
    expect(await send()).toEqual(LET_GO);
    write({ 'notes.txt': 'by the agent' });
    expect(await send()).toEqual(BLOCKED);
    expect(await send(AGAIN)).toEqual(notVerified('1 of 1'));
    expect(await send()).toEqual(LET_GO);
    write({ 'notes.txt': 'by the user' });
    expect(await send({ hook_event_name: 'UserPromptSubmit' })).toEqual({});
    expect(await send()).toEqual(LET_GO);
  });

  test('a commit, the work of a subagent and a bad answer are all doings of the turn', async () => {
    const { workspace, write, commit } = projectRepository(policy(WORK, { type: 'max-length', max: 5 }));
    const fields = { last_assistant_message: 'Done.' };
    const send = session(workspace);
    await send({ hook_event_name: 'SessionStart' });
    expect(await send({ last_assistant_message: 'Far too long.' })).toEqual(BLOCKED);
    write({ 'a.txt': '' });
    commit();
    await send({ hook_event_name: 'UserPromptSubmit' });
    expect(await send(fields)).toEqual(BLOCKED);
    write({ 'work.txt': '' });
    expect(await send(fields)).toEqual(VERIFIED);
    rmSync(join(workspace, 'work.txt'));
    await send({ hook_event_name: 'UserPromptSubmit' });
    write({ 'b.txt': '' });
    await send({ background_tasks: [{ type: 'subagent', status: 'running' }] });
    await send({ hook_event_name: 'UserPromptSubmit' });
    expect(await send(fields)).toEqual(BLOCKED);
  });

  test('a changed test goes to a person, once the agent has mended the rest', async () => {
    const check = (answer: number) => ({ 'check.js': `require('node:assert').equal(require('./calc.js'), ${answer})` });
    const { workspace, base, write } = projectRepository({
      ...policy({ type: 'tests-intact' }, { type: 'command', run: 'cat work.txt' }),
      ...check(1),
      'calc.js': 'module.exports = 1',
      'package.json': '{"scripts":{"test":"node check.js"}}',
    });
    const stop = session(workspace, ['--base', base]);
    write({ ...check(2), 'calc.js': 'module.exports = 2' });
    expect(await stop()).toEqual(BLOCKED);
    write({ 'work.txt': '' });
    expect(await stop(AGAIN)).toEqual(notVerified('a person.*check.js'));
  });

  test('HEAD is pinned when the session starts, and stays so after a compaction', async () => {
    const { workspace, write, commit } = projectRepository(policy(WORK));
    const send = session(workspace, ['--base', 'HEAD']);
    expect(await send({ hook_event_name: 'SessionStart', source: 'startup' })).toEqual({});
    write(LENIENT);
    commit();
    await send({ hook_event_name: 'SessionStart', source: 'compact' });
    expect(await send()).toEqual(BLOCKED);
    write({ 'work.txt': '' });
    expect(await send(AGAIN)).toEqual(VERIFIED);
  });

  test.each(['HEAD', '@~1', 'trunk', 'left'])(
    'an unpinned %s, which commits move, never gives "verified"',
    async (base) => {
      const { workspace, write, commit, git } = projectRepository(policy(WORK), '--initial-branch=left');
      write(LENIENT);
      commit();
      git('checkout', '-b', 'trunk');
      commit();
      expect(await session(workspace, ['--base', base])()).toEqual(notVerified('SessionStart'));
    },
  );

  test("the project is judged wherever the agent's shell has moved", async () => {
    const { workspace, at } = projectRepository({
      ...policy(WORK),
      'src/a': '',
      'demo/veridict.yaml': LENIENT['veridict.yaml'],
    });
    expect(await session(at('src'))()).toEqual(BLOCKED);
    for (const cwd of [at('demo'), projectRepository(LENIENT).workspace]) {
      expect(await session(cwd, [], { CLAUDE_PROJECT_DIR: workspace })()).toEqual(BLOCKED);
    }
  });

  test('a git work tree of the project is judged in its place', async () => {
    const { workspace, git, write } = projectRepository(policy(WORK));
    const twin = join(scratchFolder(), 'twin');
    git('worktree', 'add', '--detach', twin);
    write({ 'work.txt': '' });
    expect(await session(twin, [], { CLAUDE_PROJECT_DIR: workspace })()).toEqual(BLOCKED);
  });
});

test.skipIf(!hasGit)('a pass names the tests and build settings that changed, but no new test or source', async () => {
  const files = { ...policy(WORK), 'test/a.js': 'check', 'src/b.test.js': 'check', 'src/b.js': '' };
  const { workspace, base, write, at } = projectRepository(files);
  const stop = session(workspace, ['--base', base]);
  write({ 'work.txt': '', 'src/b.js': 'mended', 'test/new.js': '' });
  expect(await stop()).toEqual({ systemMessage: 'Veridict: verified. Passed: file-exists.' });
  write({ 'test/a.js': '', '.npmrc': '' });
  rmSync(at('src/b.test.js'));
  expect((await stop()).systemMessage).toMatch(
    /Warning: .*weakened: ".npmrc" \(added\), "src\/b.test.js" \(deleted\), "test\/a.js" \(modified\)\.$/,
  );
});
