import { lstat, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprintOf } from '../../core/fingerprint.js';
import { digestOf } from '../../judges/workspace/digest.js';
import { requireCommit, requireRepository } from '../../judges/workspace/git.js';
import { changesSince } from '../../judges/workspace/git-changes.js';
import type { HookEvent } from './event.js';
import type { PinnedBase } from './pin.js';
import { forgetOldNotes, noteFor } from './state.js';

/** What the files were like when the agent's turn began. No call throws. */
export interface Turn {
  /** Notes the files as they are, unless the turn before is still to be judged. */
  begin(): Promise<void>;
  /** The agent will go on, perhaps after what looks like a new prompt. What it has done stays part of this turn. */
  suspend(): Promise<void>;
  /** Notes the files as the start of the next turn. */
  end(): Promise<void>;
  /** False if that is not known, as outside git. */
  isUnchanged(): Promise<boolean>;
}

const LOOKING_MS = 15_000;

/** `gate` tells apart several hooks of one session. */
export function turnOf({ session }: HookEvent, folder: string, gate: unknown, base?: PinnedBase): Turn {
  const note = noteFor('turn', session, gate, folder);
  const now = (): Promise<string | undefined> => stateOf(folder, base?.commit ?? 'HEAD').catch(() => undefined);
  const end = async (): Promise<void> => void (await note.write({ state: await now() }));
  async function start(): Promise<unknown> {
    const noted = await note.read();
    // With no note, only a base that the agent cannot have moved tells where the work began.
    return noted ? noted.state : base?.trusted ? fingerprintOf(base.commit, []) : undefined;
  }
  return {
    end,
    begin: async () => ((await note.read())?.suspended ? undefined : end()),
    suspend: async () => void (await note.write({ state: await start(), suspended: true })),
    async isUnchanged() {
      const began = await start();
      return began !== undefined && began === (await now());
    },
  };
}

async function stateOf(folder: string, base: string): Promise<string> {
  const signal = AbortSignal.timeout(LOOKING_MS);
  const repository = await requireRepository(folder, signal);
  const commit = await requireCommit(repository, base);
  const files: unknown[] = [];
  for (const { path, kind } of await changesSince(repository, commit, { ignoreRules: 'base', beneath: '', signal })) {
    const file = join(repository.top, path);
    const stats = await lstat(file).catch(() => undefined);
    const target = stats?.isSymbolicLink() ? await readlink(file) : undefined;
    files.push([path, kind, stats?.mode, stats?.isFile() ? await digestOf(file, 'sha256', signal) : target]);
  }
  return fingerprintOf(commit, files);
}

/** The count of one turn's blocks. */
export interface Blocks {
  /** How often this turn was blocked. Absent if the count is lost. */
  readonly used: number | undefined;
  /** Counts one more. Without a count that will last, a further block could be one of endless many, and is refused. */
  add(): Promise<boolean>;
}

/** `gate` tells apart several hooks of one session. */
export async function blocksOf({ session, continued }: HookEvent, gate: unknown): Promise<Blocks> {
  const note = noteFor('blocks', session, gate);
  if (continued === false) {
    await forgetOldNotes();
    // Another hook may block where this one did not, and the count must be there at the next stop.
    await note.write({ used: 0 });
    // A turn has one first stop, so this block is bounded whether or not it is stored.
    return { used: 0, add: () => note.write({ used: 1 }).then(() => true) };
  }
  const stored = (await note.read())?.used ?? (continued ? undefined : 0);
  const used = typeof stored === 'number' && stored >= 0 ? stored : undefined;
  return { used, add: async () => used !== undefined && note.write({ used: used + 1 }) };
}
