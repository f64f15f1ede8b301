import { indexAllRuns } from '../search.js';
import type { Migration } from './migrations.js';
import { TERM_INDEX } from './term-index.js';

/** From the first release's format to the second's, one step for each feature. */
export const FORMAT_2: readonly Migration[] = [
  // Who has an item of the queue open.
  () => [
    'alter table veridict_reviews add column claimed_by text',
    'alter table veridict_reviews add column claim_holder text',
    'alter table veridict_reviews add column claimed_until bigint',
  ],
  // Tool calls that were checked before they ran.
  ({ serial }) => [
    `create table veridict_actions (
      seq ${serial}, id text not null unique, run_id text not null references veridict_runs (id) on delete cascade,
      state text not null, reason text, key_hash text, digest text, expires_at bigint, spent_at bigint,
      action text not null, feedback text not null, judgments text not null)`,
    'create index veridict_actions_run on veridict_actions (run_id)',
    'create index veridict_actions_key on veridict_actions (key_hash) where key_hash is not null',
    `create index veridict_actions_expiry on veridict_actions (expires_at) where state in ('held', 'approved')`,
  ],
  () => ['create table veridict_probes (filler text not null)'],
  // What wrote each run, and the figures of each version of a policy.
  () => [
    'alter table veridict_runs add column version text',
    'alter table veridict_runs add column generator text',
    'alter table veridict_runs add column instructions text',
    'alter table veridict_reviews add column version text',
    'alter table veridict_tallies add column version text',
    `create table veridict_versions (
      policy text not null, version text not null, parts text not null, first_at bigint, last_at bigint,
      counts text not null, primary key (policy, version))`,
  ],
  // Labels on any run, and what is left of a deleted one.
  ({ serial }) => [
    `create table veridict_labels (
      seq ${serial}, run_id text not null references veridict_runs (id) on delete cascade,
      policy text not null, fingerprint text, created_at bigint not null, labelled_at bigint not null, attempt integer,
      label text not null, name text not null, role text not null, note text, stands integer not null)`,
    'create index veridict_labels_run on veridict_labels (run_id)',
    `create table veridict_deletions (
      seq ${serial}, run_id text not null, owner text not null, policy text not null, fingerprint text, version text,
      name text not null, role text not null, deleted_at bigint not null, label text, drawn_at bigint)`,
    'create index veridict_deletions_run on veridict_deletions (run_id)',
    'create index veridict_deletions_audit on veridict_deletions (policy, drawn_at) where drawn_at is not null',
  ],
  // Search. It reads the runs with today's code, so it comes after every step that changes them.
  ({ kind }) => [
    `create table veridict_search (
      run_seq ${kind === 'postgres' ? 'bigint' : 'integer'} primary key references veridict_runs (seq) on delete cascade,
      terms text not null)`,
    ...TERM_INDEX[kind],
    indexAllRuns,
  ],
];
