import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { LATEST_VERSION, ModelError } from '../model.js';
import { MODE_VARIABLE, type RecordingSettings } from './settings.js';

/** Every later release must read this format, and find its files under the same names. */
const FORMAT = 1;

export type Stored = Readonly<Record<string, unknown>>;

/** The files of one model. */
export interface Shelf {
  /** The model's id, with nothing of this machine in it. */
  readonly name: string;
  /** The version of the judges whose calls it holds, or is about to. The first release stored none. */
  promptVersion(): number;
  /** What `parse` makes of a file, or `undefined` if there is none. `parse` refuses it by giving `undefined`. */
  read<T>(key: string, parse: (stored: Stored) => T | undefined): Promise<T | undefined>;
  /** Writes a file whole or not at all. Gives `false` if it exists and is to be kept. */
  write(key: string, content: Stored, existing: 'keep' | 'replace'): Promise<boolean>;
  /** The error for something that replay needs and does not have. */
  missing(what: string, hint?: string): ModelError;
}

export function openShelf({ folder, variant, mode }: RecordingSettings, id: string): Shelf {
  const name = withoutFolders(id);
  const readable = name
    .replace(/[^a-z0-9]+/gi, '-')
    .slice(0, 48)
    .toLowerCase();
  const home = join(folder, `${readable}-${fingerprintOf(name, variant).slice(0, 8)}`);
  const pathOf = (key: string): string => join(home, `${key}.json`);
  return {
    name,
    // It does not wait, since withRecordings() gives its model at once.
    promptVersion() {
      if (mode === 'record') return LATEST_VERSION;
      const files = existsSync(home) ? readdirSync(home).filter((file) => file.endsWith('.json')) : [];
      if (files.length === 0) return LATEST_VERSION;
      const { promptVersion } = files.includes('model.json')
        ? parseRecord(readFileSync(pathOf('model'), 'utf8'))
        : ({} as Stored);
      return typeof promptVersion === 'number' ? promptVersion : 1;
    },
    async read(key, parse) {
      const path = pathOf(key);
      const stored = await readStored(path);
      if (stored === undefined) return undefined;
      const value = stored.format === FORMAT ? parse(stored) : undefined;
      if (value !== undefined) return value;
      throw new ModelError('recording_damaged', `The recording ${path} is damaged: delete it, and record it again.`);
    },
    async write(key, content, existing) {
      // Even when recording anew, a later release's file is not this one's to overwrite.
      if (existing === 'replace') await readStored(pathOf(key));
      const text = `${JSON.stringify({ format: FORMAT, model: name, variant, ...content }, null, 2)}\n`;
      return writeWhole(pathOf(key), text, existing).catch((cause: unknown) => {
        const message = `Cannot write to ${folder} (${messageOf(cause)}): make it writable, or set ${MODE_VARIABLE}=replay.`;
        throw new ModelError('recording_unwritable', message, { cause });
      });
    },
    missing: (what, hint = '') =>
      new ModelError(
        'recording_missing',
        `No recording of ${what} in ${folder}: run once with ${MODE_VARIABLE}=auto to record it, and commit the folder.${hint}`,
      ),
  };
}

/** A model's name or version, with an absolute path in it reduced to its last part. */
export function withoutFolders(name: string): string {
  return name.replace(/^([\w-]{2,}:)?(?:[a-z]:|~)?[\\/](?:.*[\\/])?(?=[^\\/])/i, '$1');
}

async function readStored(path: string): Promise<Stored | undefined> {
  const text = await readFile(path, 'utf8').catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT') return undefined;
    const message = `Cannot read the recording ${path} (${cause.code}): check recordings.folder and its permissions.`;
    throw new ModelError('recording_unreadable', message, { cause });
  });
  if (text === undefined) return undefined;
  const stored = parseRecord(text);
  if (typeof stored.format !== 'number' || stored.format <= FORMAT) return stored;
  throw new ModelError(
    'recording_too_new',
    `The recording ${path} has format ${stored.format}, and this release reads up to ${FORMAT}: upgrade veridict.`,
  );
}

function parseRecord(text: string): Stored {
  try {
    const value: unknown = JSON.parse(text.trimStart());
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

async function writeWhole(path: string, text: string, existing: 'keep' | 'replace'): Promise<boolean> {
  await mkdir(dirname(path), { recursive: true });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, text);
    if (existing === 'keep') {
      // Unlike a rename, a link fails if another worker came first. Where there are no links, the last one wins.
      const fault = await link(draft, path).catch((error: NodeJS.ErrnoException) => error);
      if (!fault || fault.code === 'EEXIST') return !fault;
    }
    await rename(draft, path);
    return true;
  } finally {
    await rm(draft, { force: true });
  }
}
