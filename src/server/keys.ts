import { createHash, timingSafeEqual } from 'node:crypto';
import { ConfigError } from '../core/errors.js';

const MAX_NAME_LENGTH = 100;

/** Named keys, held only as hashes. */
export interface Keys {
  readonly size: number;
  readonly names: readonly string[];
  /** The name of this key's holder. It takes the same time whichever key matches. */
  holderOf(key: string): string | undefined;
}

/** Reads comma-separated `name:key` pairs. `variable` is named in errors, which never show a key. */
export function parseKeys(pairs: string | undefined, variable: string): Keys {
  const entries = (pairs ?? '')
    .split(',')
    .filter((pair) => pair.trim() !== '')
    .map((pair, index) => {
      const [, name, key] = /^\s*([^:\s]+)\s*:\s*(\S+)\s*$/.exec(pair) ?? [];
      if (!name || !key) throw new ConfigError(`Item ${index + 1} of ${variable} is not a name:key pair: correct it.`);
      if (name.length > MAX_NAME_LENGTH || !/^[!-~]+$/.test(key)) {
        const rule = `a name of at most ${MAX_NAME_LENGTH} characters and a key in ASCII`;
        throw new ConfigError(`Item ${index + 1} of ${variable} needs ${rule}: correct it.`);
      }
      return { name, hash: hashOf(key) };
    });
  const shared = entries.find(({ name, hash }) =>
    entries.some((other) => other.name !== name && other.hash.equals(hash)),
  );
  if (shared)
    throw new ConfigError(`In ${variable}, "${shared.name}" shares a key with another name: give each its own.`);
  return {
    size: entries.length,
    names: entries.map(({ name }) => name),
    holderOf(key) {
      const hash = hashOf(key);
      return entries.filter((entry) => timingSafeEqual(entry.hash, hash))[0]?.name;
    },
  };
}

/** Reads comma-separated `name:policy` pairs, where `+` joins policies, and gives each limited name's policies. */
export function parseLimits(pairs: string | undefined, names: readonly string[]): Map<string, string[]> {
  const limits = new Map<string, string[]>();
  for (const [index, pair] of (pairs ?? '')
    .split(',')
    .filter((item) => item.trim() !== '')
    .entries()) {
    const item = `Item ${index + 1} of VERIDICT_KEY_POLICIES`;
    const [name = '', given = '', ...rest] = pair.split(':').map((part) => part.trim());
    const policies = given.split('+').map((policy) => policy.trim());
    if (rest.length > 0 || policies.some((policy) => !/^\S+$/.test(policy))) {
      throw new ConfigError(`${item} is not a key's name and its policies: write it as shop:billing+sales.`);
    }
    // A mistyped name would leave the key that was meant without a limit.
    if (!names.includes(name)) {
      throw new ConfigError(`${item} names no key: use a name from VERIDICT_API_KEYS or VERIDICT_REVIEWER_KEYS.`);
    }
    limits.set(name, [...(limits.get(name) ?? []), ...policies]);
  }
  return limits;
}

function hashOf(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}
