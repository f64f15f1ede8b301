import { realpathSync } from 'node:fs';
import { ConfigError, messageOf } from '../../core/errors.js';
import type { Database } from './database.js';
import { type Handle, isBusy, sqliteBinding } from './sqlite.js';

/**
 * Makes this the one server of a SQLite store until it is closed, or closes it and throws. The claim is SQLite's own
 * lock on an empty file beside the store, so the system drops it when the process dies.
 */
export async function asSoleServer(database: Database): Promise<Database> {
  const { location } = database;
  if (location === ':memory:') return database;
  const { DatabaseSync } = await sqliteBinding();
  let lock: Handle | undefined;
  try {
    lock = new DatabaseSync(`${realpathSync(location)}-lock`);
    lock.exec('pragma journal_mode = memory; begin exclusive');
    return { ...database, close: () => database.close().finally(() => lock?.close()) };
  } catch (thrown) {
    lock?.close();
    await database.close();
    throw new ConfigError(
      isBusy(thrown)
        ? `Another server is already using the store ${location}: stop it, choose another --db, or share a PostgreSQL database.`
        : `Cannot lock the store ${location} (${messageOf(thrown)}): choose another path with --db.`,
    );
  }
}
