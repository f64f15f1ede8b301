import { posix } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { CHECK_FILES } from '../../judges/workspace/check-files.js';
import { pathFromTop, requireCommit, requireRepository } from '../../judges/workspace/git.js';
import { changesSince } from '../../judges/workspace/git-changes.js';
import { matchesAny } from '../../judges/workspace/globs.js';
import { firstFew, quote } from '../../text/quoting.js';

// With the 14 minutes that init allows for judging, this still ends before the agent ends the hook.
const LOOKING_MS = 30_000;

/** A warning for the user if tests or build settings differ from the base, since a pass may then rest on the change. */
export async function changedChecksWarning(workspace: string, base: string): Promise<string | undefined> {
  try {
    const changed = await changedChecks(workspace, base);
    if (changed.length === 0) return undefined;
    return `Tests or build settings changed, so check that none was weakened: ${firstFew(changed).join(', ')}.`;
  } catch (thrown) {
    return `Whether tests or build settings changed is not known: ${messageOf(thrown)}`;
  }
}

async function changedChecks(workspace: string, base: string): Promise<string[]> {
  const signal = AbortSignal.timeout(LOOKING_MS);
  const repository = await requireRepository(workspace, signal);
  const folder = pathFromTop(repository, workspace);
  const options = { ignoreRules: 'current', beneath: folder && `${folder}/`, signal } as const;
  const changes = await changesSince(repository, await requireCommit(repository, base), options);
  const [isTest, isSetting] = [matcherOf('tests'), matcherOf('settings')];
  return changes.flatMap(({ path, kind }) => {
    const shown = posix.relative(`/${folder}`, `/${path}`);
    return isSetting(shown) || (kind !== 'added' && isTest(shown)) ? `${quote(shown)} (${kind})` : [];
  });
}

function matcherOf(kind: 'tests' | 'settings'): (path: string) => boolean {
  return matchesAny(
    'The hook',
    Object.values(CHECK_FILES).flatMap((files) => files[kind]),
  );
}
