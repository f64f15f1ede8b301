import { join } from 'node:path';
import { describe, onTestFinished, type TestContext, test } from 'vitest';
import { openStore, type Store } from '../../src/store/index.js';
import { openPostgres } from '../../src/store/sql/postgres.js';
import { openSqlite } from '../../src/store/sql/sqlite.js';
import { usePostgres } from '../support/postgres.js';
import { scratchFolder } from '../support/scratch.js';

export async function opened(location: string): Promise<Store> {
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return store;
}

/** A connection beneath the store's interface. */
export async function openedRaw(location: string) {
  const database = location.startsWith('postgres') ? openPostgres(location) : await openSqlite(location);
  onTestFinished(() => database.close());
  return database;
}

export interface Tests {
  /** A test on an open, empty store. */
  it(name: string, body: (store: Store, location: string) => Promise<void>): void;
  /** A test on a place where there is no store yet. */
  at(name: string, body: (location: string) => Promise<void>): void;
}

/** Declares the same tests for SQLite and for PostgreSQL. */
export function onBothDatabases(declare: (tests: Tests) => void) {
  const postgres = usePostgres();
  const places = {
    SQLite: async () => join(scratchFolder(), 'runs.db'),
    PostgreSQL: async (context: TestContext) => (await postgres(context)).newDatabase(),
  };
  for (const [kind, place] of Object.entries(places)) {
    const at: Tests['at'] = (name, body) => test(name, async (context) => body(await place(context)), 120_000);
    const it: Tests['it'] = (name, body) => at(name, async (location) => body(await opened(location), location));
    describe(kind, () => declare({ at, it }));
  }
  return postgres;
}
