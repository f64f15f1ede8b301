import { CompiledQuery, type DialectAdapter, type Insertable } from 'kysely';
import type { Sql } from './database.js';
import type { Tables } from './tables.js';

type Row = Record<string, unknown>;

/**
 * An insert whose statement is built once for each database, as building it costs more than running it. Every row must
 * have the columns of the first.
 */
export function preparedInsert<Table extends keyof Tables>(
  table: Table,
): (sql: Sql, row: Insertable<Tables[Table]>) => Promise<unknown> {
  const statements = new WeakMap<DialectAdapter, { text: string; columns: string[] }>();
  return (sql, row) => {
    const { adapter } = sql.getExecutor();
    let statement = statements.get(adapter);
    if (!statement) {
      statement = {
        text: sql
          .insertInto(table)
          .values(row as never)
          .compile().sql,
        columns: Object.keys(row),
      };
      statements.set(adapter, statement);
    }
    const values = statement.columns.map((column) => (row as Row)[column]);
    return sql.executeQuery(CompiledQuery.raw(statement.text, values));
  };
}
