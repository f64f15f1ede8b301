import { ConfigError } from '../../core/errors.js';
import { requireKnownOptions } from '../../core/options.js';
import { type CallLimits, withCallLimits } from '../call-limits.js';
import { isChatModel, type Model } from '../model.js';
import { type EndpointOptions, type NamedServer, parseBaseURL, resolveEndpoint } from './endpoint.js';
import { openTransport } from './transport.js';
import { VENDORS, type Vendor } from './vendors.js';

/** The model `PREFIX:NAME` on a server. */
export async function loadHostedModel(name: string, options: EndpointOptions & CallLimits): Promise<Model> {
  // Only the first colon divides: names such as qwen3:8b hold their own.
  const [prefix = '', ...rest] = name.split(':');
  const model = rest.join(':').trim();
  const { providers = {}, env = process.env } = options;
  for (const [named, server] of Object.entries(providers)) requireServer(named, server);
  const server = Object.hasOwn(providers, prefix) ? providers[prefix] : undefined;
  const vendor = server ? vendorAt(server) : Object.hasOwn(VENDORS, prefix) && VENDORS[prefix];
  if (!vendor) {
    const hosted = Object.keys({ ...providers, ...VENDORS }).map((known) => `${known}:NAME`);
    throw new ConfigError(
      `Unknown model ${JSON.stringify(name)}: use ${hosted.join(', ')}, local, local:checker or local:MODEL.`,
    );
  }
  if (model === '' || /\p{Cc}/u.test(model)) {
    throw new ConfigError(`${JSON.stringify(name)} names no model: write ${prefix}:NAME.`);
  }
  const address = server ? { env, baseURL: server.baseUrl } : options;
  const endpoint = { ...resolveEndpoint(prefix, model, vendor, address), ...vendor.remedies?.(model) };
  const transport = openTransport(endpoint, env);
  const adapter = await vendor.connect(endpoint, transport, env);
  const limited = withCallLimits({ ...adapter, close: transport.close }, { ...vendor.limits, ...options });
  const hosted = vendor.around?.(limited) ?? limited;
  // On the function, so that a user's copy with a `chat` of its own still gets a signal.
  if (isChatModel(hosted)) Object.assign(hosted.chat, { hasOwnDeadline: true });
  return hosted;
}

/** A vendor's own key never goes to a named server. */
function vendorAt({ protocol, keyEnv }: NamedServer): Vendor {
  const key = keyEnv ? ({ keyVariables: [keyEnv], needsKey: 'always' } as const) : undefined;
  return { ...(VENDORS[protocol] as Vendor), urlVariables: [], keyVariables: [], needsKey: 'never', ...key };
}

/** Throws `ConfigError` unless a server can go by this name and be reached as described. */
export function requireServer(name: string, server: NamedServer): void {
  requireKnownOptions(`The provider "${name}"`, server, ['protocol', 'baseUrl', 'keyEnv']);
  const { protocol, baseUrl, keyEnv } = server;
  if (!/^[A-Za-z][\w-]*$/.test(name) || name === 'local' || Object.hasOwn(VENDORS, name)) {
    throw new ConfigError(`"${name}" cannot name a provider: use a word such as inhouse that is no built-in prefix.`);
  }
  if (!Object.hasOwn(VENDORS, protocol)) {
    throw new ConfigError(`The protocol of "${name}" must be one of ${Object.keys(VENDORS).join(', ')}.`);
  }
  parseBaseURL(`The baseUrl of "${name}"`, String(baseUrl));
  if (keyEnv !== undefined && !/^[A-Z_][A-Z\d_]*$/i.test(keyEnv)) {
    throw new ConfigError(`The keyEnv of "${name}" must name a variable, such as INHOUSE_KEY, and not hold the key.`);
  }
}
