// Times searches among many stored runs, each beside the plain list of the newest runs.
// Usage, after `npm run build`: node bench/search.mjs [--runs 1000000] [--db postgres://URL-of-an-empty-database]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sql } from 'kysely';
import { nonEmpty, selfEvaluating } from '../dist/index.js';
import { openStore } from '../dist/store/index.js';
import { openPostgres } from '../dist/store/sql/postgres.js';
import { openSqlite } from '../dist/store/sql/sqlite.js';

const SAMPLE = 1000;
const DAY = 86_400_000;
const DAYS = 90;
const VOCABULARY = 5000;

const { values: flags } = parseArgs({
  options: { runs: { type: 'string', default: '1000000' }, db: { type: 'string' } },
});
const copies = Math.round(Number(flags.runs) / SAMPLE) - 1;
if (!(copies >= 1)) throw new Error(`--runs must be at least ${2 * SAMPLE}.`);

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
/** As in real text, the word of rank N is about N times rarer than the commonest. */
const words = (count) => Array.from({ length: count }, () => `w${Math.floor(VOCABULARY ** random())}`).join(' ');

const assistant = selfEvaluating({ generate: () => words(30), mandatory: [nonEmpty()] });

async function nthRun(index) {
  const request = { input: `always ${index % 2 ? 'odd' : 'even'} ${words(10)}`, metadata: { customer: index } };
  return [
    { owner: `key-${index % 7}`, policy: `policy-${index % 3}`, request },
    { outcome: await assistant.run(request) },
  ];
}

async function median(count, call) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const started = performance.now();
    await call(index);
    times.push(performance.now() - started);
  }
  return times.sort((a, b) => a - b)[Math.floor(count / 2)];
}

/** Copies the sample in SQL, over 90 days. Each copy gains an order number, and the older half a word of its own. */
async function multiply(database) {
  const run = (text) => database.unhurried(() => sql.raw(text).execute(database.sql));
  const { seq, ...row } = await database.sql.selectFrom('veridict_runs').selectAll().executeTakeFirst();
  const columns = Object.keys(row);
  const earlier = `cast(${Math.round((DAYS * DAY) / copies)} as bigint) * (${copies} - copy)`;
  const copyOf = (name) =>
    name === 'id' ? "'run-' || (copy * 1000 + seq)" : name === 'created_at' ? `${name} - ${earlier}` : name;
  for (let first = 1; first <= copies; first += 50) {
    const numbers = Array.from({ length: Math.min(50, copies - first + 1) }, (_, index) => `(${first + index})`);
    const each = `with copies (copy) as (values ${numbers})`;
    await run(`${each} insert into veridict_runs (seq, ${columns}) select copy * ${SAMPLE} + seq, ${columns.map(copyOf)}
      from copies cross join veridict_runs where seq <= ${SAMPLE} order by 1`);
    await run(`${each} insert into veridict_search select copy * ${SAMPLE} + run_seq,
      terms || ' order' || (copy * ${SAMPLE} + run_seq) || case when copy < ${copies / 2} then ' former' else '' end
      from copies cross join veridict_search where run_seq <= ${SAMPLE} order by 1`);
  }
  if (database.kind === 'sqlite') return;
  await run(`alter table veridict_runs alter column seq restart with ${(copies + 1) * SAMPLE + 1}`);
  // What autovacuum would have done over the 90 days.
  await run('vacuum analyze');
}

async function measure(store, database) {
  if ((await store.listRuns()).items.length > 0) throw new Error('The database must be empty.');
  const save = async () => {
    const runs = await Promise.all(Array.from({ length: SAMPLE }, (_, index) => nthRun(index)));
    return median(SAMPLE, (index) => store.save(...runs[index]));
  };
  const savedFirst = await save();
  await multiply(database);
  const ago = (days) => new Date(Date.now() - days * DAY);
  const searches = {
    'no search: the newest runs': {},
    'an order number that one run has': { q: 'order1500' },
    'a word that every run has': { q: 'always' },
    'two rare words': { q: 'w300 w400' },
    'a common word and an order number': { q: 'always order1500' },
    'two words, each in half the runs, never together': { q: 'odd even' },
    'a word that only the older half has': { q: 'former' },
    'a common word and a status that no run has': { q: 'always', status: 'REJECTED' },
    'a value of metadata, for one caller': { metadata: { customer: '7' }, owner: 'key-0' },
    'a word, on one day two months ago': { q: 'w10', since: ago(61), until: ago(60) },
    'a word, in a period that holds every run': { q: 'w10', since: ago(100), until: ago(0) },
    'no word, until a month ago': { until: ago(30) },
  };
  const table = {};
  for (const [name, query] of Object.entries(searches)) {
    const found = (await store.listRuns(query)).items.length;
    table[name] = { found, ms: Number((await median(7, () => store.listRuns(query))).toFixed(1)) };
  }
  console.log(
    `${store.kind}, ${(copies + 1) * SAMPLE} runs, Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`,
  );
  console.table(table);
  console.log(
    `Storing and indexing a run: ${savedFirst.toFixed(2)} ms at first, and ${(await save()).toFixed(2)} ms now.`,
  );
}

const folder = mkdtempSync(join(tmpdir(), 'veridict-bench-'));
try {
  const store = await openStore(flags.db ?? folder);
  const database = store.kind === 'postgres' ? openPostgres(flags.db) : await openSqlite(store.location);
  await measure(store, database).finally(() => Promise.all([store.close(), database.close()]));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
