/**
 * SQL that gives a value to each column that the newest format added. It runs on the fixture of the format before, once
 * migrated, whose runs are rescued, edited, held, queued and begun.
 */
export const NEWEST_ROWS: readonly string[] = [
  "update veridict_reviews set claimed_by = 'ann', claim_holder = 'ann-tab', claimed_until = 1772366400000 where id = 'held'",
  `insert into veridict_actions (id, run_id, state, key_hash, digest, expires_at, spent_at, action, feedback, judgments)
    values ('rescued.a1', 'rescued', 'spent', 'key', 'digest', 1772366400000, 1772362800000,
    '{"name":"refund","arguments":{"to":"[IBAN]"}}', 'Above the limit.', '[]')`,
  "insert into veridict_probes (filler) values ('0')",
];
