import { ConfigError } from '../../core/errors.js';
import type { FaultSubject } from '../provider-error.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where a vendor's server is, and the variables that say otherwise. The first variable that is set counts. */
export interface Address {
  readonly defaultURL: string | ((env: Environment) => string);
  readonly urlVariables: readonly string[];
  readonly keyVariables: readonly string[];
  /** `hosted`: the vendor's own server needs a key, and one at another address may not. */
  readonly needsKey: 'always' | 'hosted' | 'never';
  /** What to check when access is refused and there is no key. */
  readonly credentials?: string;
  /** Completes an address in the vendor's own shorthand. */
  readonly expand?: (address: string) => string;
}

export interface EndpointOptions {
  /** Where keys, base URLs and proxies are read. Default: `process.env`. */
  readonly env?: Environment;
  readonly apiKey?: string;
  readonly baseURL?: string;
  /** Servers of your own, whose names then work as prefixes. */
  readonly providers?: Readonly<Record<string, NamedServer>>;
}

export interface NamedServer {
  /** The prefix whose protocol the server speaks, such as `openai` or `anthropic`. */
  readonly protocol: string;
  readonly baseUrl: string;
  /** The variable that holds its key. Without one, no key is sent. */
  readonly keyEnv?: string;
}

/** One model on one server. */
export interface Endpoint extends FaultSubject {
  /** The model's name at the server. */
  readonly model: string;
  readonly baseURL: URL;
}

/** Finds the address and key of `vendor:model`. No message repeats either, since an address may hold a secret too. */
export function resolveEndpoint(vendor: string, model: string, address: Address, options: EndpointOptions): Endpoint {
  const { env = process.env } = options;
  const url = setting('baseURL', options.baseURL, address.urlVariables, env);
  const key = setting('apiKey', options.apiKey, address.keyVariables, env);
  const { defaultURL, needsKey } = address;
  const usual = (): URL => new URL(typeof defaultURL === 'string' ? defaultURL : defaultURL(env));
  const baseURL = url ? parseBaseURL(url.source, address.expand?.(url.value) ?? url.value) : usual();
  const keyVariable = key?.source ?? address.credentials ?? address.keyVariables[0];
  if (!key && (needsKey === 'always' || (needsKey === 'hosted' && baseURL.origin === usual().origin))) {
    throw new ConfigError(`No key for ${vendor}: set ${keyVariable}, or use the model local, which needs none.`);
  }
  if (key && !/^[\x20-\x7e]+$/.test(key.value)) {
    throw new ConfigError(`${key.source} holds a line break or another character that no key has: copy it again.`);
  }
  return { id: `${vendor}:${model}`, model, baseURL, apiKey: key?.value, keyVariable };
}

/** The header that carries the key, if there is one. */
export function bearer({ apiKey }: Endpoint): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

/** The value of the first of these variables that is set. */
export function firstSet(env: Environment, variables: readonly string[]): string | undefined {
  return setting('', undefined, variables, env)?.value;
}

function setting(
  option: string,
  given: unknown,
  variables: readonly string[],
  env: Environment,
): { source: string; value: string } | undefined {
  if (given != null && typeof given !== 'string') throw new ConfigError(`The option ${option} must be a string.`);
  return [{ source: option, value: given }, ...variables.map((source) => ({ source, value: env[source] }))]
    .map(({ source, value }) => ({ source, value: value?.trim() ?? '' }))
    .find(({ value }) => value !== '');
}

export function parseBaseURL(source: string, value: string): URL {
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) {
    throw new ConfigError(`${source} must be an http or https URL, such as http://localhost:8000/v1.`);
  }
  const url = new URL(value);
  if (url.username || url.password) {
    throw new ConfigError(`${source} holds a user name or password: remove it, and give the secret as the API key.`);
  }
  return url;
}
