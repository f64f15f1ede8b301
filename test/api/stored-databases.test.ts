import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { onBothDatabases, opened, openedRaw } from '../store/databases.js';
import { collect } from '../store/runs.js';
import { scratchFolder } from '../support/scratch.js';
import { FOLDER, NEWEST, newestDump, restored } from './dumps.js';
import { kept, keptJson, STORED } from './kept.js';

const DUMPS = Array.from({ length: NEWEST }, (_, index) => `format-${index + 1}.sql`);

test('the newest format has a fixture', async () => {
  kept(join(FOLDER, `format-${NEWEST}.sql`), await newestDump());
});

test.each(DUMPS)('%s has a value in every column of every table', async (name) => {
  const { query } = await restored(name);
  const columns = await query(
    "select t.name as tab, c.name as col from sqlite_master t, pragma_table_info(t.name) c where t.type = 'table' and t.name like 'veridict%' and t.name not like 'veridict_terms%'",
  );
  const empty = [];
  for (const { tab, col } of columns) {
    if ((await query(`select 1 from ${tab} where ${col} is not null`)).length === 0) empty.push(`${tab}.${col}`);
  }
  expect([columns.length > 50, empty]).toEqual([true, []]);
});

// It fails if a released migration is edited, as users' databases would never get that change.
test.each(DUMPS)('%s, once opened, has the tables and indexes of a new store', async (name) => {
  async function layoutAt(location: string) {
    await opened(location);
    const { rows } = await sql`select sql from sqlite_master where name like 'veridict%' order by name`.execute(
      (await openedRaw(location)).sql,
    );
    return rows.map((row) => row.sql.replace(/\s+/g, ' ').toLowerCase());
  }
  const migrated = await layoutAt((await restored(name)).location);
  expect(migrated, STORED).toEqual(await layoutAt(join(scratchFolder(), 'new.db')));
});

onBothDatabases(({ at }) => {
  for (const name of DUMPS) {
    at(`all that ${name} holds is read as it was`, async (location) => {
      const { query } = await restored(name, location);
      const idsIn = async (table: string) => (await query(`select id from ${table} order by seq`)).map(({ id }) => id);
      const [runs, reviews] = [await idsIn('veridict_runs'), await idsIn('veridict_reviews')];
      const store = await opened(location);
      const read = {
        runs: await Promise.all(runs.map((id) => store.getRun(id))),
        reviews: await Promise.all(reviews.map((id) => store.getReviewItem(id))),
        deliveries: await Promise.all(runs.map((id) => store.deliveriesOf(id))),
        labels: await collect(store.exportLabels()),
        runLabels: await Promise.all(runs.map((id) => store.labelsOf(id))),
        deletions: await store.listDeletions(),
        versions: await store.listVersions(),
        dashboard: await store.dashboard({ since: new Date('2026-03-01'), until: new Date('2026-03-02') }),
      };
      // A later release may give more fields, and never fewer.
      expect(read, STORED).toMatchObject(keptJson(join(FOLDER, name.replace('.sql', '.json')), read));
    });
  }
});
