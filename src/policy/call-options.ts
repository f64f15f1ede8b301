import type { ModelCall } from '../models/call-listener.js';
import type { LoadModelOptions } from '../models/load-model.js';
import { located } from './entries.js';
import type { Resources } from './judge-type.js';
import { importFunction } from './referenced.js';
import type { PolicySettings } from './settings.js';
import type { Source } from './source.js';

/** How the policy wants each model reached, and its calls recorded, reported and priced. */
export async function callOptions(
  { recordings, onCall, prices = {}, providers, reasoningEffort = {} }: PolicySettings,
  { source, resources }: { readonly source: Source; readonly resources: Pick<Resources, 'file' | 'base'> },
  generator: string,
): Promise<(model: string) => LoadModelOptions> {
  if (recordings && resources.base) {
    throw source.error(
      ['recordings'],
      'An agent could write its own verdicts into recordings: remove the key from a gate.',
    );
  }
  const [priced] = Object.keys(prices);
  if (priced && !onCall) throw source.error(['prices'], 'Costs go to a listener: add "onCall", or remove "prices".');
  for (const [name, server] of Object.entries(providers ?? {})) {
    const { requireServer } = await import('../models/hosted/hosted.js');
    await located(source, ['providers', name], () => requireServer(name, server));
  }
  const efforts = typeof reasoningEffort === 'string' ? { [generator]: reasoningEffort } : reasoningEffort;
  const shared = {
    providers,
    recordings: recordings && { ...recordings, folder: await resources.file(recordings.folder) },
    onCall: onCall
      ? await located(source, ['onCall'], () => importFunction<(call: ModelCall) => unknown>(onCall, resources))
      : undefined,
  };
  return (model) => ({ ...shared, prices: prices[model], reasoningEffort: efforts[model] });
}
