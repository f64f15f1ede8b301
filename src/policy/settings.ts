import { z } from 'zod';
import { BOT_FORMS } from './bot.js';
import { duration, entries, entry, jsonSchema, model, text } from './fields.js';

export const SERVER_FIELDS = {
  protocol: text.describe('The prefix whose protocol it speaks, such as openai, openai-responses or anthropic.'),
  baseUrl: text.describe('Its address, such as http://llm.internal/v1.'),
  keyEnv: text.optional().describe('The name of the environment variable that holds its key.'),
};

export const TOOL_FIELDS = {
  mandatory: entries('mandatory').optional().describe('Judges that a call must pass before it runs.'),
  readOnly: z.boolean().optional().describe('The tool changes nothing, so it may be called any number of times.'),
  repeatable: z
    .boolean()
    .optional()
    .describe('The tool writes, but may run again with the same arguments, and in a revision.'),
};

/** The keys at the top of a policy file. */
export const POLICY_FIELDS = {
  $schema: z.string().optional(),
  generator: z
    .union([model, ...BOT_FORMS])
    .optional()
    .describe('The model that writes drafts, or your own bot as a module or a URL. Default: local.'),
  judge: model.optional().describe('The model for judges that name none. Default: the generator.'),
  providers: z
    .record(z.string(), z.strictObject(SERVER_FIELDS))
    .optional()
    .describe('Servers of your own, whose names then work as prefixes of models.'),
  reasoningEffort: z
    .union([text, z.record(z.string(), text)])
    .optional()
    .describe("How hard a model of OpenAI's protocols thinks, such as low: for the generator's model, or by model."),
  instructions: text.optional().describe("The generator's system prompt."),
  preset: z
    .enum(['support'])
    .optional()
    .describe('Built-in instructions and judges. Default: support, if `mandatory` is absent.'),
  promptVersion: z.int().min(1).optional().describe('The version of the preset. Default: the latest.'),
  request: entries('mandatory').optional().describe('Judges of the request, asked once before any draft or tool.'),
  actions: z
    .record(z.string(), z.strictObject(TOOL_FIELDS))
    .optional()
    .describe('By tool, the rules for its calls. With this key, a tool that is not listed is denied.'),
  mandatory: entries('mandatory').optional().describe('Judges that a draft must pass.'),
  preferred: z.array(entry('plain')).optional().describe('Judges whose miss earns another attempt, but never blocks.'),
  schema: jsonSchema
    .optional()
    .describe('The draft must be JSON of this shape, and the outcome has its parsed `value`.'),
  evaluator: text.optional().describe('A module whose default export evaluates a draft.'),
  retrieve: text.optional().describe('A module whose default export fetches evidence.'),
  certificate: text
    .optional()
    .describe('A file that `veridict calibrate` wrote. The mandatory judges run at its threshold.'),
  maxAttempts: z.int().min(1).max(100).optional().describe('Default: 3.'),
  shortCircuit: z.boolean().optional().describe('false asks the model judges even after a rule has failed.'),
  onJudgeError: z
    .enum(['fail', 'review'])
    .optional()
    .describe("Whether a judge's error fails the run or calls a person."),
  timeout: duration.optional().describe('For one run.'),
  tokenBudget: z.int().min(1).optional().describe('Tokens after which a run starts no further model call.'),
  temperature: z.number().min(0).optional().describe("The generator's temperature."),
  maxOutputTokens: z.int().min(1).optional().describe('The longest draft, in tokens.'),
  stream: z
    .enum(['sentences'])
    .optional()
    .describe(
      'Shows each sentence once the incremental judges have passed it. Default: nothing until all is accepted.',
    ),
  fallback: text.optional().describe('What to show when no draft is accepted.'),
  recordings: z
    .strictObject({ folder: text, mode: z.enum(['auto', 'record', 'replay']).optional(), variant: text.optional() })
    .optional()
    .describe('Records model calls in a folder, and replays them.'),
  onCall: text.optional().describe('A module whose default export is told of each model call.'),
  prices: z
    .record(z.string(), z.strictObject({ inputPerMillion: z.number().min(0), outputPerMillion: z.number().min(0) }))
    .optional()
    .describe("By model, what a million tokens cost. onCall is then told each call's cost."),
  service: z.unknown().optional(),
};

export type PolicySettings = z.output<z.ZodObject<typeof POLICY_FIELDS>>;

/** A policy that names the preset gets it, and so does one that would otherwise verify nothing. */
export function usesPreset({ preset, mandatory, schema, evaluator }: PolicySettings): boolean {
  return preset !== undefined || (mandatory ?? schema ?? evaluator) === undefined;
}
