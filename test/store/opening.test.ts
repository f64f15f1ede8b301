import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { readDataSet } from '../../src/measure/data/data-set.js';
import { openStore } from '../../src/store/index.js';
import { usePostgres } from '../support/postgres.js';
import { builtModule, startApplication } from '../support/processes.js';
import { scratchFolder } from '../support/scratch.js';
import { opened, openedRaw } from './databases.js';
import { collect, ended, newRun } from './runs.js';

const postgres = usePostgres();
const refusal = (location: string) =>
  openStore(location).then(
    () => expect.unreachable(),
    (error: Error) => error,
  );

test('by default the store is a private file in .veridict, which git ignores', async () => {
  const folder = scratchFolder();
  const source = `import { openStore } from ${builtModule('store/index.js')};
    process.chdir(process.env.FOLDER);
    await (await openStore()).close();`;
  expect(await startApplication(source, { FOLDER: folder }).ended).toMatchObject({ code: 0 });
  expect(readFileSync(join(folder, '.veridict/.gitignore'), 'utf8')).toBe('*\n');
  if (process.platform !== 'win32') expect(statSync(join(folder, '.veridict/veridict.db')).mode & 0o077).toBe(0);
});

test('a file that is not a database is refused and left as it was', async () => {
  const path = join(scratchFolder({ 'notes.txt': 'My notes. '.repeat(50) }), 'notes.txt');
  expect((await refusal(path)).message).toMatch(/Cannot open the store .*notes.txt .*--db/);
  expect(readFileSync(path, 'utf8')).toBe('My notes. '.repeat(50));
});

test("a deleted run's text leaves SQLite's files", async () => {
  const folder = scratchFolder();
  const store = await opened(folder);
  const onDisk = () =>
    readdirSync(folder).some((file) => /umpelstiltskin/.test(readFileSync(join(folder, file), 'latin1')));
  const request = { input: 'Rumpelstiltskin '.repeat(1000) };
  const { id } = await store.save(newRun({ request }), await ended('hold Rumpelstiltskin'));
  await store.decide(id, { reviewer: 'ann', decision: 'approve', note: 'Rumpelstiltskin' }, { notify: (run) => run });
  expect(onDisk()).toBe(true);
  await store.deleteRun(id);
  expect(onDisk()).toBe(false);
});

test('a SQLite file that stays locked fails every waiting write, and then works again', async () => {
  const store = await opened(scratchFolder());
  const other = await openedRaw(store.location);
  const lock = await other.sql.startTransaction().execute();
  const writes = await Promise.allSettled(Array.from({ length: 30 }, () => store.begin(newRun())));
  expect(writes).toMatchObject(writes.map(() => ({ reason: { code: 'store_unavailable' } })));
  await lock.rollback().execute();
  expect((await store.begin(newRun())).run.status).toBe('RUNNING');
});

test('exported decisions are a data set', async () => {
  const folder = scratchFolder();
  const store = await opened(folder);
  const { id } = await store.save(
    newRun({ drawShare: 1, request: { input: 'Why?', evidence: ['So.'] } }),
    await ended('fine'),
  );
  await store.decide(id, { reviewer: 'ann', decision: 'reject' });
  const file = join(folder, 'labels.jsonl');
  writeFileSync(file, (await collect(store.exportLabels())).map((row) => `${JSON.stringify(row)}\n`).join(''));
  expect(await collect(await readDataSet(file))).toMatchObject([
    { id, input: 'Why?', evidence: ['So.'], output: 'fine', label: 'fail', drawn: 'random' },
  ]);
});

test('a server that never answers is given up on', async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const { port } = silent.address() as AddressInfo;
  expect(await refusal(`postgres://me:s3cret@127.0.0.1:${port}/db`)).toMatchObject({ code: 'store_unavailable' });
});

test('no message holds the password, however the URL is mistyped', async (context) => {
  const { host } = new URL(await (await postgres(context)).newDatabase());
  for (const location of [
    `postgres://veridict:s3cret@${host}/postgres`,
    `postgresql://veridict:s3cret%2F%zz@${host}/postgres`,
    `postgres://veridict@${host}/postgres?password=s3cret`,
    `postgres://veridict:s3cret/more@${host}/postgres`,
    `postgres://veridict:s3cret#more@${host}/postgres`,
    `postgres:/veridict:s3cret@${host}/postgres`,
    `postgers://veridict:s3cret@${host}/postgres`,
    `veridict:s3cret@${host}/postgres`,
    'dbname=runs password=s3cret',
  ]) {
    const error = await refusal(location);
    expect(error.name).toMatch(/^(Store|Config)Error$/);
    expect(inspect(error, { depth: 9 })).not.toContain('s3cret');
  }
});
