import { readText, readTextFile } from '../policy/text-file.js';

/** The text of the file that a flag names. `-` is standard input. */
export function readFlagFile(path: string, flag: string): Promise<string> {
  return path === '-' ? readText(process.stdin, 'Standard input') : readTextFile(path, `The ${flag}`);
}
