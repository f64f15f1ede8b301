import type { Sql } from '../sql/database.js';
import { type Broker, oldestRuns } from './broker.js';

const nothingToDo = async (): Promise<void> => {};

/** With one process there is nothing to share: every unfinished run that is not in hand is a job. */
export function inProcessBroker(sql: Sql): Broker {
  let recovered = false;
  return {
    async take(count, inHand, policies) {
      if (!recovered) {
        await sql
          .updateTable('veridict_runs')
          .set({ status: 'QUEUED' })
          .where('status', '=', 'RUNNING')
          .where('expires_at', 'is', null)
          .execute();
        recovered = true;
      }
      // A run in hand stays QUEUED until its turn comes, so the list must be long enough to see past those.
      const taken = new Set(inHand);
      return (await oldestRuns(sql, 'QUEUED', count + taken.size, policies))
        .filter((id) => !taken.has(id))
        .slice(0, count);
    },
    add: nothingToDo,
    finish: nothingToDo,
    handBack: nothingToDo,
    keepUp: nothingToDo,
    close: nothingToDo,
  };
}
