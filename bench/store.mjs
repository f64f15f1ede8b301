// Times the store's calls with many runs stored, each beside the same call with a thousand stored.
// Usage, after `npm run build`: node bench/store.mjs [--runs 1000000] [--db postgres://URL-of-an-empty-database]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sql } from 'kysely';
import { defineJudge } from '../dist/core/judge.js';
import { selfEvaluating } from '../dist/loop/self-evaluating.js';
import { openStore } from '../dist/store/index.js';
import { openPostgres } from '../dist/store/sql/postgres.js';
import { openSqlite } from '../dist/store/sql/sqlite.js';

const SAMPLE = 1000;
const DAY = 86_400_000;
const DAYS = 90;
const CRITERIA = ['Answers every part of the request.', 'Claims only what the evidence says.', 'Is polite.'];
const ANSWER = 'You can return the kettle within 14 days. We refund it to the card that you paid with. '.repeat(3);
const EVIDENCE = 'Goods may be returned within 14 days of delivery, unused and in their packaging. '.repeat(6);

const { values: flags } = parseArgs({
  options: { runs: { type: 'string', default: '1000000' }, db: { type: 'string' } },
});
const copies = Math.round(Number(flags.runs) / SAMPLE) - 1;
if (!(copies >= 1)) throw new Error(`--runs must be at least ${2 * SAMPLE}.`);

// The judge is scripted, since only the storing is timed: 5% of runs are held, and 15% need a second draft.
const judge = defineJudge('criteria', ({ output, metadata: { index } }) => {
  const [held, failed] = [index % 20 === 0, index % 20 < 4 && output.endsWith('1')];
  const status = held ? 'ABSTAIN' : failed ? 'FAIL' : 'PASS';
  const checks = CRITERIA.map((name, at) => ({
    name,
    criterionId: `c${at + 1}`,
    status: at === index % 3 ? status : 'PASS',
    reasoning: 'The answer names the period and the way of the refund.',
  }));
  return { status, checks, model: 'judge-1', usage: { inputTokens: 600, outputTokens: 90 } };
});
const assistant = selfEvaluating({ generate: ({ attempt }) => `${ANSWER}${attempt}`, mandatory: [judge] });

async function nthRun(index) {
  const request = { input: `Can I return order ${index}?`, evidence: [EVIDENCE], metadata: { index } };
  const outcome = Object.assign(await assistant.run(request), { durationMs: Math.round(300 * 50 ** Math.random()) });
  return [{ owner: `key-${index % 7}`, policy: `policy-${index % 3}`, request, drawShare: 0.05 }, { outcome }];
}

const manyRuns = (count) => Promise.all(Array.from({ length: count }, (_, index) => nthRun(index)));

async function median(count, call) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const started = performance.now();
    await call(index);
    times.push(performance.now() - started);
  }
  return times.sort((a, b) => a - b)[Math.floor(count / 2)];
}

async function timeReads(store) {
  const since = (days) => new Date(Date.now() - days * DAY);
  const calls = {
    'review queue: a page and the counts': () => Promise.all([store.reviewQueue(), store.waiting()]),
    'dashboard: 24 hours': () => store.dashboard(),
    'dashboard: 90 days': () => store.dashboard({ since: since(DAYS) }),
    'audit: all runs': () => store.audit(),
    "a page of one owner's held runs": () => store.listRuns({ owner: 'key-3', status: 'HUMAN_REVIEW' }),
    'a page of a policy and a status that no run has': () => store.listRuns({ policy: 'policy-1', status: 'REJECTED' }),
  };
  const times = {};
  for (const [name, call] of Object.entries(calls)) times[name] = await median(11, call);
  return times;
}

/** Copies the sample's rows in SQL, back over 90 days. Nobody answers the queue, so it grows with the runs. */
async function multiply(store, database) {
  const tables = ['veridict_runs', 'veridict_reviews', 'sample_tallies'];
  const samples = [];
  for (const table of tables) {
    const { seq, ...row } = await database
      .selectFrom(table)
      .selectAll()
      .orderBy('seq', 'desc')
      .limit(1)
      .executeTakeFirst();
    samples.push({ table, columns: Object.keys(row), last: seq });
  }
  for (let copy = copies; copy >= 1; copy--) {
    const earlier = Math.round((copy / copies) * DAYS * DAY);
    const copyOf = (name) =>
      /^(run_)?id$/.test(name) ? `${name} || '-${copy}'` : /(^|_)at$/.test(name) ? `${name} - ${earlier}` : name;
    for (const { table, columns, last } of samples) {
      const into = table.replace('sample', 'veridict');
      await sql
        .raw(`insert into ${into} (${columns}) select ${columns.map(copyOf)} from ${table} where seq <= ${last}`)
        .execute(database);
    }
    await store.tidy();
  }
}

async function measure(store, database) {
  if ((await store.listRuns()).items.length > 0) throw new Error('The database must be empty.');
  await sql`create table sample_tallies as select * from veridict_tallies`.execute(database);
  const sample = await manyRuns(SAMPLE);
  const saveTime = await median(SAMPLE, async (index) => {
    await store.save(...sample[index]);
    // The store folds its tallies as it goes, so the sample's are set aside before it does.
    if (index % 500 === 498) await sql`insert into sample_tallies select * from veridict_tallies`.execute(database);
  });
  const few = { 'storing a run': saveTime, ...(await timeReads(store)) };

  await multiply(store, database);
  // What autovacuum would have done over the 90 days. On a large table it can outlast a query's time limit.
  if (store.kind === 'postgres') await sql`vacuum analyze veridict_reviews`.execute(database);
  const reads = await timeReads(store);
  const more = await manyRuns(SAMPLE);
  const many = { 'storing a run': await median(SAMPLE, (index) => store.save(...more[index])), ...reads };

  const burst = await manyRuns(3 * SAMPLE);
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  await Promise.all(
    Array.from({ length: 16 }, async () => {
      for (let run = burst.pop(); run; run = burst.pop()) await store.save(...run);
    }),
  );
  const perSecond = (3 * SAMPLE * 1000) / (performance.now() - started);
  const { user, system } = process.cpuUsage(cpu);

  console.log(
    `${store.kind}, Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`,
  );
  const column = `ms at ${(copies + 1) * SAMPLE}`;
  const round = (value) => Number(value.toFixed(2));
  console.table(
    Object.fromEntries(
      Object.keys(few).map((name) => [
        name,
        { [`ms at ${SAMPLE}`]: round(few[name]), [column]: round(many[name]), ratio: round(many[name] / few[name]) },
      ]),
    ),
  );
  console.log(
    `16 writers at once: ${Math.round(perSecond)} runs a second, ${round((user + system) / 1000 / (3 * SAMPLE))} ms of this process's CPU each`,
  );
  console.log('waiting for a person:', await store.waiting());
}

const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
try {
  const store = await openStore(flags.db ?? folder);
  const database = store.kind === 'postgres' ? openPostgres(flags.db) : await openSqlite(store.location);
  await measure(store, database.sql).finally(() => Promise.all([store.close(), database.close()]));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
