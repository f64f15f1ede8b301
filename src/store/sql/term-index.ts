import { sql } from 'kysely';
import type { Database } from './database.js';

// `veridict_search` holds each run's terms as one text. Here is all that differs in how the databases index it.

/** Each entry is met by any one of its terms. A term holds only letters, digits and `_`. */
export type Wanted = readonly (readonly string[])[];

// PostgreSQL's index gives its matches in no order. With the run's block as one more term, the newest are found a block
// at a time, and a word that a million runs have costs no more than a rare one.
const BLOCK = 8192;
const VECTOR = `array_to_tsvector(string_to_array(terms, ' ') || ('#' || (run_seq / ${BLOCK})::text))`;

const FORGET = "insert into veridict_terms (veridict_terms, rowid, terms) values ('delete', old.run_seq, old.terms);";
const LEARN = 'insert into veridict_terms (rowid, terms) values (new.run_seq, new.terms);';

/** Part of format 2, so it never changes. */
export const TERM_INDEX: Readonly<Record<Database['kind'], readonly string[]>> = {
  sqlite: [
    `create virtual table veridict_terms using fts5 (terms, content = veridict_search, content_rowid = run_seq,
      detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'")`,
    // Without this, the words of a deleted run would stay in the file.
    "insert into veridict_terms (veridict_terms, rank) values ('secure-delete', 1)",
    `create trigger veridict_terms_insert after insert on veridict_search begin ${LEARN} end`,
    `create trigger veridict_terms_delete after delete on veridict_search begin ${FORGET} end`,
    `create trigger veridict_terms_update after update on veridict_search begin ${FORGET} ${LEARN} end`,
  ],
  postgres: [
    // It gives the numbers of a period's runs without reading them, as SQLite's index of their age does by itself.
    'create index veridict_runs_period on veridict_runs (created_at, seq)',
    // Every search reads the whole list of pending entries once for each block, so it is kept short.
    `create index veridict_terms on veridict_search using gin ((${VECTOR})) with (gin_pending_list_limit = 64)`,
  ],
};

/** The numbers of the newest runs from `first` to `last` that have these terms, the newest first. */
export async function newestWith(
  database: Database,
  wanted: Wanted,
  { first, last, count }: { readonly first: number; readonly last: number; readonly count: number },
): Promise<number[]> {
  const written = (quote: string, or: string, and: string): string =>
    wanted.map((terms) => `(${terms.map((term) => quote + term + quote).join(or)})`).join(and);
  // "+ 0" keeps PostgreSQL from walking the primary key in the hope that matches come soon.
  const query =
    database.kind === 'sqlite'
      ? sql<{
          seq: number;
        }>`select rowid as seq from veridict_terms where veridict_terms match ${written('"', ' OR ', ' AND ')}
          and rowid between cast(${first} as integer) and cast(${last} as integer) order by rowid desc limit ${count}`
      : sql<{ seq: number }>`select seq
          from generate_series(${Math.floor(last / BLOCK)}::bigint, ${Math.floor(first / BLOCK)}::bigint, -1) block,
          lateral (select run_seq + 0 as seq from veridict_search
            where ${sql.raw(VECTOR)} @@ (${written("'", ' | ', ' & ')} || ' & #' || block::text)::tsquery
            and run_seq + 0 between ${first} and ${last} order by 1 desc limit ${count}) newest
          limit ${count}`;
  return (await query.execute(database.sql)).rows.map(({ seq }) => seq);
}
