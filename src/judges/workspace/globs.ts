import { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { ConfigError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';
import { toTexts } from '../rules/rule.js';

const MAX_GLOB_LENGTH = 1000;
// With the s flag a star matches a line break too, which a file's name may hold.
const MATCHING = { dot: true, flags: 's', windows: false, nonegate: true };

/** Whether a glob starts with `!`, other than as picomatch's own `!(a|b)`. */
export const isExclusion = (glob: string): boolean => /^!(?!\()/.test(glob);

/**
 * A test of a relative path: some glob matches it, and none that starts with `!`. Exclusions alone allow all the
 * rest. A folder's name stands for all that is in it. Throws `ConfigError`, naming `what`, for a glob of no use.
 */
export function compileGlobs(what: string, given: string | readonly string[]): (path: string) => boolean {
  const globs = toTexts(what, given);
  if (globs.length === 0) throw new ConfigError(`${what} needs at least one glob, such as "src/**".`);
  const picomatch = createRequire(import.meta.url)('picomatch') as typeof import('picomatch');
  const included: string[] = [];
  const excluded: string[] = [];
  for (const glob of globs) {
    // In picomatch's own lists "!test/**" is one more way to match, so it would allow nearly everything.
    const excludes = isExclusion(glob);
    const body = glob.slice(excludes ? 1 : 0).replace(/^(\.\/)+/, '');
    if (body.trim() === '' || isAbsolute(body) || /\\[\w*]/.test(body) || body.length > MAX_GLOB_LENGTH) {
      const rule = `relative to the workspace, with / between folders, in up to ${MAX_GLOB_LENGTH} characters`;
      throw new ConfigError(`${what} cannot use the glob ${quote(glob)}: write it ${rule}.`);
    }
    const stem = body.replace(/\/$/, '');
    const namesFolder = excludes || stem !== body || !picomatch.scan(body).isGlob;
    (excludes ? excluded : included).push(...(namesFolder ? [stem, `${stem}/**`] : [body]));
  }
  const isIncluded = picomatch(included.length > 0 ? included : '**', MATCHING);
  const isExcluded = picomatch(excluded, MATCHING);
  return (path) => isIncluded(path) && !isExcluded(path);
}

/** A test of a relative path: some glob matches it, or a folder that it lies in. An empty list matches nothing. */
export function matchesAny(what: string, given: string | readonly string[]): (path: string) => boolean {
  const globs = toTexts(what, given);
  if (globs.some(isExclusion)) throw new ConfigError(`${what} takes no glob that starts with "!": name what belongs.`);
  if (globs.length === 0) return () => false;
  const isOther = compileGlobs(
    what,
    globs.map((glob) => `!${glob}`),
  );
  return (path) => !isOther(path);
}
