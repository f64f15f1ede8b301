import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const STORED = `What users have stored must open, and mean the same, in every later release (docs/compatibility.md).
Never edit or delete a fixture. Undo the change, or raise the format's or the prompt's version and keep reading the old.
`;

/** A fixture's text. One that is missing is written from `today` and fails the test. Nothing ever replaces one. */
export function kept(path: string, today: string): string {
  if (existsSync(path)) return readFileSync(path, 'utf8');
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, today);
  throw new Error(`The fixture ${path} was missing, and is now written: read it, and commit it.`);
}

export function keptJson(path: string, today: unknown) {
  return JSON.parse(kept(path, `${JSON.stringify(today, null, 2)}\n`));
}
