/**
 * SQL that gives a value to each column that the newest format added. It runs on the fixture of the format before, once
 * migrated, whose runs are rescued, edited, held, queued and begun.
 */
export const NEWEST_ROWS: readonly string[] = [
  "update veridict_reviews set claimed_by = 'ann', claim_holder = 'ann-tab', claimed_until = 1772366400000 where id = 'held'",
  `insert into veridict_actions (id, run_id, state, reason, key_hash, digest, expires_at, spent_at, action, feedback, judgments)
    values ('rescued.a1', 'rescued', 'spent', 'review_required', 'key', 'digest', 1772366400000, 1772362800000,
    '{"name":"refund","arguments":{"to":"[IBAN]"}}', 'Above the limit.', '[]')`,
  "insert into veridict_probes (filler) values ('0')",
  "update veridict_runs set version = 'v1', generator = 'bot-2', instructions = 'Be brief.' where id = 'edited'",
  "update veridict_reviews set version = 'v1' where id = 'edited'",
  "update veridict_tallies set version = 'v1'",
  `insert into veridict_versions (policy, version, parts, first_at, last_at, counts)
    values ('support', 'v1', '{"fingerprint":"f1","generator":"bot-2"}', 1772366400000, 1772366400000, '{}')`,
  `insert into veridict_labels (run_id, policy, fingerprint, created_at, labelled_at, attempt, label, name, role, note, stands)
    values ('rescued', 'support', 'f1', 1772366400000, 1772366400000, 2, 'fail', 'shop', 'caller', 'A complaint.', 1)`,
  `insert into veridict_deletions (run_id, owner, policy, fingerprint, version, name, role, deleted_at, label, drawn_at)
    values ('gone', 'shop', 'support', 'f1', 'v1', 'shop', 'caller', 1772366400000, 'fail', 1772366400000)`,
];
