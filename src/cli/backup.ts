import { backUp } from '../store/backup.js';
import { EXIT, type ExitStatus } from './exit.js';
import { oneLine, printJson } from './terminal.js';

export async function backup(
  file: string,
  flags: { readonly db?: string; readonly json?: boolean },
): Promise<ExitStatus> {
  const made = await backUp(file, flags.db ?? (process.env.VERIDICT_DB || undefined));
  if (flags.json) printJson(made);
  else console.log(oneLine(`Copied ${made.runs} ${made.runs === 1 ? 'run' : 'runs'} to ${made.file}.`));
  return EXIT.passed;
}
