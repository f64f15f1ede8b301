import { posix } from 'node:path';
import type { Duration } from '../../core/duration.js';
import { VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { firstFew, quote, quoteAll } from '../../text/quoting.js';
import { fail, pass } from '../rules/rule.js';
import { pathFromTop, requireBase, requireCommit, requireRepository } from './git.js';
import { changesSince } from './git-changes.js';
import { isIgnoredFolder } from './git-untracked.js';
import { compileGlobs, isExclusion } from './globs.js';
import { workspaceRoot } from './paths.js';

export interface ChangedOnlyOptions {
  /** The commit from which the work started. Give its full hash: an agent can move `HEAD`, a branch or a tag. */
  readonly base: string;
  /** Where changes count when the workspace is a subfolder: the whole `repository` (default), or the `workspace`. */
  readonly scope?: 'repository' | 'workspace';
  /** Default: two minutes. */
  readonly timeout?: Duration;
}

/**
 * Passes if every change since `base`, committed or not, lies inside the globs, so that an agent cannot pass by
 * editing the tests. Globs are relative to `context.workspace`, and one that starts with `!` excludes.
 *
 * @example changedOnly(['src/**', '!src/fixtures'], { base: commit })
 */
export function changedOnly(globs: string | readonly string[], options: ChangedOnlyOptions): Judge {
  const isAllowed = compileGlobs('changedOnly()', globs);
  const given = [globs].flat();
  const allowed = inWords(given);
  requireKnownOptions('changedOnly()', options, ['base', 'scope', 'timeout']);
  const { base, scope = 'repository', timeout = '2m' } = options;
  requireBase('changedOnly()', base);
  requireChoice('scope of changedOnly()', scope, ['repository', 'workspace']);

  async function judge(workspace: string, signal: AbortSignal): Promise<Verdict> {
    const root = await workspaceRoot(workspace);
    const repository = await requireRepository(root, signal);
    const commit = await requireCommit(repository, base);
    if (await isIgnoredFolder(repository, root)) {
      throw new VeridictError('no_repository', `Git ignores ${quote(root)}: give it a repository of its own.`);
    }
    const folder = pathFromTop(repository, root);
    const beneath = scope === 'workspace' && folder ? `${folder}/` : '';
    const changes = await changesSince(repository, commit, { ignoreRules: 'base', beneath, signal });
    const refused = changes.flatMap(({ path, kind, onlyIn }) => {
      const shown = posix.relative(`/${folder}`, `/${path}`);
      return isAllowed(shown) ? [] : `${quote(shown)} (${kind}${onlyIn ? ` in ${onlyIn}` : ''})`;
    });
    const since = `since ${commit.slice(0, 12)}`;
    if (refused.length > 0) {
      return fail(`Changes must lie ${allowed}. Undo these changes ${since}: ${firstFew(refused).join(', ')}.`);
    }
    if (changes.length === 0) return pass(`Nothing has changed ${since}.`);
    return pass(`Every change ${since} (${changes.length} in all) lies ${allowed}.`);
  }
  return builtInJudge('changed-only', ({ workspace }, { signal }) => judge(workspace, signal), {
    requires: ['workspace'],
    cost: 'free',
    timeout,
    fingerprint: fingerprintOf('changed-only', given, base, scope),
  });
}

// An agent that is told 'only "!test" may change' can take it for the opposite.
function inWords(globs: readonly string[]): string {
  const inside = globs.filter((glob) => !isExclusion(glob));
  const outside = globs.filter(isExclusion).map((glob) => glob.slice(1));
  return [inside.length > 0 && `inside ${quoteAll(inside)}`, outside.length > 0 && `outside ${quoteAll(outside)}`]
    .filter((part) => part !== false)
    .join(' and ');
}
