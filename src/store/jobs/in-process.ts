import type { Sql } from '../sql/database.js';
import type { Broker } from './broker.js';

/** With one process there is nothing to share: every unfinished run that is not in hand is a job. */
export function inProcessBroker(sql: Sql): Broker {
  const inHand = new Set<string>();
  let recovered = false;
  return {
    add: async () => {},
    async take(count) {
      if (!recovered) {
        await sql
          .updateTable('veridict_runs')
          .set({ status: 'QUEUED' })
          .where('status', '=', 'RUNNING')
          .where('expires_at', 'is', null)
          .execute();
        recovered = true;
      }
      // A run in hand stays QUEUED until it starts, so the page must be long enough to see past those.
      const rows = await sql
        .selectFrom('veridict_runs')
        .select('id')
        .where('status', '=', 'QUEUED')
        .orderBy('seq')
        .limit(count + inHand.size)
        .execute();
      return rows
        .filter(({ id }) => !inHand.has(id))
        .slice(0, count)
        .map(({ id: runId }) => {
          inHand.add(runId);
          const release = async (): Promise<void> => void inHand.delete(runId);
          return { runId, done: release, handBack: release };
        });
    },
    keepUp: async () => {},
    close: async () => {},
  };
}
