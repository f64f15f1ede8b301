import { ConfigError } from '../core/errors.js';
import type { Page, PageQuery } from './run.js';

const DEFAULT_LIMIT = 50;
const MAX_LIMIT = 200;

/** The page's size, and the `length` whole numbers in its cursor: none for the first page. */
export function readPageQuery(
  { limit = DEFAULT_LIMIT, cursor }: PageQuery,
  length: number,
): { limit: number; after: number[] } {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw new ConfigError(`limit must be a whole number from 1 to ${MAX_LIMIT}.`);
  }
  if (cursor === undefined) return { limit, after: [] };
  const parts = Buffer.from(String(cursor), 'base64url').toString().split('.');
  if (parts.length !== length || !parts.every((part) => /^\d{1,15}$/.test(part))) {
    throw new ConfigError('The cursor is not from this list: pass the "next" of the page before, or none.');
  }
  return { limit, after: parts.map(Number) };
}

/** `rows` holds one more than `limit` if there is another page. */
export function pageOf<Row>(rows: readonly Row[], limit: number, positionOf: (row: Row) => number[]): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  if (rows.length <= limit || !last) return { items };
  return { items, next: Buffer.from(positionOf(last).join('.')).toString('base64url') };
}
