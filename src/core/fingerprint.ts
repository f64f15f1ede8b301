import { createHash } from 'node:crypto';
import { isRegExp } from 'node:util/types';
import { isRecord } from './record.js';

/** JSON with every object's keys sorted, so that equal values give equal text. Where order matters, pass a list. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, field: unknown) => {
    if (isRegExp(field) || typeof field === 'bigint') return String(field);
    // JSON writes every Map and Set as {}, which would give different settings one hash.
    if (field instanceof Map || field instanceof Set) return [...field];
    if (!isRecord(field)) return field;
    return Object.fromEntries(Object.entries(field).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** A SHA-256 hash, in hexadecimal, of everything that decides a result. */
export function fingerprintOf(...parts: readonly unknown[]): string {
  return createHash('sha256').update(canonicalJson(parts)).digest('hex');
}
