import { createReadStream } from 'node:fs';
import { lstat, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { VeridictError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';
import { fileText, MAX_TEXT_BYTES } from './decode.js';
import { blobOf, SUBMODULE_MODE } from './git.js';
import type { Change } from './git-changes.js';
import { ignoreAbsence, readBounded } from './paths.js';
import type { Work } from './work-files.js';

export interface DiffOptions {
  readonly isExcluded: (path: string) => boolean;
  readonly maxCharacters: number;
  readonly signal: AbortSignal;
}

/** A file's text, or the reason why it is only named. */
type Content = string | { readonly withheld: string };

const LOCK_FILE = /(\.lock|\.lockb|\.lockfile|[.-]lock\.(json|ya?ml|hcl)|^npm-shrinkwrap\.json|^go\.sum)$/;
const SECRET_FILE =
  /^(\.env(?!\.(example|sample|template)$)(\..*)?|\.envrc|\.(npm|net|pypi)rc|id_(rsa|dsa|ecdsa|ed25519)|.*\.(pem|key))$/;
// The search for the shortest diff takes time in the square of this. Past it, the file is shown as replaced whole.
const MOST_EDITS = 2000;

/** The work as text for a model. Throws, with the code `too_large`, rather than leave any of it out unsaid. */
export async function renderWork(root: string, work: Work, options: DiffOptions): Promise<string> {
  const parts = [headingOf(work), ...work.skipped.map((folder) => `${JSON.stringify(folder)}: generated, not shown`)];
  let length = parts.join('\n\n').length;
  let largest = { path: '', length: 0 };
  for (const change of work.changes) {
    options.signal.throwIfAborted();
    const part = `${JSON.stringify(change.path)}: ${change.kind}${await bodyOf(root, change, options)}`;
    parts.push(part);
    length += part.length + 2;
    if (part.length > largest.length) largest = { path: change.path, length: part.length };
    if (length > options.maxCharacters) {
      throw tooLarge(
        `The changes are past the limit of ${options.maxCharacters} characters (${quote(largest.path)} takes ` +
          `${largest.length}): list files under exclude, choose a later base, or raise maxCharacters.`,
      );
    }
  }
  return parts.join('\n\n');
}

function tooLarge(message: string): VeridictError {
  return new VeridictError('too_large', message);
}

function headingOf({ commit, changes }: Work): string {
  if (commit) return changes.length > 0 ? 'The changes to the workspace, as a diff.' : 'No source file has changed.';
  if (changes.length === 0) return 'The workspace holds no source files.';
  return 'The workspace has no history, so each of its source files is shown whole, as added.';
}

async function bodyOf(root: string, { path, kind, before }: Change, { isExcluded }: DiffOptions): Promise<string> {
  const name = posix.basename(path);
  const notShown = (reason: string): string => `, not shown (${reason})`;
  if (isExcluded(path)) return notShown('excluded');
  if (LOCK_FILE.test(name)) return notShown('a lock file');
  if (SECRET_FILE.test(name)) return notShown('it may hold secrets');
  if (before?.entry.mode === SUBMODULE_MODE) return notShown('a submodule');
  if (kind === 'mode changed') return before?.entry.mode === '100755' ? ' to not executable' : ' to executable';
  const now = kind === 'deleted' ? '' : await contentOnDisk(root, path);
  if (typeof now !== 'string') return notShown(now.withheld);
  const old = before ? fileText(await blobOf(before.repository, before.entry)) : '';
  if (old === undefined && now === '') return notShown('binary');
  if (old === now) return kind === 'modified' ? ' in its encoding or line ends only' : ', empty';
  return `\n${await diffOf(old ?? '', now)}`;
}

async function contentOnDisk(root: string, path: string): Promise<Content> {
  const file = join(root, path);
  const stats = await lstat(file).catch(ignoreAbsence);
  if (stats?.isSymbolicLink()) return { withheld: `a symbolic link to ${JSON.stringify(await readlink(file))}` };
  if (!stats?.isFile()) return { withheld: stats ? 'not a regular file' : 'it cannot be opened by this name' };
  const fits = stats.size <= MAX_TEXT_BYTES;
  const bytes = await (fits ? readBounded(file, MAX_TEXT_BYTES) : buffer(createReadStream(file, { end: 2 ** 16 - 1 })));
  const text = fileText(bytes);
  if (text === undefined) return { withheld: 'binary' };
  if (fits) return text;
  throw tooLarge(`${quote(path)} is past the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB: list it under exclude.`);
}

// Every line gets a sign in front, so that no file's text can pose as the heading of another.
async function diffOf(old: string, now: string): Promise<string> {
  const { structuredPatch } = await import('diff');
  const options = { context: 10, maxEditLength: MOST_EDITS };
  const patch = old && now ? structuredPatch('', '', old, now, undefined, undefined, options) : undefined;
  if (!patch) return [signed('-', old), signed('+', now)].filter(Boolean).join('\n');
  const hunks = patch.hunks.map(
    (hunk) => `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@\n${hunk.lines.join('\n')}`,
  );
  return hunks.join('\n');
}

function signed(sign: string, text: string): string {
  return text && `${sign}${text.replace(/\n$/, '').replaceAll('\n', `\n${sign}`)}`;
}
