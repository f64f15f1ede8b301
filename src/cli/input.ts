import { ConfigError, messageOf } from '../core/errors.js';
import { workspaceRoot } from '../judges/workspace/paths.js';
import { readText, readTextFile } from '../policy/text-file.js';

/** The text of the file that a flag names. `-` is standard input. */
export function readFlagFile(path: string, flag: string): Promise<string> {
  return path === '-' ? readText(process.stdin, 'Standard input') : readTextFile(path, `The ${flag}`);
}

/** Throws `ConfigError` if standard input is named twice: the second flag would get an empty text. */
export function requireOneStandardInput(paths: readonly (string | undefined)[]): void {
  if (paths.filter((path) => path === '-').length > 1) {
    throw new ConfigError('Standard input can be read only once: give - to one flag, and files to the others.');
  }
}

/** The real path of the folder that a flag names. */
export function flagFolder(path: string): Promise<string> {
  return workspaceRoot(path).catch((thrown: unknown) => {
    throw new ConfigError(messageOf(thrown), { cause: thrown });
  });
}
