import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';
import { readJson } from '../../text/json.js';
import { fail, pass } from './rule.js';
import { compileSchema, type OutputSchema } from './schema.js';

/** Passes an output that is one JSON value and nothing else, nested at most 100 deep. */
export function validJson(): Judge {
  return builtInJudge(
    'valid-json',
    ({ output }) => {
      const reading = readJson(output);
      return 'problems' in reading ? fail(reading.problems.join(' ')) : pass('The output is valid JSON.');
    },
    { requires: ['output'], cost: 'free', fingerprint: fingerprintOf('valid-json') },
  );
}

/**
 * Passes an output that is JSON and fits a JSON Schema or a Standard Schema.
 *
 * @example matchesSchema({ type: 'object', required: ['total'], properties: { total: { type: 'number' } } })
 */
export function matchesSchema(schema: OutputSchema): Judge {
  const { read, fingerprint } = compileSchema(schema);
  return builtInJudge(
    'matches-schema',
    async ({ output }) => {
      const reading = await read(output);
      if ('value' in reading) return pass('The output matches the schema.');
      return fail(['The output must be JSON that matches the schema:', ...reading.problems].join('\n- '));
    },
    { requires: ['output'], cost: 'free', fingerprint: fingerprint && fingerprintOf('matches-schema', fingerprint) },
  );
}
