import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { isRecord } from '../../core/record.js';
import { copyJson } from '../../text/json.js';
import { fail, pass } from '../rules/rule.js';
import { type CompiledSchema, compileSchema, type OutputSchema } from '../rules/schema.js';
import { argumentsOf } from './calls.js';

const TYPE_BY_KEYWORD = Object.entries({
  number: ['maximum', 'minimum', 'exclusiveMaximum', 'exclusiveMinimum', 'multipleOf'],
  string: ['pattern', 'maxLength', 'minLength'],
  array: ['items', 'maxItems', 'minItems'],
  object: ['properties', 'required'],
});

/**
 * Passes when the proposed call's arguments fit a JSON Schema or a Standard Schema. A keyword implies its type, so
 * `maximum: 100` also fails the text `"5000"`.
 *
 * @example argumentsMatch({ properties: { amount: { maximum: 100 } }, required: ['amount'] })
 */
export function argumentsMatch(schema: OutputSchema): Judge {
  const { read, fingerprint } = compileStrictly(schema);
  return builtInJudge(
    'arguments-match',
    async ({ action }) => {
      const reading = await read(JSON.stringify(argumentsOf(action)));
      if ('value' in reading) return pass('The arguments fit the schema.');
      return fail(`The arguments are not within what is allowed: ${reading.problems.join('; ')}.`);
    },
    { requires: ['action'], cost: 'free', fingerprint: fingerprint && fingerprintOf('arguments-match', fingerprint) },
  );
}

/** JSON Schema lets a value of another type past a limit. Here each schema that names no type gets its keywords'. */
export function compileStrictly(schema: OutputSchema): CompiledSchema<unknown> {
  const isPlain = isRecord(schema) && schema['~standard'] === undefined;
  return compileSchema(isPlain ? (typed(copyJson('The JSON Schema', schema)) as OutputSchema) : schema);
}

// Beneath `not` and `if`, a narrower schema would let more through, so those stay as written.
function typed(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(typed);
  if (!isRecord(schema)) return schema;
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (/^(?:items|prefixItems|additionalProperties|allOf|anyOf|then|else)$/.test(keyword))
      return [keyword, typed(value)];
    if (!/^(?:properties|patternProperties|\$defs|definitions)$/.test(keyword) || !isRecord(value))
      return [keyword, value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, typed(inner)]))];
  });
  const type = TYPE_BY_KEYWORD.filter(([, keywords]) => keywords.some((key) => key in schema)).map(([name]) => name);
  return { ...(type.length > 0 && { type: type.length === 1 ? type[0] : type }), ...Object.fromEntries(entries) };
}
