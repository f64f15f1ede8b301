import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { fail, pass } from '../../judges/rules/rule.js';
import { compileSchema } from '../../judges/rules/schema.js';
import { matchesSchema, validJson } from '../../judges/rules/structure.js';
import type { JsonSchema } from '../../models/model.js';
import { readJson } from '../../text/json.js';
import { compileJsonSchema } from '../../text/json-schema.js';
import { firstFew } from '../../text/quoting.js';
import type { ServedPolicy } from '../policies.js';
import { Refusal } from '../refusal.js';
import type { CallSettings } from './settings.js';

const MOST_COMPILED = 200;
const LONGEST_SCHEMA = 2 ** 17;

/** The shape that an answer must have. */
export interface Format {
  /** Mandatory rules, beside the policy's. */
  readonly rules: readonly Judge[];
  /** The policy's own schema. */
  readonly schema?: JsonSchema;
}

// Compiling takes longer than all the rest of a request, and an application sends the same few schemas.
const compiled = new Map<unknown, Format>();

export function formatOf({ loop: { schema } }: ServedPolicy, settings: CallSettings): Format {
  const own =
    schema && once(schema, () => ({ rules: [matchesSchema(schema)], schema: compileSchema(schema).jsonSchema }));
  const asked = settings.schema ? callersRules(settings.schema) : settings.json && !own ? [validJson()] : [];
  return { rules: [...(own?.rules ?? []), ...asked], schema: own?.schema };
}

function once(key: unknown, compile: () => Format): Format {
  const format = compiled.get(key) ?? compile();
  compiled.delete(key);
  compiled.set(key, format);
  if (compiled.size > MOST_COMPILED) compiled.delete(compiled.keys().next().value);
  return format;
}

function callersRules(schema: JsonSchema): readonly Judge[] {
  const text = JSON.stringify(schema);
  if (text.length > LONGEST_SCHEMA) throw new Refusal(400, 'The JSON Schema is longer than 128 KiB: shorten it.');
  return once(text, () => {
    const problemsOf = compileJsonSchema(JSON.parse(text), { lenient: true });
    const rule = builtInJudge(
      'response-format',
      ({ output }) => {
        const reading = readJson(output, { uniqueKeys: true });
        const problems = 'problems' in reading ? reading.problems : problemsOf(reading.value);
        if (problems.length === 0) return pass('The output matches the schema of the request.');
        return fail(['The output must be JSON that matches the schema:', ...firstFew(problems)].join('\n- '));
      },
      { requires: ['output'], cost: 'free' },
    );
    return { rules: [rule] };
  }).rules;
}
