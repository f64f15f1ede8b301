import { closeSync, existsSync, mkdirSync, openSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  sql,
} from 'kysely';
import { ConfigError, messageOf } from '../../core/errors.js';
import { StoreError } from '../errors.js';
import type { Database } from './database.js';
import { groupCommit } from './group-commit.js';
import type { Tables } from './tables.js';

interface Statement {
  all(...parameters: readonly unknown[]): unknown[];
}

export interface Handle {
  exec(source: string): void;
  prepare(source: string): Statement;
  close(): void;
}

interface Binding {
  DatabaseSync: new (path: string) => Handle;
}

const BUSY_WAIT_MS = 5000;
const CACHED_STATEMENTS = 200;
// In WAL mode, NORMAL hands each commit to the operating system before it returns, and syncs at checkpoints.
const SETTINGS = `pragma journal_mode = wal; pragma synchronous = normal; pragma foreign_keys = on;
  pragma secure_delete = on; pragma journal_size_limit = 16777216`;

/** Node's own SQLite where it has one with full-text search, which came with Node 22.16. */
export async function sqliteBinding(): Promise<Binding> {
  const own = process.getBuiltinModule('node:sqlite') as Binding | undefined;
  const trial = own && new own.DatabaseSync(':memory:');
  const searches = trial?.prepare("select 1 where sqlite_compileoption_used('ENABLE_FTS5')").all().length;
  trial?.close();
  return own && searches ? own : ((await import('@photostructure/sqlite')) as Binding);
}

/** Opens the file, making it and its folder if need be. A folder stands for `veridict.db` inside it. */
export async function openSqlite(given: string): Promise<Database> {
  const { DatabaseSync } = await sqliteBinding();
  let handle: Handle | undefined;
  let location = given;
  try {
    if (given !== ':memory:') location = prepareFile(given);
    const opened = new DatabaseSync(location);
    handle = opened;
    await whenFree(() => opened.exec(SETTINGS));
  } catch (thrown) {
    handle?.close();
    throw new ConfigError(`Cannot open the store ${location} (${messageOf(thrown)}): choose another path with --db.`);
  }
  let faults = 0;
  const driver = driverOf(handle, location, () => faults++);
  const database = new Kysely<Tables>({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
  const { write, settled } = groupCommit(database);
  return {
    kind: 'sqlite',
    location,
    sql: database,
    write,
    serial: 'integer primary key autoincrement',
    // Every transaction already holds the one write lock.
    lock: async () => {},
    faults: () => faults,
    unhurried: (work) => work(),
    scrub: async () => void (await sql`pragma wal_checkpoint(truncate)`.execute(database)),
    close: () => settled().then(driver.destroy),
  };
}

export function fileOf(given: string): string {
  const isFolder = /[\\/]$/.test(given) || statSync(given, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? resolve(given, 'veridict.db') : resolve(given);
}

function prepareFile(given: string): string {
  const path = fileOf(given);
  const folder = dirname(path);
  const made = mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Customers' text is for this user alone, and must not be committed by accident.
  if (made && basename(folder) === '.veridict') writeFileSync(join(folder, '.gitignore'), '*\n');
  // Closing a descriptor drops the process's locks on that file, so one that is there already is left alone.
  if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
  return path;
}

export function isBusy(thrown: unknown): boolean {
  return /database (table )?is (locked|busy)/.test(messageOf(thrown));
}

/** Waits for another process's lock on a timer: SQLite's own wait would block the event loop. */
async function whenFree<T>(work: () => T, since = performance.now()): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (thrown) {
      if (!isBusy(thrown) || performance.now() - since > BUSY_WAIT_MS) throw thrown;
      await sleep(1 + Math.random() * 4);
    }
  }
}

/** One connection, lent to one caller at a time. */
function driverOf(handle: Handle, location: string, onFault: () => void): Driver {
  const statements = new Map<string, Statement>();
  let last = Promise.resolve();
  let release = (): void => {};
  let askedAt = 0;
  let closed = false;

  function run({ sql: source, parameters }: CompiledQuery): unknown[] {
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    const statement = statements.get(source) ?? handle.prepare(source);
    // A statement that threw may be left half run, so only one that succeeded is kept.
    statements.delete(source);
    const rows = statement.all(...parameters);
    statements.set(source, statement);
    return rows;
  }

  const connection: DatabaseConnection = {
    async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
      if (closed) throw new StoreError('store_unavailable', `The store ${location} is closed.`);
      try {
        return { rows: (await whenFree(() => run(query), askedAt)) as Row[] };
      } catch (thrown) {
        onFault();
        throw isBusy(thrown)
          ? new StoreError('store_unavailable', `Another process keeps the store ${location} locked: try again.`)
          : new StoreError('store_failed', `The store ${location} failed: ${messageOf(thrown)}.`);
      }
    },
    streamQuery() {
      throw new StoreError('store_failed', 'The store reads in batches, not streams.');
    },
  };
  const execute = async (source: string): Promise<void> =>
    void (await connection.executeQuery(CompiledQuery.raw(source)));

  async function acquireConnection(): Promise<DatabaseConnection> {
    const asked = performance.now();
    const before = last;
    let mine = (): void => {};
    last = new Promise((resolve) => {
      mine = resolve;
    });
    await before;
    release = mine;
    // The wait in line counts, or a locked file would cost each caller in turn the whole wait.
    askedAt = asked;
    return connection;
  }

  return {
    init: async () => {},
    acquireConnection,
    releaseConnection: async () => release(),
    beginTransaction: () => execute('begin immediate'),
    commitTransaction: () => execute('commit'),
    // After some faults, such as a full disk, SQLite has rolled back already.
    rollbackTransaction: () => execute('rollback').catch(() => {}),
    async destroy() {
      await acquireConnection();
      if (!closed) {
        // The binding leaves a connection open while it has statements, so closing would not empty the log by itself.
        await execute('pragma wal_checkpoint(truncate)').catch(() => {});
        handle.close();
      }
      closed = true;
      release();
    },
  };
}
