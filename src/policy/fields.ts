import { z } from 'zod';
import { ON_FAIL } from '../core/criterion.js';

const DURATION = 'must be a duration with its unit, such as 500ms, 30s or 2m';

export const text = z.string().min(1);
export const texts = z.union([text, z.array(text).min(1)]);
export const fraction = z.number().min(0).max(1);
export const onFail = z.enum(ON_FAIL).describe('What a failure means: another attempt, a refusal, or a person.');
export const incremental = z.boolean().optional().describe('Whether a stream asks it before it shows a sentence.');
export const model = text.describe('A model, such as openai:NAME, anthropic:NAME or local.');
export const jsonSchema = z
  .union([text, z.record(z.string(), z.unknown())])
  .describe('A JSON Schema, or the path of a file that holds one.');

// A bare number is refused, since it could mean seconds as well as milliseconds.
export const duration = z
  .custom<string>((value) => typeof value === 'string' && /^\d+(\.\d+)? ?(ms|s|m|min|h)$/i.test(value), DURATION)
  .meta({ type: 'string', pattern: '^\\d+(\\.\\d+)? ?(ms|s|m|min|h)$' });

/** The keys that an entry gains from the list in which it stands. */
export const PLACES = {
  mandatory: { onFail: onFail.optional() },
  plain: {},
  member: { weight: z.number().min(0).optional(), required: z.boolean().optional() },
  tier: { stopOn: z.enum(['fail', 'pass', 'verdict']).optional() },
} as const;

export type Place = keyof typeof PLACES;

/** A nested judge. It is checked when it is built, by its own type's fields. */
export function entry(place: Place): z.ZodUnknown {
  return z.unknown().meta({ $ref: `#/$defs/${place}` });
}

export function entries(place: Place): z.ZodArray<z.ZodUnknown> {
  return z.array(entry(place)).min(1);
}
