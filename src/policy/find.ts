import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../core/errors.js';

export const POLICY_FILE_NAMES = ['veridict.yaml', 'veridict.yml', 'veridict.json'] as const;

/** The policy file in a folder, if it has one. */
export function findPolicy(folder: string): string | undefined {
  const found = POLICY_FILE_NAMES.map((name) => join(folder, name)).filter((path) => existsSync(path));
  if (found.length > 1)
    throw new ConfigError(`Both ${found.join(' and ')} exist: remove one, or choose with --policy.`);
  return found[0];
}
