import { ConfigError, VeridictError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireKnownOptions } from '../../core/options.js';
import { compilePattern } from '../../text/pattern.js';
import { quote, quoteAll } from '../../text/quoting.js';
import { fail, pass, toTexts } from '../rules/rule.js';
import { lineDifference } from './compare.js';
import { fileText, MAX_TEXT_BYTES, normalText } from './decode.js';
import { locate, readBounded } from './paths.js';

/** Give exactly one of `equals`, `contains` and `matches`. */
export interface FileContentOptions {
  /** The whole text, its last line break included. */
  readonly equals?: string;
  /** A text that the file holds, or a list of which it holds every one. */
  readonly contains?: string | readonly string[];
  /** A regular expression that matches somewhere. It runs in linear time: no lookahead or backreferences. */
  readonly matches?: string | RegExp;
  /** For `matches`: any of `i`, `m` and `s`. */
  readonly flags?: string;
}

interface TextRule {
  readonly settings: readonly unknown[];
  check(text: string): Verdict;
}

const RULES = ['equals', 'contains', 'matches'] as const;
const NOT_A_FILE = {
  missing: 'does not exist: create it',
  folder: 'is a folder, and must be a file',
  special: 'is a pipe, socket or device, and must be a regular file',
} as const;

/** Passes if the path names a regular file inside `context.workspace`. */
export function fileExists(path: string): Judge {
  requirePath('fileExists()', path);
  return builtInJudge(
    'file-exists',
    ({ workspace }) => judgeFile(workspace, path, async () => pass(`${quote(path)} exists.`)),
    { requires: ['workspace'], cost: 'free', fingerprint: fingerprintOf('file-exists', path) },
  );
}

/**
 * Passes if a file inside `context.workspace` equals, contains or matches a text, whatever its encoding and line ends.
 *
 * @example fileContent('src/Hello.java', { contains: '@RestController' })
 */
export function fileContent(path: string, options: FileContentOptions): Judge {
  requirePath('fileContent()', path);
  const rule = toRule(quote(path), options);
  async function check(file: string): Promise<Verdict> {
    const text = fileText(await readBounded(file, MAX_TEXT_BYTES));
    if (text !== undefined) return rule.check(text);
    throw new VeridictError('binary_file', `${quote(path)} is not text: compare it with filesMatch().`);
  }
  return builtInJudge('file-content', ({ workspace }) => judgeFile(workspace, path, check), {
    requires: ['workspace'],
    cost: 'free',
    fingerprint: fingerprintOf('file-content', path, rule.settings),
  });
}

/** Fails a path that names no regular file; otherwise `check` gets the file's real path and decides. */
export async function judgeFile(
  workspace: string,
  path: string,
  check: (file: string) => Promise<Verdict>,
): Promise<Verdict> {
  const found = await locate(workspace, path);
  return found.kind === 'file' ? check(found.path) : fail(`${quote(path)} ${NOT_A_FILE[found.kind]}.`);
}

function requirePath(call: string, path: unknown): void {
  if (typeof path !== 'string') throw new ConfigError(`${call} needs a path, as a string.`);
}

function toRule(file: string, options: FileContentOptions): TextRule {
  requireKnownOptions('fileContent()', options, [...RULES, 'flags']);
  if (RULES.filter((rule) => options[rule] !== undefined).length !== 1) {
    throw new ConfigError('fileContent() needs exactly one of equals, contains and matches.');
  }
  const { equals, contains, matches, flags } = options;
  if (matches !== undefined) return matchesRule(file, matches, flags);
  if (flags !== undefined) throw new ConfigError('fileContent() takes flags only with matches.');
  if (contains !== undefined) return containsRule(file, contains);
  if (typeof equals !== 'string') throw new ConfigError('equals of fileContent() must be a string.');
  return {
    settings: ['equals', equals],
    check(text) {
      const difference = lineDifference(normalText(equals), text);
      return difference ? fail(`${file} ${difference}.`) : pass(`${file} has the expected text.`);
    },
  };
}

function containsRule(file: string, given: string | readonly string[]): TextRule {
  const wanted = toTexts('contains of fileContent()', given).map(normalText);
  if (wanted.length === 0) throw new ConfigError('contains of fileContent() needs at least one text.');
  return {
    settings: ['contains', wanted],
    check(text) {
      const missing = wanted.filter((part) => !text.includes(part));
      return missing.length === 0
        ? pass(`${file} contains ${quoteAll(wanted)}.`)
        : fail(`${file} must contain ${quoteAll(missing)}, and does not.`);
    },
  };
}

function matchesRule(file: string, given: string | RegExp, flags: string | undefined): TextRule {
  if (given === '') throw new ConfigError('matches of fileContent() needs a pattern that is not empty.');
  const pattern = compilePattern(given, flags);
  return {
    settings: ['matches', String(pattern)],
    check: (text) =>
      pattern.test(text)
        ? pass(`${file} matches ${pattern}.`)
        : fail(`${file} must match the regular expression ${pattern}, and does not.`),
  };
}
