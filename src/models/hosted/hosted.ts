import { ConfigError } from '../../core/errors.js';
import { type CallLimits, withCallLimits } from '../call-limits.js';
import type { Model } from '../model.js';
import { type EndpointOptions, resolveEndpoint } from './endpoint.js';
import { openTransport } from './transport.js';
import { VENDORS } from './vendors.js';

/** The model `PREFIX:NAME` on a server. */
export async function loadHostedModel(name: string, options: EndpointOptions & CallLimits): Promise<Model> {
  // Only the first colon divides: names such as qwen3:8b hold their own.
  const [prefix = '', ...rest] = name.split(':');
  const model = rest.join(':').trim();
  const vendor = Object.hasOwn(VENDORS, prefix) ? VENDORS[prefix] : undefined;
  if (!vendor) {
    const hosted = Object.keys(VENDORS).map((known) => `${known}:NAME`);
    throw new ConfigError(
      `Unknown model ${JSON.stringify(name)}: use ${hosted.join(', ')}, local, local:checker or local:MODEL.`,
    );
  }
  if (model === '' || /\p{Cc}/u.test(model)) {
    throw new ConfigError(`${JSON.stringify(name)} names no model: write ${prefix}:NAME.`);
  }
  const endpoint = { ...resolveEndpoint(prefix, model, vendor, options), ...vendor.remedies?.(model) };
  const transport = openTransport(endpoint, options.env ?? process.env);
  const adapter = await vendor.connect(endpoint, transport);
  const limited = withCallLimits({ ...adapter, close: transport.close }, { ...vendor.limits, ...options });
  return vendor.around?.(limited) ?? limited;
}
