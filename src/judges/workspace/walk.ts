import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { VeridictError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';

const MAX_ENTRIES = 10_000;

/**
 * Everything but folders beneath `folder`, as sorted relative paths with `/`. Symbolic links are listed, not followed.
 * `.git` and the entries that `skip` picks are left out. Throws, with the code `too_large`, past 10,000 entries.
 */
export function filesUnder(folder: string, skip: (entry: Dirent, path: string) => boolean = () => false): string[] {
  const files: string[] = [];
  const parents = [''];
  for (const parent of parents) {
    for (const entry of readdirSync(join(folder, parent), { withFileTypes: true })) {
      const path = `${parent}${entry.name}`;
      if (entry.name === '.git' || skip(entry, path)) continue;
      if (entry.isDirectory()) parents.push(`${path}/`);
      else files.push(path);
    }
    if (files.length + parents.length - 1 > MAX_ENTRIES) {
      throw new VeridictError('too_large', `${quote(folder)} has more than ${MAX_ENTRIES} entries: use a subfolder.`);
    }
  }
  return files.sort();
}
