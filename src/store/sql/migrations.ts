import { sql } from 'kysely';
import { ConfigError } from '../../core/errors.js';
import type { Database, Sql } from './database.js';
import { FORMAT_2 } from './format-2.js';

/** Gives what to run, in order: statements, and functions for the rows that SQL alone cannot convert. */
export type Migration = (database: Database) => readonly (string | ((transaction: Sql) => Promise<void>))[];

/** Each leads to the next format. A released one never changes: add another. */
const MIGRATIONS: readonly Migration[] = [
  ({ serial }) => [
    `create table veridict_runs (
      seq ${serial}, id text not null unique, owner text not null, policy text not null, fingerprint text,
      kind text not null, status text not null, reason text, accepted_by text,
      created_at bigint not null, finished_at bigint, expires_at bigint, tries integer not null default 0,
      mask integer not null, draw_share double precision not null, drawn_attempt integer,
      key_hash text, request_hash text, request_masked integer not null,
      attempts integer, duration_ms bigint, input_tokens bigint, output_tokens bigint,
      preview text not null, models text, request text not null, outcome text, drafts text)`,
    'create unique index veridict_runs_key on veridict_runs (key_hash) where key_hash is not null',
    // Each list's index also carries the other filters, so that a rare combination reads no run that it does not show.
    'create index veridict_runs_owner on veridict_runs (owner, seq, status, policy)',
    'create index veridict_runs_owner_status on veridict_runs (owner, status, seq, policy)',
    'create index veridict_runs_status on veridict_runs (status, seq, policy, owner)',
    'create index veridict_runs_policy on veridict_runs (policy, seq, status, owner)',
    'create index veridict_runs_age on veridict_runs (created_at)',

    `create table veridict_reviews (
      seq ${serial}, id text not null unique, run_id text not null references veridict_runs (id) on delete cascade,
      policy text not null, fingerprint text, attempt integer not null,
      held integer not null, drawn integer not null, served integer not null,
      created_at bigint not null, decided_at bigint, label text, decision text)`,
    'create index veridict_reviews_run on veridict_reviews (run_id)',
    'create index veridict_reviews_waiting on veridict_reviews (held, seq, policy, label) where label is null',
    `create index veridict_reviews_audit on veridict_reviews (policy, created_at, fingerprint, label, drawn, served)
      where drawn = 1 and served = 1`,

    `create table veridict_deliveries (
      seq ${serial}, id text not null unique, run_id text not null references veridict_runs (id) on delete cascade,
      policy text not null, state text not null, created_at bigint not null, due_at bigint not null,
      tries integer not null, problem text, body text not null)`,
    'create index veridict_deliveries_run on veridict_deliveries (run_id)',
    "create index veridict_deliveries_due on veridict_deliveries (due_at) where state = 'pending'",

    `create table veridict_tallies (seq ${serial}, policy text not null, at bigint not null, counts text not null)`,
    `create table veridict_sums (
      span bigint not null, start bigint not null, policy text not null, counts text not null,
      primary key (span, start, policy))`,
  ],
  (database) => FORMAT_2.flatMap((step) => step(database)),
];

/** Brings the store to this release's format, all or nothing. Processes that start together take turns. */
export async function migrate(database: Database): Promise<void> {
  await database.sql.transaction().execute(async (transaction) => {
    await database.lock(transaction, 'migrations');
    await sql`create table if not exists veridict_migrations (version integer primary key, applied_at bigint not null)`.execute(
      transaction,
    );
    const applied = await transaction.selectFrom('veridict_migrations').select('version').execute();
    const format = Math.max(0, ...applied.map(({ version }) => version));
    if (format > MIGRATIONS.length) {
      throw new ConfigError(
        `The store ${database.location} has format ${format}, from a newer release, and this one reads up to ${MIGRATIONS.length}: upgrade Veridict.`,
      );
    }
    for (const [index, statementsOf] of MIGRATIONS.entries()) {
      if (index < format) continue;
      for (const statement of statementsOf(database)) {
        await (typeof statement === 'string' ? sql.raw(statement).execute(transaction) : statement(transaction));
      }
      await transaction
        .insertInto('veridict_migrations')
        .values({ version: index + 1, applied_at: Date.now() })
        .execute();
    }
  });
}
