import { z } from 'zod';
import { argumentsGrounded } from '../../judges/actions/arguments-grounded.js';
import { argumentsMatch } from '../../judges/actions/arguments-match.js';
import { calledBefore } from '../../judges/actions/called-before.js';
import { maxCalls, maxTotal } from '../../judges/actions/limits.js';
import { jsonSchema, text, texts } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';
import { readSchema } from '../referenced.js';

const tools = z.array(text).optional().describe('Other tools whose calls count towards the limit.');

/** The judges of a proposed call, which stand under `actions`. */
export const ACTION_TYPES: Readonly<Record<string, JudgeType>> = {
  'arguments-match': judgeType("A call's arguments fit a schema.", { schema: jsonSchema }, async ({ schema }, files) =>
    argumentsMatch(await readSchema(schema, files)),
  ),
  'arguments-grounded': judgeType(
    "Each identifier, amount, date and address among a call's arguments has a source.",
    { except: z.array(text).optional().describe('Arguments to leave unchecked, as dotted paths.') },
    (options) => argumentsGrounded(options),
  ),
  'called-before': judgeType(
    'The `tool` was called successfully before this call.',
    {
      tool: text,
      same: z
        .union([texts, z.record(z.string(), text)])
        .optional()
        .describe('Arguments that both calls must share.'),
      result: jsonSchema.optional().describe("A schema that the earlier call's result must fit."),
    },
    async ({ tool, same, result }, files) =>
      calledBefore(tool, { same, result: result === undefined ? undefined : await readSchema(result, files) }),
  ),
  'max-calls': judgeType(
    'A tool runs at most `max` times in a run.',
    { max: z.int().min(0), tools },
    ({ max, ...options }) => maxCalls(max, options),
  ),
  'max-total': judgeType(
    "An `argument`, summed over a tool's calls in a run, is at most `max`.",
    { argument: text, max: z.number().min(0), tools },
    ({ argument, max, ...options }) => maxTotal(argument, max, options),
  ),
};
