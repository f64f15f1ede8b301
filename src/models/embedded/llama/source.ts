import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { isRecord } from '../../../core/record.js';

/** The error for a model that an import would not reproduce faithfully. */
export function cannotImport(cause: string): ConfigError {
  return new ConfigError(`This model cannot be imported: ${cause}. Use a GGUF of it instead, as local:FILE.gguf.`);
}

/** A file of the model's folder, or `undefined` if there is none. */
export async function readSourceText(sourceDir: string, file: string): Promise<string | undefined> {
  try {
    return await readFile(join(sourceDir, file), 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw cannotImport(`its ${file} cannot be read (${messageOf(error)})`);
  }
}

/** A JSON file of the model's folder. A missing one is refused, unless there is a `fallback`. */
export async function readSourceJson(
  sourceDir: string,
  file: string,
  fallback?: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const text = await readSourceText(sourceDir, file);
  if (text === undefined && fallback) return fallback;
  if (text === undefined) throw cannotImport(`it has no ${file}`);
  try {
    const value: unknown = JSON.parse(text);
    if (isRecord(value)) return value;
  } catch {
    // Refused below, like any other content that is no object.
  }
  throw cannotImport(`its ${file} is not a JSON object`);
}
