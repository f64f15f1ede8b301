import { z } from 'zod';
import { JUDGE_TYPES, LABELS } from './catalogue.js';
import { PLACES } from './fields.js';
import { SERVICE_FIELDS } from './service-settings.js';
import { POLICY_FIELDS } from './settings.js';
import { CRITERION_FIELDS } from './types/criteria.js';

/** The JSON Schema of a policy file, made from the same fields that validate it. */
export function policyJsonSchema(): object {
  const forms = {
    criterion: { description: 'One criterion in plain words.', fields: CRITERION_FIELDS },
    ...Object.fromEntries(
      Object.entries(JUDGE_TYPES).map(([name, { description, fields }]) => [
        name,
        { description, fields: { type: z.literal(name), ...fields } },
      ]),
    ),
  };
  // Each form is written once, and open; its place adds keys and closes it.
  const judge = {
    oneOf: Object.values(forms).map(({ description, fields }) => ({ description, ...schemaOf(z.object(fields)) })),
  };
  const places = Object.entries(PLACES).map(([place, fields]) => [
    place,
    { $ref: '#/$defs/judge', ...schemaOf(z.object({ ...LABELS, ...fields })), unevaluatedProperties: false },
  ]);
  return {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: 'Veridict policy',
    ...schemaOf(z.strictObject({ ...POLICY_FIELDS, service: z.strictObject(SERVICE_FIELDS).optional() })),
    $defs: { judge, ...Object.fromEntries(places) },
  };
}

function schemaOf(type: z.ZodType): object {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' });
  return schema;
}
