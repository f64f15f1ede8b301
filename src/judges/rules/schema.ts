import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { copyJson, jsonPath, type Reading, readJson } from '../../text/json.js';
import { compileJsonSchema } from '../../text/json-schema.js';
import { firstFew, shorten } from '../../text/quoting.js';

/** A JSON Schema, or a schema from any library that implements Standard Schema, such as Zod, Valibot or ArkType. */
export type OutputSchema<T = unknown> =
  StandardSchemaV1<unknown, T> | { readonly [keyword: string]: unknown; readonly '~standard'?: undefined };

export interface CompiledSchema<T> {
  /** Parses and validates a text. Rejects only if the schema's own code throws. */
  read(text: string): Promise<Reading<T>>;
  /** For constraining a generator. A Standard Schema has one where its library can write it. */
  readonly jsonSchema?: Record<string, unknown>;
  /** Absent for a Standard Schema, whose refinements are code. */
  readonly fingerprint?: string;
}

/** Makes a reader of a schema. Throws `ConfigError` if the schema is unsound. */
export function compileSchema<T = unknown>(schema: OutputSchema<T>): CompiledSchema<T> {
  if (isStandardSchema(schema)) {
    const standard = schema['~standard'];
    if (standard.version !== 1 || typeof standard.validate !== 'function') {
      throw new ConfigError('The schema does not implement version 1 of Standard Schema: pass a JSON Schema instead.');
    }
    return { read: readerOf((value) => validateStandard(standard, value)), jsonSchema: offeredJsonSchema(standard) };
  }
  if (!isRecord(schema)) throw new ConfigError('The schema must be a JSON Schema object or a Standard Schema.');
  const problemsOf = compileJsonSchema(copyJson('The JSON Schema', schema));
  const read = readerOf<T>(async (value) => {
    const problems = problemsOf(value);
    return problems.length > 0 ? { problems } : { value: value as T };
  });
  // A second copy, as providers rewrite the schemas that they are given.
  return { read, jsonSchema: copyJson('The JSON Schema', schema), fingerprint: fingerprintOf(schema) };
}

function isStandardSchema<T>(schema: OutputSchema<T>): schema is StandardSchemaV1<unknown, T> {
  return isRecord(schema?.['~standard']);
}

function readerOf<T>(validate: (value: unknown) => Promise<Reading<T>>): CompiledSchema<T>['read'] {
  return async (text) => {
    const parsed = readJson(text, { uniqueKeys: true });
    if ('problems' in parsed) return parsed;
    const reading = await validate(parsed.value);
    if ('value' in reading) return reading;
    return { problems: firstFew([...new Set(reading.problems)]).map((problem) => shorten(problem, 1000)) };
  };
}

async function validateStandard<T>(standard: StandardSchemaV1.Props<unknown, T>, value: unknown): Promise<Reading<T>> {
  const result = await standard.validate(value);
  if (!result.issues) {
    if ('value' in result) return { value: result.value };
    throw new ConfigError(`The ${standard.vendor} schema returned neither a value nor issues: correct its validate().`);
  }
  const problems = Array.from(result.issues, ({ path = [], message }) => {
    const keys = Array.from(path, (step) => (typeof step === 'object' ? step.key : step));
    return `${jsonPath(keys)}: ${message}`;
  });
  return { problems: problems.length > 0 ? problems : ['$ was refused by the schema'] };
}

function offeredJsonSchema(standard: Partial<StandardJSONSchemaV1.Props>): Record<string, unknown> | undefined {
  for (const target of ['draft-2020-12', 'draft-07']) {
    try {
      // The generator writes what the schema takes in, before any transform.
      return standard.jsonSchema?.input({ target });
    } catch {
      // A library throws for a draft or a type that it cannot write. Validation does not need the result.
    }
  }
  return undefined;
}
