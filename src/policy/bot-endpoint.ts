import { toContext } from '../core/context.js';
import { ConfigError, messageOf, VeridictError } from '../core/errors.js';
import { isRecord, withoutAbsent } from '../core/record.js';
import type { Generation, GenerationRequest, Generator } from '../loop/generator.js';
import { readCall } from '../text/conversation/read.js';
import { valueAt } from '../text/path.js';
import { firstFew, quote } from '../text/quoting.js';
import type { EndpointSettings } from './bot.js';

const MAX_REPLY_MIB = 8;
const SENT = [
  'input',
  'messages',
  'evidence',
  'metadata',
  'instructions',
  'attempt',
  'previous',
  'feedback',
  'released',
] as const;
const PLACEHOLDER = /\{\{\s*([^{}]*?)\s*\}\}/g;

/** The fields of a request that a body sends. Throws `ConfigError` if it has another placeholder, or no question. */
export function placeholdersIn(body: unknown): Set<string> {
  const used = new Set<string>();
  if (body === undefined) return used;
  if (typeof body !== 'object') throw new ConfigError('The body must be a mapping, such as { question: "{{input}}" }.');
  filled(body, (path) => {
    const [field = ''] = path.split('.');
    if (SENT.some((name) => name === field)) return used.add(field);
    throw new ConfigError(`The body has the unknown placeholder {{${path}}}: use ${SENT.join(', ')} or metadata.KEY.`);
  });
  if (used.has('input') || used.has('messages')) return used;
  throw new ConfigError('The body does not send the question: add "{{input}}" or "{{messages}}", in quotes.');
}

/** Values go into the body's structure and never into its JSON text, so no question can add a field. */
function filled(template: unknown, lookUp: (path: string) => unknown): unknown {
  if (Array.isArray(template)) return template.map((item) => filled(item, lookUp));
  if (isRecord(template)) {
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, filled(item, lookUp)]));
  }
  if (typeof template !== 'string') return template;
  const [only] = template.matchAll(PLACEHOLDER);
  if (only?.[0] === template) return lookUp(only[1] as string);
  return template.replace(PLACEHOLDER, (_, path: string) => {
    const value = lookUp(path) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  });
}

/** A generator that posts each request to a team's own service. It never retries, since the bot may have acted. */
export function endpointGenerator(settings: EndpointSettings, env: NodeJS.ProcessEnv): Generator {
  const expanded = (text: string): string =>
    text.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (env[name]) return env[name];
      throw new ConfigError(`The generator needs the environment variable ${name}: set it.`);
    });
  const url = URL.parse(expanded(settings.url));
  if (!url || !/^https?:$/.test(url.protocol))
    throw new ConfigError("The generator's url is not an http or https address.");
  if (url.username || url.password)
    throw new ConfigError('The url holds a password: send it in an Authorization header.');
  const headers = new Headers({ 'content-type': 'application/json', accept: 'application/json, text/plain' });
  for (const [name, template] of Object.entries(settings.headers ?? {})) {
    const value = expanded(template);
    try {
      headers.set(name, value);
    } catch {
      // The fault's own message would show the value.
      throw new ConfigError(`The header ${quote(name)} cannot be sent: take out any line break or unusual character.`);
    }
  }
  const sendsInput = settings.body === undefined || placeholdersIn(settings.body).has('input');

  return async (request) => {
    const fields = fieldsOf(request, sendsInput);
    const body = JSON.stringify(
      settings.body === undefined ? fields : filled(settings.body, (path) => valueAt(fields, path)),
    );
    const { type, text } = await post(url, { headers, body, signal: request.signal });
    return generationIn(text, type, settings);
  };
}

function fieldsOf(request: GenerationRequest, sendsInput: boolean): object {
  const { input, messages = [] } = request;
  const asked = sendsInput || input === undefined ? [] : [{ role: 'user', content: input }];
  return { ...Object.fromEntries(SENT.map((name) => [name, request[name]])), messages: [...messages, ...asked] };
}

// A caller of the service reads these messages, so none holds the bot's address or the text of its reply.
async function post(url: URL, init: RequestInit): Promise<{ type: string; text: string }> {
  const { default: getStream, MaxBufferError } = await import('get-stream');
  try {
    // A redirect would carry the headers to an address that the policy does not name.
    const reply = await fetch(url, { ...init, method: 'POST', redirect: 'manual' });
    if (!reply.ok) {
      await reply.body?.cancel();
      const remedy = reply.status < 400 ? 'give the final address as the url' : "see the bot's own log";
      throw new VeridictError('bot_error', `The bot answered with HTTP ${reply.status}: ${remedy}.`);
    }
    const text = reply.body ? await getStream(reply.body, { maxBuffer: MAX_REPLY_MIB * 2 ** 20 }) : '';
    return { type: reply.headers.get('content-type') ?? '', text };
  } catch (thrown) {
    if (thrown instanceof VeridictError || init.signal?.aborted) throw thrown;
    if (thrown instanceof MaxBufferError) throw wrongShape(`is larger than ${MAX_REPLY_MIB} MiB: send only the answer`);
    const { code } = ((thrown as Error).cause ?? {}) as NodeJS.ErrnoException;
    const cause = code ?? messageOf((thrown as Error).cause ?? thrown);
    throw new VeridictError('bot_error', `The bot gave no whole reply (${cause}): check that it is running.`);
  }
}

function generationIn(text: string, type: string, settings: EndpointSettings): Generation {
  let reply: unknown = text;
  const isText = /^text\/plain|^$/i.test(type);
  try {
    // Servers often send JSON without saying so, and then an error's object would be judged as the answer.
    if (!isText || /^\s*\{/.test(text)) reply = JSON.parse(text);
  } catch {
    throw wrongShape(
      `is not JSON (${type.split(';')[0]?.slice(0, 40) || 'no content type'}): send one JSON value, or text/plain`,
    );
  }
  const path = settings.output ?? 'output';
  const output = typeof reply === 'string' && settings.output === undefined ? reply : valueAt(reply, path);
  if (typeof output !== 'string' || text === '') {
    const keys = isRecord(reply) ? firstFew(Object.keys(reply).map(quote), 8).join(', ') : '';
    throw wrongShape(
      `has no text at ${quote(path)}${keys && `, and its keys are ${keys}`}: set the generator's "output" to the answer's path`,
    );
  }
  const calls = valueAt(reply, settings.toolCalls ?? 'toolCalls') ?? valueAt(reply, 'tool_calls');
  const found = valueAt(reply, settings.evidence ?? 'evidence');
  const tokens = (...names: readonly string[]): number | undefined =>
    names.map((name) => valueAt(reply, `usage.${name}`)).find((count) => typeof count === 'number');
  try {
    const { toolCalls, evidence } = toContext({
      toolCalls: Array.isArray(calls) ? calls.map(readCall) : calls,
      evidence: typeof found === 'string' ? [found] : found,
    } as never);
    const usage = withoutAbsent({
      inputTokens: tokens('inputTokens', 'input_tokens', 'prompt_tokens'),
      outputTokens: tokens('outputTokens', 'output_tokens', 'completion_tokens'),
    });
    return { output, toolCalls, evidence, usage };
  } catch (thrown) {
    throw wrongShape(`cannot be read: ${messageOf(thrown).replace(/^context\.|\.$/g, '')}`);
  }
}

function wrongShape(problem: string): VeridictError {
  return new VeridictError('invalid_draft', `The bot's reply ${problem}.`);
}
