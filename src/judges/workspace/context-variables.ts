import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../core/context.js';
import { messageOf, VeridictError } from '../../core/errors.js';
import type { Environment } from './environment.js';
import { onInterrupt } from './interrupts.js';

// Linux refuses to start a program with a variable past 128 KiB, and Windows allows 32,767 characters.
const MAX_VARIABLE_BYTES = process.platform === 'win32' ? 32_000 : 100_000;

/**
 * Calls `work` with the variables that hand the context to a command, and then removes the files that they name.
 * Throws if `line` reads a text that cannot be supplied: an empty variable could make it pass.
 */
export async function withContextVariables<T>(
  context: Context,
  line: string,
  work: (variables: Environment) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'veridict-context-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const release = onInterrupt(remove);
  const mentions = (name: string): boolean => new RegExp(`\\b${name}\\b`).test(line);
  async function save(name: string, text: string): Promise<string> {
    await writeFile(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  }

  try {
    const variables: Record<string, string | undefined> = {};
    for (const field of ['input', 'output'] as const) {
      const name = `VERIDICT_${field.toUpperCase()}`;
      const text = context[field];
      if (text === undefined && mentions(`${name}(_FILE)?`)) {
        throw new VeridictError(
          'missing_context',
          `The command reads ${name}, so it needs context.${field}: supply it.`,
        );
      }
      const fits = text !== undefined && !text.includes('\0') && Buffer.byteLength(text) <= MAX_VARIABLE_BYTES;
      if (!fits && mentions(name)) {
        const problem = `context.${field} holds NUL or is past ${MAX_VARIABLE_BYTES} bytes, so ${name} cannot carry it`;
        throw new VeridictError('too_large', `${problem}: read the file that ${name}_FILE names.`);
      }
      variables[name] = fits ? text : undefined;
      variables[`${name}_FILE`] = text === undefined ? undefined : await save(`${field}.txt`, text);
    }
    const json = toJson(context, mentions('VERIDICT_CONTEXT_FILE'));
    variables.VERIDICT_CONTEXT_FILE = json === undefined ? undefined : await save('context.json', json);
    return await work(variables);
  } finally {
    release();
    remove();
  }
}

// Metadata may hold anything, and a cycle in it is no reason to refuse a command that never looks.
function toJson(context: Context, needed: boolean): string | undefined {
  try {
    return JSON.stringify(context, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
  } catch (thrown) {
    if (!needed) return undefined;
    const cause = messageOf(thrown).split('\n')[0];
    throw new VeridictError('invalid_context', `The context cannot be written as JSON (${cause}): give plain data.`);
  }
}
