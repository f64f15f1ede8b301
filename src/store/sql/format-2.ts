import type { Migration } from './migrations.js';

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
      state text not null, key_hash text, digest text, expires_at bigint, spent_at bigint,
      action text not null, feedback text not null, judgments text not null)`,
    'create index veridict_actions_run on veridict_actions (run_id)',
    'create index veridict_actions_key on veridict_actions (key_hash) where key_hash is not null',
    'create index veridict_actions_expiry on veridict_actions (expires_at) where expires_at is not null',
  ],
  () => ['create table veridict_probes (filler text not null)'],
];
