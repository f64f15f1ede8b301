import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ConfigError, messageOf } from '../core/errors.js';
import { StoreError } from './errors.js';
import { DEFAULT_STORE, kindOf } from './open.js';
import { fileOf, type Handle, sqliteBinding } from './sql/sqlite.js';

export interface Backup {
  readonly file: string;
  readonly runs: number;
  readonly bytes: number;
}

/** Copies a SQLite store as it stands at one moment, while its server goes on. The store is only read, never migrated. */
export async function backUp(target: string, location: string = DEFAULT_STORE): Promise<Backup> {
  if (kindOf(location) === 'postgres') {
    throw new ConfigError('This copies only a SQLite store: back up PostgreSQL with pg_dump.');
  }
  const [source, file] = [fileOf(location), resolve(target)];
  if (!existsSync(source)) throw new ConfigError(`There is no store at ${source}: name it with --db.`);
  if (existsSync(file))
    throw new ConfigError(`${file} already exists, and a backup replaces nothing: name a new file.`);
  // A log that an earlier store left there would be replayed over the copy.
  if (existsSync(`${file}-wal`)) throw new ConfigError(`${file}-wal belongs to another store: name a new file.`);
  const { DatabaseSync } = await sqliteBinding();
  function within<T>(path: string, work: (handle: Handle) => T): T {
    const handle = new DatabaseSync(path);
    try {
      handle.exec('pragma busy_timeout = 5000');
      return work(handle);
    } finally {
      handle.close();
    }
  }

  // Under its own name, a copy that was cut short would pass for a backup.
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  try {
    within(source, (store) => store.exec('select 1 from veridict_migrations'));
  } catch (thrown) {
    throw new ConfigError(`${source} is not a Veridict store (${messageOf(thrown)}): name one with --db.`);
  }
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(partial, '', { mode: 0o600 });
  } catch (thrown) {
    throw new ConfigError(`Cannot write ${file} (${messageOf(thrown)}): choose another path.`);
  }
  try {
    within(source, (store) => store.prepare('vacuum into ?').all(partial));
    const [{ verdict, runs }] = within(partial, (copy) =>
      copy
        .prepare('select quick_check as verdict, (select count(*) from veridict_runs) as runs from pragma_quick_check')
        .all(),
    ) as [{ verdict: string; runs: number }];
    if (verdict !== 'ok') throw new Error(verdict);
    const written = await open(partial, 'r+');
    await written.sync().finally(() => written.close());
    renameSync(partial, file);
    return { file, runs, bytes: statSync(file).size };
  } catch (thrown) {
    rmSync(partial, { force: true });
    throw new StoreError('store_failed', `The backup failed, and no file was left: ${messageOf(thrown)}.`);
  }
}
