import { isAbsolute } from 'node:path';
import { messageOf, VeridictError } from '../../core/errors.js';
import { quote } from '../../text/quoting.js';
import { fileText } from './decode.js';
import { type Located, locate, readBounded, workspaceRoot } from './paths.js';

const MAX_REPORT_BYTES = 128 * 2 ** 20;
const MAX_REPORTS = 20_000;

export interface ReportFile {
  /** The path from the workspace. */
  readonly name: string;
  /** The real path. */
  readonly path: string;
  readonly writtenAt: number;
}

/** The file at this path in the workspace, if there is one. */
export async function findReport(workspace: string, name: string): Promise<ReportFile | undefined> {
  return toReport(name, await locate(workspace, name));
}

/** The files that a path or a glob names in the workspace. A folder stands for the XML files in it. */
export async function findReports(workspace: string, pattern: string, signal: AbortSignal): Promise<ReportFile[]> {
  const literal = await locate(workspace, pattern);
  const file = toReport(pattern, literal);
  if (file) return [file];
  // Braces can spell a way out that the check of the literal path does not see.
  if (/\.\.[/,}]|[{,]\//.test(pattern) || isAbsolute(pattern)) {
    throw new VeridictError(
      'outside_workspace',
      `The glob ${quote(pattern)} may leave the workspace: remove its "..".`,
    );
  }
  const { glob, escapePath } = await import('tinyglobby');
  const cwd = await workspaceRoot(workspace);
  const names = await glob(literal.kind === 'folder' ? `${escapePath(pattern)}/*.xml` : pattern, {
    cwd,
    signal,
    dot: true,
    expandDirectories: false,
    ignore: ['.git', 'node_modules'].filter((name) => !pattern.includes(name)).map((name) => `**/${name}/**`),
  });
  signal.throwIfAborted();
  if (names.length > MAX_REPORTS) {
    throw new VeridictError('too_large', `${quote(pattern)} matches more than ${MAX_REPORTS} files: narrow it.`);
  }
  const reports: ReportFile[] = [];
  for (const name of names.sort()) {
    const report = await findReport(cwd, name);
    if (report) reports.push(report);
  }
  return reports;
}

/** Gives a report's text to `parse`. What that throws comes back with the file's name and the code `invalid_report`. */
export async function readReport<T>(file: ReportFile, parse: (text: string) => T | Promise<T>): Promise<T> {
  const text = fileText(await readBounded(file.path, MAX_REPORT_BYTES));
  try {
    if (text === undefined) throw new Error('it is not text');
    if (text.trim() === '') throw new Error('it is empty');
    return await parse(text);
  } catch (cause) {
    const message = `${quote(file.name)} cannot be read: ${messageOf(cause)}. Check the path, or write the report again.`;
    throw new VeridictError('invalid_report', message, { cause });
  }
}

function toReport(name: string, found: Located): ReportFile | undefined {
  return found.kind === 'file' ? { name, path: found.path, writtenAt: found.stats.mtimeMs } : undefined;
}
