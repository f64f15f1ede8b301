import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfigError, VeridictError } from '../core/errors.js';
import { type CommandLine, requireCommandLine } from '../judges/workspace/process.js';

const PROMPT = '{prompt}';
const PROMPT_FILE = '{promptFile}';
const SHELL = /(?:^|[\\/])(?:(?:ba|da|z|k|a|c|tc|fi)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;
const TAKES_SCRIPT = /^(?:-[a-z]*c|-command|\/[ck])$/i;
// Linux refuses an argument of 128 KiB.
const LONGEST_ARGUMENT = 120_000;

/** Throws `ConfigError` unless the command could start, and the prompt could never become part of a shell line. */
export function requireAgentCommand(command: unknown): asserts command is CommandLine {
  requireCommandLine('commandBridge()', command);
  const words = typeof command === 'string' ? [command] : command;
  const shell = words.findIndex((word) => SHELL.test(word));
  const flag = shell < 0 ? -1 : words.findIndex((word, index) => index > shell && TAKES_SCRIPT.test(word));
  const script = flag < 0 ? -1 : words.findIndex((word, index) => index > flag && !word.startsWith('-'));
  for (const [index, word] of words.entries()) {
    const mark = [PROMPT, PROMPT_FILE].find((candidate) => word.includes(candidate));
    if (mark && (word !== mark || index === 0 || index === script)) {
      throw new ConfigError(
        `${mark} must be a whole argument of the agent, never part of a shell line: write ['agent', '${mark}'].`,
      );
    }
  }
}

/** Hands the prompt over as the command asks: as an argument, in a file that lasts for `work`, or on standard input. */
export async function withPrompt<T>(
  command: CommandLine,
  prompt: string,
  work: (line: CommandLine, stdin?: string) => Promise<T>,
): Promise<T> {
  if (typeof command === 'string' || !(command.includes(PROMPT) || command.includes(PROMPT_FILE))) {
    return work(command, prompt);
  }
  const filled = (file: string): string[] =>
    command.map((word) => (word === PROMPT ? asArgument(prompt) : word === PROMPT_FILE ? file : word));
  if (!command.includes(PROMPT_FILE)) return work(filled(''));
  // Outside the workspace, where it would count as the agent's change.
  const folder = await mkdtemp(join(tmpdir(), 'veridict-prompt-'));
  try {
    const file = join(folder, 'prompt.txt');
    await writeFile(file, prompt, { mode: 0o600 });
    return await work(filled(file));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function asArgument(prompt: string): string {
  if (prompt.includes('\0') || Buffer.byteLength(prompt) > LONGEST_ARGUMENT) {
    const message = `An argument holds at most ${LONGEST_ARGUMENT} bytes and no NUL: use ${PROMPT_FILE} or standard input.`;
    throw new VeridictError('invalid_prompt', message);
  }
  // Without the space, a request such as "--help" would be read as an option.
  return prompt.startsWith('-') ? ` ${prompt}` : prompt;
}
