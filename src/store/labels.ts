import { setImmediate as nextTurn } from 'node:timers/promises';
import { type RawBuilder, sql as raw } from 'kysely';
import { withoutAbsent } from '../core/record.js';
import { maskSensitive } from '../judges/rules/sensitive/find.js';
import { getRun, reviewOf } from './read-runs.js';
import type { AuditCounts, LabelledDraft } from './review.js';
import { type Subject, subjectsOf } from './review-queue.js';
import type { StoredRun } from './run.js';
import { labelOf, type RunLabel } from './run-labels.js';
import type { Sql } from './sql/database.js';
import { ofPolicies, toColumn, toFlag } from './sql/tables.js';
import type { AuditQuery, LabelQuery } from './store.js';

const BATCH = 100;

/** The condition for a table's rows. `time` is its column of when the run ended. */
function matching({ fingerprint, version, since, ...scope }: AuditQuery, time = 'created_at'): RawBuilder<boolean> {
  const conditions = [
    ofPolicies(scope),
    fingerprint !== undefined && raw`fingerprint = ${toColumn(fingerprint)}`,
    version !== undefined && raw`version = ${toColumn(version)}`,
    since !== undefined && raw`${raw.ref(time)} >= ${since.getTime()}`,
  ];
  return raw`${raw.join(conditions.filter(Boolean), raw` and `)}`;
}

/** A draw whose run was deleted still counts, or deleting the bad answers would improve the rate. */
export async function countAudit(sql: Sql, query: AuditQuery): Promise<AuditCounts> {
  // Literals, since SQLite uses a partial index only if it can see the values.
  const { rows } = await raw<AuditCounts>`
    select count(*) as drawn, count(label) as answered, count(*) filter (where label = 'fail') as bad from (
      select label from veridict_reviews where drawn = 1 and served = 1 and ${matching(query)}
      union all select label from veridict_deletions where drawn_at is not null and ${matching(query, 'drawn_at')}
    ) draws`.execute(sql);
  return { ...(rows[0] as AuditCounts) };
}

/** The queue's decisions, then the labels that were put on runs. */
export async function* exportLabels(
  sql: Sql,
  { drawn, ...filter }: LabelQuery & { readonly drawn?: LabelledDraft['drawn'] },
): AsyncGenerator<LabelledDraft> {
  let decisions = sql.selectFrom('veridict_reviews').selectAll().where(matching(filter)).where('label', 'is not', null);
  if (drawn !== undefined) decisions = decisions.where('drawn', '=', toFlag(drawn === 'random'));
  for await (const rows of batches((after) =>
    decisions.where('seq', '>', after).orderBy('seq').limit(BATCH).execute(),
  )) {
    yield* (await subjectsOf(sql, rows)).flatMap(labelledDraftOf);
  }
  if (drawn === 'random') return;
  const labels = sql.selectFrom('veridict_labels').selectAll().where(matching(filter)).where('stands', '=', 1);
  for await (const rows of batches((after) => labels.where('seq', '>', after).orderBy('seq').limit(BATCH).execute())) {
    for (const row of rows) {
      const run = await getRun(sql, row.run_id);
      if (run && run.kind !== 'action') yield* labelledRunOf(run, labelOf(row));
    }
  }
}

/** No connection is held between batches, so a slow reader blocks nobody. */
async function* batches<Row extends { seq: number }>(read: (after: number) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let after: number | undefined = 0; after !== undefined; await nextTurn()) {
    const rows: Row[] = await read(after);
    yield rows;
    after = rows[BATCH - 1]?.seq;
  }
}

function labelledRunOf(run: StoredRun, { attempt, label, by, role, note, createdAt }: RunLabel): LabelledDraft[] {
  const draft = run.drafts.find((each) => each.attempt === attempt);
  const edit = attempt === undefined && run.served ? maskSensitive(run.served.text) : undefined;
  const output = draft?.draft ?? edit;
  // A reviewer's label on a draft that was decided in the queue is in that decision's row.
  if (output === undefined || (role === 'reviewer' && run.reviews.some((review) => review.attempt === attempt)))
    return [];
  const { input, evidence, messages, toolCalls } = run.request;
  const { id, policy, fingerprint, served, verdict } = run;
  const facts = {
    served: verdict?.status === 'ACCEPTED' && served?.attempt === attempt,
    masked: run.requestMasked || (draft?.masked ?? edit !== served?.text),
  };
  return [
    {
      id: run.reviews.length === 0 ? id : `${id}.label`,
      ...withoutAbsent({ input, evidence, messages, toolCalls }),
      output,
      label,
      drawn: 'review',
      group: id,
      metadata: withoutAbsent({
        policy,
        fingerprint,
        attempt,
        ...facts,
        reviewer: by,
        role,
        decidedAt: createdAt,
        note,
      }),
    },
  ];
}

function labelledDraftOf({ row, run, draft, masks }: Subject): LabelledDraft[] {
  const review = reviewOf(row);
  if (!review || !draft || review.call) return [];
  const { input, evidence, messages, toolCalls } = run.request;
  const { reviewer, decidedAt, note, response, attempt, label, corrected } = review;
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
      metadata: withoutAbsent({
        policy,
        fingerprint,
        attempt,
        ...facts,
        reviewer,
        decidedAt,
        note,
        editedResponse,
        corrected,
      }),
    },
  ];
}
