import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../core/errors.js';
import { atCommit } from './origin.js';

export const POLICY_FILE_NAMES = ['veridict.yaml', 'veridict.yml', 'veridict.json'] as const;

/** The policy file in a folder, if it has one. With a base, the one that it had in that commit, which must exist. */
export async function findPolicy(folder: string, base?: string): Promise<string | undefined> {
  const exists = base === undefined ? existsSync : (await atCommit(folder, base)).has;
  const found: string[] = [];
  for (const name of POLICY_FILE_NAMES) if (await exists(join(folder, name))) found.push(join(folder, name));
  if (found.length > 1)
    throw new ConfigError(`Both ${found.join(' and ')} exist: remove one, or choose with --policy.`);
  if (found.length === 0 && base !== undefined) {
    throw new ConfigError(
      `The base ${base} has no veridict.yaml: commit a policy and use that commit, or pass --policy.`,
    );
  }
  return found[0];
}
