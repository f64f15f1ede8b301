import { z } from 'zod';
import { ConfigError } from '../core/errors.js';
import { askingModel, type GenerationRequest, type Generator } from '../loop/generator.js';
import { endpointGenerator, placeholdersIn } from './bot-endpoint.js';
import { moduleGenerator } from './bot-module.js';
import { located } from './entries.js';
import { text } from './fields.js';
import type { Resources } from './judge-type.js';
import { importFunction } from './referenced.js';
import type { Source } from './source.js';
import { readFields } from './validate.js';

const MODULE_FIELDS = { module: text.describe("A module whose default export is the loop's generator function.") };

const ENDPOINT_FIELDS = {
  url: text.describe('An endpoint that answers a POST.'),
  headers: z.record(z.string(), z.string()).optional().describe('A value may name an environment variable.'),
  body: z.unknown().optional().describe('The JSON to send, with placeholders such as "{{input}}".'),
  output: text
    .optional()
    .describe("The answer's path in the reply, such as choices.0.message.content. Default: output."),
  toolCalls: text.optional().describe("The path of the reply's tool calls. Default: toolCalls."),
  evidence: text.optional().describe('The path of what the bot retrieved. Default: evidence.'),
};

/** The forms of `generator` that name a team's own bot. */
export const BOT_FORMS = [z.strictObject(MODULE_FIELDS), z.strictObject(ENDPOINT_FIELDS)] as const;

export type EndpointSettings = z.output<z.ZodObject<typeof ENDPOINT_FIELDS>>;

/** A team's own bot as a policy's generator. */
export interface Bot {
  /** For reports. It holds no header and no query, where a key may stand. */
  readonly name: string;
  /** Whether it is told what was wrong with its last answer. */
  readonly revises: boolean;
  load(): Promise<Generator>;
}

/** Checks a `generator` that is a mapping. Nothing is imported, and no variable is read, until the bot is loaded. */
export async function readBot(given: object, source: Source, file: Resources['file']): Promise<Bot> {
  const place = { source, path: ['generator'], subject: 'the generator' };
  const loading = (id: string, load: () => Promise<Generator> | Generator) => async (): Promise<Generator> => {
    const generate = await located(source, place.path, load);
    return askingModel(id, (request) => generate(withQuestion(request)));
  };
  if ('module' in given && 'url' in given)
    throw source.error(place.path, 'The generator has a module and a url: keep one.');
  if ('module' in given) {
    const { module } = readFields(MODULE_FIELDS, given, place);
    return {
      name: module,
      revises: true,
      load: loading(`module:${module}`, async () => moduleGenerator(await importFunction(module, { file }))),
    };
  }
  readFields({ ...ENDPOINT_FIELDS, module: text.optional() }, given, place);
  const settings = given as EndpointSettings;
  const used = await located(source, [...place.path, 'body'], () => placeholdersIn(settings.body));
  await located(source, [...place.path, 'url'], () => {
    if (!/^(?:https?:\/\/|\$\{)/i.test(settings.url))
      throw new ConfigError('The url must start with http:// or https://.');
  });
  const name = settings.url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
  return {
    name,
    revises: settings.body === undefined || used.has('feedback'),
    load: loading(`url:${name}`, () => endpointGenerator(settings, process.env)),
  };
}

/** A bot looks for the question in `input`, even if the request is only a list of messages. */
function withQuestion(request: GenerationRequest): GenerationRequest {
  const last = request.messages?.at(-1);
  if (request.input !== undefined || last?.role !== 'user') return request;
  return { ...request, input: last.content, messages: request.messages?.slice(0, -1) };
}
