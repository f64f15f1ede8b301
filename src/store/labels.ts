import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql as raw, type SelectQueryBuilder } from 'kysely';
import { withoutAbsent } from '../core/record.js';
import { maskSensitive } from '../judges/rules/sensitive/find.js';
import { reviewOf } from './read-runs.js';
import type { AuditCounts, LabelledDraft } from './review.js';
import { type Subject, subjectsOf } from './review-queue.js';
import type { Sql } from './sql/database.js';
import { type Tables, toColumn, toFlag } from './sql/tables.js';
import type { LabelQuery } from './store.js';

const BATCH = 100;

function matching(
  sql: Sql,
  { policy, fingerprint, since }: LabelQuery,
): SelectQueryBuilder<Tables, 'veridict_reviews', object> {
  let query = sql.selectFrom('veridict_reviews');
  if (policy !== undefined) query = query.where('policy', '=', toColumn(policy));
  if (fingerprint !== undefined) query = query.where('fingerprint', '=', toColumn(fingerprint));
  if (since !== undefined) query = query.where('created_at', '>=', since.getTime());
  return query;
}

export async function countAudit(sql: Sql, query: LabelQuery): Promise<AuditCounts> {
  const counts = await matching(sql, query)
    // Literals, since SQLite uses a partial index only if it can see the values.
    .where(raw<boolean>`drawn = 1 and served = 1`)
    .select(({ fn }) => [
      fn.countAll<number>().as('drawn'),
      fn.count<number>('label').as('answered'),
      fn.countAll<number>().filterWhere('label', '=', 'fail').as('bad'),
    ])
    .executeTakeFirstOrThrow();
  return { ...counts };
}

/** No connection is held between batches, so a slow reader blocks nobody. */
export async function* exportLabels(
  sql: Sql,
  { drawn, ...filter }: LabelQuery & { readonly drawn?: LabelledDraft['drawn'] },
): AsyncGenerator<LabelledDraft> {
  let query = matching(sql, filter).selectAll().where('label', 'is not', null).orderBy('seq').limit(BATCH);
  if (drawn !== undefined) query = query.where('drawn', '=', toFlag(drawn === 'random'));
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: Subject['row'][] = await query.where('seq', '>', after).execute();
    yield* (await subjectsOf(sql, rows)).flatMap(labelledDraftOf);
    after = rows[BATCH - 1]?.seq;
    await nextTurn();
  }
}

function labelledDraftOf({ row, run, draft, masks }: Subject): LabelledDraft[] {
  const review = reviewOf(row);
  if (!review || !draft) return [];
  const { input, evidence, messages, toolCalls } = run.request;
  const { reviewer, decidedAt, note, response, attempt, label } = review;
  // An edit is stored as the customer is to get it, and a data set travels further than that.
  const editedResponse = response && masks ? maskSensitive(response) : response;
  const { policy, fingerprint } = run;
  const facts = { served: row.served === 1, masked: run.requestMasked || draft.masked };
  return [
    {
      id: row.id,
      ...withoutAbsent({ input, evidence, messages, toolCalls }),
      output: draft.draft,
      label,
      drawn: review.drawn ? 'random' : 'review',
      group: run.id,
      metadata: withoutAbsent({ policy, fingerprint, attempt, ...facts, reviewer, decidedAt, note, editedResponse }),
    },
  ];
}
