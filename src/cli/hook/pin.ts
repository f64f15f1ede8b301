import { movesWithCommits, resolveCommit } from '../../judges/workspace/git.js';
import type { HookEvent } from './event.js';
import { noteFor } from './state.js';

export interface PinnedBase {
  readonly commit: string;
  /** False if the agent may have moved the base to this commit, just by committing. */
  readonly trusted: boolean;
}

/** The commit that `--base` stood for when the hook first ran in this session. */
export async function pinBase(
  event: HookEvent,
  folder: string,
  { base, workspace }: { readonly base: string; readonly workspace?: string },
): Promise<PinnedBase> {
  const note = noteFor('base', event.session, base, workspace);
  const { commit, trusted } = (await note.read()) ?? {};
  if (typeof commit === 'string') return { commit, trusted: trusted === true };
  const beforeWork = event.name === 'SessionStart' && !event.compacted;
  const pinned = {
    commit: await resolveCommit(folder, base),
    trusted: beforeWork || !(await movesWithCommits(folder, base)),
  };
  await note.write(pinned);
  return pinned;
}
