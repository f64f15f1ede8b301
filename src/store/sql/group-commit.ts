import { setImmediate as nextTurn } from 'node:timers/promises';
import { StoreError } from '../errors.js';
import type { Database, Sql } from './database.js';

interface Waiting {
  work(transaction: Sql): Promise<unknown>;
  resolve(result: unknown): void;
  reject(thrown: unknown): void;
}

export interface GroupCommit extends Pick<Database, 'write'> {
  /** Resolves when the writes that wait for this turn's end are over. */
  settled(): Promise<void>;
}

/**
 * Gives all writes of one turn of the event loop one transaction, since a commit writes every page that it touched and
 * neighbouring runs touch the same ones. No write resolves before that transaction is committed.
 */
export function groupCommit(sql: Sql): GroupCommit {
  let waiting: Waiting[] = [];
  let latest = Promise.resolve();

  async function commit(group: readonly Waiting[]): Promise<void> {
    const results: unknown[] = [];
    try {
      await sql.transaction().execute(async (transaction) => {
        for (const { work } of group) results.push(await work(transaction));
      });
      for (const [index, { resolve }] of group.entries()) resolve(results[index]);
    } catch (thrown) {
      const isAway = thrown instanceof StoreError && thrown.code === 'store_unavailable';
      if (group.length === 1 || isAway) for (const { reject } of group) reject(thrown);
      // One write's fault must not fail its neighbours.
      else await Promise.all(group.map((one) => commit([one])));
    }
  }

  function commitWaiting(): Promise<void> {
    const group = waiting;
    waiting = [];
    return commit(group);
  }

  return {
    write: (work) =>
      new Promise((resolve, reject) => {
        if (waiting.push({ work, resolve, reject }) === 1) latest = nextTurn().then(commitWaiting);
      }),
    settled: () => latest,
  };
}
