import { z } from 'zod';
import type { Source } from './source.js';
import { readFields } from './validate.js';

/** The keys under `service`, which only `serve` and `worker` read. */
export const SERVICE_FIELDS = {
  mask: z.boolean().optional().describe('false stores card numbers and keys as they came. Default: true.'),
};

export type ServiceSettings = z.output<z.ZodObject<typeof SERVICE_FIELDS>>;

export function readServiceSettings(value: unknown, source: Source): ServiceSettings {
  return readFields(SERVICE_FIELDS, value ?? {}, { source, path: ['service'], subject: 'service' });
}
