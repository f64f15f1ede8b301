import { hash } from 'node:crypto';
import { readFile, realpath, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { ConfigError, messageOf } from '../core/errors.js';
import { isRecord } from '../core/record.js';
import type { Resources } from './judge-type.js';
import { parseSource } from './source.js';
import { readTextFile } from './text-file.js';

/** A JSON Schema that stands in the policy, or in a file that the policy names. */
export async function readSchema(
  given: string | Record<string, unknown>,
  { file }: Pick<Resources, 'file'>,
): Promise<Record<string, unknown>> {
  if (typeof given !== 'string') return given;
  const { value } = parseSource(await readTextFile(await file(given), 'The schema file', 1), given);
  if (!isRecord(value)) throw new ConfigError(`${given} holds no JSON Schema: write one as an object.`);
  return value;
}

/** The hash of each module when this process first imported it. */
const firstImported = new Map<string, string>();

/** Node never reads an address twice, so a module that has changed since gets a new one. What it imports does not. */
async function addressOf(path: string): Promise<string> {
  const file = await realpath(path);
  const content = hash('sha256', await readFile(file));
  if (!firstImported.has(file)) firstImported.set(file, content);
  if (firstImported.get(file) === content) return pathToFileURL(file).href;
  delete createRequire(file).cache[file];
  return `${pathToFileURL(file).href}?${content}`;
}

/** One export of a user's module. */
export async function importExport(path: string, name: string, { file }: Pick<Resources, 'file'>): Promise<unknown> {
  const absolute = await file(path);
  if (!(await stat(absolute).catch(() => undefined))?.isFile()) {
    throw new ConfigError(`The module ${absolute} does not exist: give its path relative to the policy file.`);
  }
  let module: Record<string, unknown>;
  try {
    module = await import(await addressOf(absolute));
  } catch (thrown) {
    const remedy = /\.[cm]?ts$/.test(path) ? ' Compile it to JavaScript if this Node cannot run TypeScript.' : '';
    throw new ConfigError(`The module ${path} failed to load: ${messageOf(thrown)}${remedy}`, { cause: thrown });
  }
  if (module[name] === undefined) throw new ConfigError(`The module ${path} has no export "${name}": add it.`);
  return module[name];
}

/** The function that a user's module exports by default. */
export async function importFunction<Fn>(path: string, resources: Pick<Resources, 'file'>): Promise<Fn> {
  const exported = await importExport(path, 'default', resources);
  if (typeof exported !== 'function') throw new ConfigError(`The default export of ${path} must be a function.`);
  return exported as Fn;
}
