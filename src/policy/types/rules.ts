import { z } from 'zod';
import { factsMatch } from '../../judges/rules/facts/facts-match.js';
import { maxLength, minLength, nonEmpty } from '../../judges/rules/length.js';
import { runCompleted } from '../../judges/rules/run-completed.js';
import { noSensitiveData, SENSITIVE_KINDS } from '../../judges/rules/sensitive/no-sensitive-data.js';
import { matchesSchema, validJson } from '../../judges/rules/structure.js';
import { contains, matches, notContains, oneOf } from '../../judges/rules/text.js';
import { onlyTools, toolCalled, toolsSucceeded } from '../../judges/rules/tools.js';
import { FACT_KINDS } from '../../text/facts/fact.js';
import { jsonSchema, text, texts } from '../fields.js';
import { type JudgeType, judgeType } from '../judge-type.js';
import { readSchema } from '../referenced.js';

const ignoreCase = z.boolean().optional();
const allow = z.array(text).optional();
const factKinds = z.array(z.enum(FACT_KINDS));
const sensitiveKinds = z.array(z.enum(SENSITIVE_KINDS));
const exact = z.boolean().optional();
const length = z.int().min(0);

export const RULE_TYPES: Readonly<Record<string, JudgeType>> = {
  'non-empty': judgeType('The output is not blank.', {}, () => nonEmpty()),
  'max-length': judgeType('The output has at most `max` characters.', { max: length }, ({ max }) => maxLength(max)),
  'min-length': judgeType('The output has at least `min` characters.', { min: length }, ({ min }) => minLength(min)),
  contains: judgeType('The output contains every `text`.', { text: texts, ignoreCase, exact }, ({ text, ...options }) =>
    contains(text, options),
  ),
  'not-contains': judgeType(
    'The output contains no `text`.',
    { text: texts, ignoreCase, exact },
    ({ text, ...options }) => notContains(text, options),
  ),
  matches: judgeType(
    'A regular expression matches somewhere in the output.',
    { pattern: text, flags: z.string().optional(), exact },
    ({ pattern, ...options }) => matches(pattern, options),
  ),
  'one-of': judgeType(
    'The output is one of the `values`.',
    { values: z.array(text).min(1), ignoreCase },
    ({ values, ...options }) => oneOf(values, options),
  ),
  'valid-json': judgeType('The output is JSON.', {}, () => validJson()),
  'matches-schema': judgeType(
    'The output is JSON that fits a schema.',
    { schema: jsonSchema },
    async ({ schema }, tools) => matchesSchema(await readSchema(schema, tools)),
  ),
  'tools-succeeded': judgeType('No tool call failed.', {}, () => toolsSucceeded()),
  'tool-called': judgeType(
    'The `tool` was called successfully.',
    { tool: text, arguments: z.unknown().optional() },
    ({ tool, ...options }) => toolCalled(tool, options),
  ),
  'only-tools': judgeType('No tool but these was called.', { tools: z.array(text) }, ({ tools }) => onlyTools(tools)),
  'facts-match': judgeType(
    'Every amount, date, identifier, link and address in the output is in the sources.',
    {
      kinds: factKinds.min(1).optional(),
      fromQuestion: factKinds.optional(),
      allow,
      placement: z.boolean().optional(),
    },
    (options) => factsMatch(options),
  ),
  'no-sensitive-data': judgeType(
    'The output holds no card number, key or the like.',
    {
      kinds: sensitiveKinds.min(1).optional(),
      also: sensitiveKinds.optional(),
      allow,
      ownDetails: z.array(text).optional(),
    },
    (options) => noSensitiveData(options),
  ),
  'run-completed': judgeType('The run that made the output succeeded.', {}, () => runCompleted()),
};
