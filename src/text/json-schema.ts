import { createRequire } from 'node:module';
import type { Ajv, ErrorObject, Options, SchemaValidateFunction, ValidateFunction } from 'ajv';
import { ConfigError, messageOf } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { jsonPath } from './json.js';
import { compilePattern, type Pattern } from './pattern.js';
import { shorten } from './quoting.js';

const load = createRequire(import.meta.url);

const LATEST = 'json-schema.org/draft/2020-12/schema';
const DIALECTS = new Map([
  [LATEST, 'ajv/dist/2020.js'],
  ['json-schema.org/draft/2019-09/schema', 'ajv/dist/2019.js'],
  ['json-schema.org/draft-07/schema', 'ajv'],
  ['json-schema.org/draft-06/schema', 'ajv'],
]);

const OPTIONS: Options = {
  allErrors: true,
  // A misspelt keyword or format would check nothing. Ajv's other strict rules refuse schemas that are sound.
  strict: false,
  strictSchema: true,
  strictNumbers: true,
  allowMatchingProperties: true,
  // Else every object has the required property "constructor".
  ownProperties: true,
  // Else 19.99 is no multiple of 0.01.
  multipleOfPrecision: 6,
  logger: false,
  code: { regExp: Object.assign((source: string) => compilePattern(source), { code: 're2js' }) },
};

// A schema that was written for a provider may hold its keywords, and patterns that cannot run in linear time.
// It is compiled while a request waits, and the meta-schema and the optimiser would take most of that time.
const LENIENT: Options = {
  strictSchema: false,
  validateSchema: false,
  code: { optimize: false, regExp: Object.assign(patternOrAny, { code: 're2js' }) },
};

function patternOrAny(source: string): Pattern {
  try {
    return compilePattern(source);
  } catch {
    return compilePattern('');
  }
}

/**
 * Compiles a JSON Schema to a function that lists a value's problems. Throws `ConfigError` if it is unsound.
 * `lenient` leaves out what cannot be checked, where that would be refused.
 */
export function compileJsonSchema(
  schema: Record<string, unknown>,
  { lenient = false } = {},
): (value: unknown) => string[] {
  const { $schema = LATEST, ...rules } = schema;
  const ajv = validatorFor($schema, lenient);
  // Ajv would return a promise, which reads as "valid".
  if (rules.$async) throw new ConfigError('$async is not JSON Schema: remove it, or use a Standard Schema.');
  let validate: ValidateFunction;
  try {
    for (const keyword of new Set(extensionKeywords(rules))) ajv.addKeyword(keyword);
    validate = ajv.compile(rules);
  } catch (cause) {
    if (cause instanceof ConfigError) throw cause;
    const problem = shorten(messageOf(cause).replace(/^strict mode: | ignored(?= in schema)/, ''), 400);
    throw new ConfigError(`The JSON Schema is not valid (${problem}): correct it.`, { cause });
  }
  return (value) => (validate(value) ? [] : (validate.errors ?? []).map(describe));
}

function validatorFor($schema: unknown, lenient: boolean): Ajv {
  const dialect = messageOf($schema).replace(/^https?:\/\/|#$/g, '');
  const module = DIALECTS.get(dialect) ?? (lenient ? 'ajv' : undefined);
  if (!module) {
    throw new ConfigError(
      `The $schema "${messageOf($schema)}" is not supported: use 2020-12, 2019-09, draft-07 or 06.`,
    );
  }
  const ajv = new (load(module) as typeof Ajv)({ ...OPTIONS, ...(lenient && LENIENT) });
  (load('ajv-formats') as (ajv: Ajv) => void)(ajv);
  // Ajv resolves anchors, but its strict mode does not know the word.
  if (module !== 'ajv' && !ajv.RULES.keywords.$anchor) ajv.addKeyword('$anchor');
  return ajv
    .removeKeyword('uniqueItems')
    .addKeyword({ keyword: 'uniqueItems', type: 'array', schemaType: 'boolean', validate: hasUniqueItems });
}

/** Ajv's own check compares every pair of objects, which takes quadratic time. */
const hasUniqueItems: SchemaValidateFunction = (isRequired: boolean, items: readonly unknown[]) => {
  const places = new Map<string, number>();
  for (const [index, item] of isRequired ? items.entries() : []) {
    const key = canonicalJson(item);
    const first = places.get(key);
    if (first !== undefined) {
      const message = `must NOT have duplicate items (items ## ${first} and ${index} are identical)`;
      hasUniqueItems.errors = [{ keyword: 'uniqueItems', params: {}, message }];
      return false;
    }
    places.set(key, index);
  }
  return true;
};

/** Keywords that start with `x-` are notes by convention, and no misspelling. */
function extensionKeywords(schema: unknown): string[] {
  if (Array.isArray(schema)) return schema.flatMap(extensionKeywords);
  if (!isRecord(schema)) return [];
  return [...Object.keys(schema).filter((key) => /^x-[\w-]+$/.test(key)), ...extensionKeywords(Object.values(schema))];
}

function describe({ instancePath, keyword, params, message, propertyName }: ErrorObject): string {
  const keys = instancePath
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const extra: string | undefined = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) return `${jsonPath([...keys, extra])} is not allowed: remove it`;
  if (keyword === 'required') return `${jsonPath([...keys, params.missingProperty])} is required: add it`;
  const place = propertyName === undefined ? jsonPath(keys) : `The name of ${jsonPath([...keys, propertyName])}`;
  if (keyword === 'enum') return `${place} must be one of ${JSON.stringify(params.allowedValues).slice(1, -1)}`;
  if (keyword === 'const') return `${place} must be ${JSON.stringify(params.allowedValue)}`;
  return `${place} ${message}`;
}
