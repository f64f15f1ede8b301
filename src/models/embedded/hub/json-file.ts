import { readFile } from 'node:fs/promises';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { isRecord } from '../../../core/record.js';

/** One of a model's JSON files, such as `config.json`. */
export async function readJsonFile(path: string): Promise<Record<string, unknown>> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new ConfigError(`Cannot read ${path} (${messageOf(error)}): use a complete model.`);
  });
  return parseJsonFile(text, path);
}

export function parseJsonFile(text: string, name: string): Record<string, unknown> {
  const value = parseJson(text);
  if (isRecord(value)) return value;
  throw new ConfigError(`${name} is not a JSON object: download or save the model again.`);
}

/** The value, or `undefined` if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
