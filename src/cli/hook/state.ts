import { mkdir, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fingerprintOf } from '../../core/fingerprint.js';
import { parseRecord } from './event.js';

/** A small record that outlasts one run of the hook. Neither call throws. */
export interface Note {
  read(): Promise<Record<string, unknown> | undefined>;
  /** Whether it was stored. */
  write(value: object): Promise<boolean>;
}

const KEPT_MS = 30 * 24 * 3_600_000;
const NOTE_NAME = /^[0-9a-f]{64}\.json$/;

/** Outside the repository, where a note is neither a change of the agent's nor lost to its clean-ups. */
export function stateFolder(): string {
  const { VERIDICT_STATE_DIR: own, XDG_STATE_HOME: shared } = process.env;
  return join(own || join(shared || join(homedir(), '.local', 'state'), 'veridict'), 'hooks');
}

export function noteFor(...key: readonly unknown[]): Note {
  const path = join(stateFolder(), `${fingerprintOf(key)}.json`);
  return {
    read: () => readFile(path, 'utf8').then(parseRecord, () => undefined),
    async write(value) {
      try {
        await mkdir(stateFolder(), { recursive: true, mode: 0o700 });
        await writeFile(path, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** Removes the notes of sessions that ended long ago. */
export async function forgetOldNotes(): Promise<void> {
  const names = await readdir(stateFolder()).catch(() => []);
  const paths = names.filter((name) => NOTE_NAME.test(name)).map((name) => join(stateFolder(), name));
  await Promise.allSettled(paths.map(async (path) => (await stat(path)).mtimeMs < Date.now() - KEPT_MS && rm(path)));
}
