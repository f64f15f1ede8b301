import { realpath, stat } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { type Judgment, overallStatus, type Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { judgmentOfThrow, readVerdict } from '../../core/verdict.js';
import { firstFew, quote } from '../../text/quoting.js';
import { fail, pass } from '../rules/rule.js';
import { jsonDifference, jsonProblem, wordDifference } from './compare.js';
import { fileText, MAX_TEXT_BYTES } from './decode.js';
import { digestOf } from './digest.js';
import { judgeFile } from './files.js';
import { ignoreAbsence, locate, readBounded } from './paths.js';
import { filesUnder } from './walk.js';

const COMPARISONS = ['bytes', 'text', 'json'] as const;
type Comparison = (typeof COMPARISONS)[number];

export interface FilesMatchOptions {
  /** `bytes` (default), `text` ignoring white space, or `json` by structure. */
  readonly compare?: Comparison;
  /** The folder of the workspace that is compared. Default: the workspace itself. */
  readonly path?: string;
}

/**
 * Passes if every file of a reference folder has its match in `context.workspace`, with one check a file. Extra files
 * are allowed. A relative `referenceFolder` starts at the current directory.
 */
export function filesMatch(referenceFolder: string, options: FilesMatchOptions = {}): Judge {
  if (typeof referenceFolder !== 'string' || referenceFolder.trim() === '') {
    throw new ConfigError('filesMatch() needs the path of a reference folder.');
  }
  return filesMatchAt(resolve(referenceFolder), referenceFolder, options);
}

/** @internal The fingerprint holds the folder `asWritten`, so that a certificate outlives a move of the project. */
export function filesMatchAt(reference: string, asWritten: string, options: FilesMatchOptions): Judge {
  requireKnownOptions('filesMatch()', options, ['compare', 'path']);
  const { compare = 'bytes', path = '.' } = options;
  requireChoice('compare of filesMatch()', compare, COMPARISONS);
  if (typeof path !== 'string') throw new ConfigError('path of filesMatch() must be a string.');

  async function judge(workspace: string, signal: AbortSignal): Promise<Verdict> {
    const target = await locate(workspace, path);
    const checks: Judgment[] = [];
    for (const file of await referenceFiles(reference, target.path, signal)) {
      signal.throwIfAborted();
      const name = posix.join(path, file);
      const verdict = judgeFile(workspace, name, async (actual) => {
        const difference = await differenceOf(await realpath(join(reference, file)), actual, compare, signal);
        return difference ? fail(`${quote(name)} ${difference}.`) : pass(`${quote(name)} matches the reference.`);
      });
      checks.push(await verdict.then(readVerdict.bind(null, name), judgmentOfThrow.bind(null, name)));
    }
    return summary(checks);
  }
  return builtInJudge('files-match', ({ workspace }, { signal }) => judge(workspace, signal), {
    requires: ['workspace'],
    cost: 'free',
    fingerprint: fingerprintOf('files-match', asWritten, compare, path),
  });
}

function badReference(path: string, problem: string): VeridictError {
  return new VeridictError('invalid_reference', `The reference ${quote(path)} ${problem}.`);
}

async function referenceFiles(reference: string, target: string, signal: AbortSignal): Promise<string[]> {
  if (!(await stat(reference).catch(ignoreAbsence))?.isDirectory()) {
    throw badReference(reference, 'is not a folder: give one that holds the expected files');
  }
  if ((await realpath(reference)) === target) {
    throw badReference(reference, 'is the folder under judgment, which proves nothing: keep a separate copy');
  }
  const files = await filesUnder(reference, signal);
  if (files.length === 0) throw badReference(reference, 'holds no files: add the expected ones');
  return files;
}

async function differenceOf(
  expected: string,
  actual: string,
  compare: Comparison,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [wanted, found] = await Promise.all([stat(expected, { bigint: true }), stat(actual, { bigint: true })]);
  if (!wanted.isFile()) throw badReference(expected, 'is not a regular file: replace it with a copy');
  if (wanted.dev === found.dev && wanted.ino === found.ino) {
    throw badReference(expected, 'and the file under judgment are one file, which proves nothing: remove the link');
  }
  if (compare !== 'bytes') {
    const wantedText = fileText(await readBounded(expected, MAX_TEXT_BYTES));
    if (compare === 'json' && jsonProblem(wantedText ?? '')) {
      throw badReference(expected, `${jsonProblem(wantedText ?? '')}: mend it, or compare as text`);
    }
    if (wantedText !== undefined) {
      const foundText = fileText(await readBounded(actual, MAX_TEXT_BYTES));
      if (foundText === undefined) return 'is not text';
      if (compare === 'text') return wordDifference(wantedText, foundText);
      return jsonProblem(foundText) ?? jsonDifference(wantedText, foundText);
    }
  }
  if (wanted.size !== found.size) return `has ${found.size} bytes, and the reference has ${wanted.size}`;
  const [a, b] = await Promise.all([expected, actual].map((file) => digestOf(file, 'sha256', signal)));
  return a === b ? undefined : 'has other bytes than the reference';
}

function summary(checks: readonly Judgment[]): Verdict {
  const open = checks.filter((check) => check.status !== 'PASS');
  // A file that could not be compared outweighs a mismatch, or not() would pass a path that leaves the workspace.
  const status = open.some((check) => check.status === 'ERROR') ? 'ERROR' : overallStatus(checks);
  const tally = `Files that match the reference: ${checks.length - open.length} of ${checks.length}.`;
  const reasoning = [tally, ...firstFew(open.map((check) => check.reasoning))].join('\n');
  if (status === 'ERROR') return { status, reasoning, checks };
  return { ...(status === 'PASS' ? pass(reasoning) : fail(reasoning)), checks };
}
