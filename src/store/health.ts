import { randomBytes } from 'node:crypto';
import type { Database } from './sql/database.js';

// On a full disk a small write can still fit into a page that is already there.
const PROBE_BYTES = 256 * 1024;

/**
 * Gives a function that resolves if the database can be expected to take a write. That costs nothing until the database
 * reports a fault. From then on it takes a real write to show that all is well again.
 */
export function writeCheck(database: Database): () => Promise<void> {
  let cleared = 0;
  let probing: Promise<void> | undefined;

  async function probe(): Promise<void> {
    const faults = database.faults();
    const filler = randomBytes(PROBE_BYTES / 2).toString('hex');
    await database.sql.insertInto('veridict_probes').values({ filler }).execute();
    await database.sql.deleteFrom('veridict_probes').execute();
    cleared = faults;
  }

  return async () => {
    if (database.faults() === cleared) return;
    probing ??= probe().finally(() => {
      probing = undefined;
    });
    await probing;
  };
}
