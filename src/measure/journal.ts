import { appendFileSync, closeSync, createReadStream, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { ConfigError, messageOf } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { Finding } from './row.js';

const JOURNAL_FORMAT = { format: 'veridict-journal', version: 1 } as const;
const HEADER = JSON.stringify(JOURNAL_FORMAT);

/** The findings of an unfinished evaluation, kept on disk so that none is paid for twice. */
export interface Journal {
  /** An earlier finding. Each is given once, so that equal rows stay separate samples. */
  take(key: string): Finding | undefined;
  /** Returns once the finding is with the operating system, where it outlives a killed process. */
  add(key: string, finding: Finding): void;
  close(options: { readonly discard: boolean }): void;
}

/** Opens or starts a journal. It refuses a file that holds anything else, since a journal is deleted in the end. */
export async function openJournal(path: string): Promise<Journal> {
  // Kept as text until needed, which takes less memory than objects.
  const earlier = new Map<string, string[]>();
  let descriptor: number | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    descriptor = openSync(path, 'a', 0o600);
    let isNew = true;
    for await (const line of createInterface({ input: createReadStream(path) })) {
      if (isNew && line !== HEADER) throw foreign(path, line);
      isNew = false;
      const key = /^\["(\w+)",/.exec(line)?.[1];
      if (key && earlier.get(key)?.push(line) === undefined) earlier.set(key, [line]);
    }
    // The line break ends whatever a crash left half written.
    appendFileSync(descriptor, isNew ? `${HEADER}\n` : '\n');
  } catch (thrown) {
    if (descriptor !== undefined) closeSync(descriptor);
    if (thrown instanceof ConfigError) throw thrown;
    throw new ConfigError(`The journal ${path} cannot be written (${messageOf(thrown)}): name another file.`);
  }
  const file = descriptor;
  let isWritable = true;
  return {
    take(key) {
      const lines = earlier.get(key) ?? [];
      let finding: Finding | undefined;
      while (!finding && lines.length > 0) finding = findingIn(lines.shift() as string);
      if (lines.length === 0) earlier.delete(key);
      return finding;
    },
    add(key, finding) {
      try {
        if (isWritable) appendFileSync(file, `${JSON.stringify([key, finding])}\n`);
      } catch (thrown) {
        // A full disk must not cost the findings that are still in memory.
        isWritable = false;
        process.emitWarning(`Further rows cannot be resumed: ${messageOf(thrown)}`, 'VeridictWarning');
      }
    },
    close({ discard }) {
      closeSync(file);
      if (discard) rmSync(path, { force: true });
    },
  };
}

function foreign(path: string, firstLine: string): ConfigError {
  const version = Number(/^\{"format":"veridict-journal","version":(\d+)/.exec(firstLine)?.[1]);
  return new ConfigError(
    version > JOURNAL_FORMAT.version
      ? `The journal ${path} has version ${version}, which is newer than this release: upgrade Veridict, or delete it.`
      : `${path} is not a journal: name another file.`,
  );
}

function findingIn(line: string): Finding | undefined {
  try {
    const [, finding]: unknown[] = JSON.parse(line);
    const isWhole = isRecord(finding) && Array.isArray(finding.parts) && isRecord(finding.usage);
    return isWhole && ['PASS', 'FAIL', 'ABSTAIN'].includes(finding.status as string)
      ? (finding as unknown as Finding)
      : undefined;
  } catch {
    return undefined;
  }
}
