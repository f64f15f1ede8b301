import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/policy/index.js';
import { opened } from '../store/databases.js';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';
import { started } from './process.js';
import { ASYNC, eventually, gated, POLICY, running } from './running.js';

const policyText = (instructions: string, judge = '{ type: module, path: own.mjs }') =>
  `generator: openai:writer\ninstructions: ${instructions}\nmaxAttempts: 1\nmandatory: [${judge}]\n`;

async function served(judge?: string) {
  const mock = await mockProvider(({ prompt }) => (prompt.includes('Be new') ? 'New.' : 'Old.'));
  const cwd = scratchFolder({ 'veridict.yaml': policyText('Be old.', judge), 'own.mjs': 'export default () => true;' });
  const server = await started('serve', [], { cwd, env: mock.env });
  async function reload(files: Record<string, string> = {}) {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const told = () => server.seen.stderr.match(/^(Reloaded|Kept).*/gm) ?? [];
    const before = told().length;
    server.signal('SIGHUP');
    await eventually(() => expect(told().length).toBeGreaterThan(before));
    return told().at(-1);
  }
  return { ...server, cwd, reload };
}

test('under load, reloads fail no request and a backup opens whole', async () => {
  const { run, get, reload, cwd, stop } = await served();
  const replies: Awaited<ReturnType<typeof run>>[] = [];
  let loading = true;
  const load = Array.from({ length: 6 }, async (_, index) => {
    while (loading) replies.push(await run('Hi', index === 0 ? ASYNC : {}));
  });
  const answered = (text: string) =>
    eventually(() => expect(replies.slice(-6).map(({ body }) => body.response)).toContain(text));
  for (const age of ['New', 'Old', 'New']) {
    expect(await reload({ 'veridict.yaml': policyText(`Be ${age.toLowerCase()}.`) })).toMatch(/^Reloaded/);
    await answered(`${age}.`);
  }
  const before = replies.map(({ body }) => body.id);
  const backup = await runCli(['backup', 'copies/runs.db', '--json'], { cwd });
  loading = false;
  await Promise.all(load);
  expect(replies.filter(({ status, body }) => status !== 202 && body.status !== 'ACCEPTED')).toEqual([]);
  await eventually(async () => expect((await get('/v1/runs?status=QUEUED')).body.items).toEqual([]));
  expect((await get('/v1/runs?status=FAILED')).body.items).toEqual([]);
  const versions = (await get('/v1/versions')).body.items;
  expect(versions.find(({ current }) => current)).toMatchObject({
    generator: 'openai:writer',
    instructions: 'Be new.',
  });
  expect(versions).toHaveLength(2);
  expect(await stop('SIGTERM')).toBe(0);

  const { file, runs } = JSON.parse(backup.stdout);
  expect([readdirSync(join(cwd, 'copies')), statSync(file).mode & 0o077, runs >= before.length]).toEqual([
    ['runs.db'],
    0,
    true,
  ]);
  const copy = await opened(file);
  for (const id of before) expect((await copy.getRun(id))?.id).toBe(id);
  expect((await copy.listRuns({ q: 'hi', limit: 3 })).items).toHaveLength(3);
}, 120_000);

test('a broken or missing policy leaves the old one serving, and a changed module is read again', async () => {
  const { run, reload, cwd } = await served();
  expect(await reload({ 'veridict.yaml': 'mandatory: [{ type: non-emty }]' })).toMatch(/^Kept.*non-empty/);
  expect(await reload({ 'veridict.yaml': policyText('Be new.').replace('openai', 'opnai') })).toMatch(/^Kept.*opnai/);
  rmSync(join(cwd, 'veridict.yaml'));
  expect(await reload()).toMatch(/^Kept.*does not exist/);
  expect(await reload({ 'veridict.yaml': policyText('Be new.'), 'own.mjs': 'export default (' })).toMatch(/^Kept/);
  expect((await run('Hi')).body.response).toBe('Old.');
  expect(await reload({ 'own.mjs': 'export default () => false;' })).toMatch(/^Reloaded/);
  expect((await run('Hi')).body.status).toBe('FAILED');
}, 120_000);

test('a run under way ends under its old policy, which is drained only then', async () => {
  const { open, script } = gated();
  const { run, server, mock } = await running({ script });
  const underWay = run('Hi');
  await eventually(() => expect(mock.requests).toHaveLength(1));
  const folder = scratchFolder({
    'short.json': JSON.stringify({ ...POLICY, mandatory: [{ type: 'max-length', max: 1 }] }),
  });
  const { drained } = await server.reload({ policy: await loadPolicy(join(folder, 'short.json')) });
  await expect(server.reload({ policies: {} })).rejects.toThrow(/needs a policy/);
  expect(await Promise.race([drained, new Promise((resolve) => setTimeout(resolve, 50, 'busy'))])).toBe('busy');
  open();
  await drained;
  expect([(await underWay).body.status, (await run('Hi')).body.status]).toEqual(['ACCEPTED', 'FAILED']);
});

test('backup names what is wrong, and makes or replaces no file', async () => {
  const cwd = scratchFolder({ 'notes.txt': 'My notes. '.repeat(50) });
  const refusals = [
    [['copy.db'], /There is no store at .*veridict.db/],
    [['copy.db', '--db', 'notes.txt'], /notes.txt is not a Veridict store/],
    [['notes.txt', '--db', 'notes.txt'], /already exists/],
    [
      ['copy.db', '--db', 'postgres://me:s3cret@127.0.0.1/runs'],
      /^veridict: This copies only a SQLite store.*pg_dump.\n$/,
    ],
  ] as const;
  for (const [flags, message] of refusals) {
    expect(await runCli(['backup', ...flags], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  }
  expect(readdirSync(cwd)).toEqual(['notes.txt']);
});

test('validate finds mistakes with no key and no model, and calls none', async () => {
  const mock = await mockProvider('Unused.');
  const cwd = scratchFolder({
    'veridict.yaml': 'preset: support',
    'hosted.yaml': 'generator: openai:a\njudge: anthropic:b\nmandatory: [{ criterion: Is kind. }]',
    'typo.yaml': 'mandatory:\n  - type: non-emty',
    'model.yaml': 'generator: opnai:a\nmandatory: [{ type: non-empty }]',
  });
  const env = { ...mock.env, ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  const [own, hosted, typo, model] = await Promise.all(
    [[], ['hosted.yaml', '--json'], ['hosted.yaml', 'typo.yaml'], ['model.yaml']].map((flags) =>
      runCli(['validate', ...flags], { cwd, env }),
    ),
  );
  expect(own).toMatchObject({ status: 0, stdout: 'veridict.yaml is valid.\n' });
  expect(JSON.parse(hosted.stdout).policies).toEqual([
    {
      file: 'hosted.yaml',
      models: ['openai:a', 'anthropic:b'],
      warnings: [expect.stringContaining('ANTHROPIC_API_KEY')],
    },
  ]);
  expect(typo).toMatchObject({ status: 2, stderr: expect.stringMatching(/typo.yaml:2.*non-empty/) });
  expect(model).toMatchObject({ status: 2, stderr: expect.stringMatching(/model.yaml: Unknown model "opnai:a"/) });
  expect(mock.requests).toEqual([]);
});
