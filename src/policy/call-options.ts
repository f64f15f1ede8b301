import type { ModelCall } from '../models/call-listener.js';
import type { LoadModelOptions } from '../models/load-model.js';
import { located } from './entries.js';
import type { Resources } from './judge-type.js';
import { importFunction } from './referenced.js';
import type { PolicySettings } from './settings.js';
import type { Source } from './source.js';

/** How the policy wants each model's calls recorded, reported and priced. */
export async function callOptions(
  { recordings, onCall, prices = {} }: PolicySettings,
  { source, resources }: { readonly source: Source; readonly resources: Pick<Resources, 'file' | 'base'> },
): Promise<(model: string) => LoadModelOptions> {
  if (recordings && resources.base) {
    throw source.error(
      ['recordings'],
      'An agent could write its own verdicts into recordings: remove the key from a gate.',
    );
  }
  const [priced] = Object.keys(prices);
  if (priced && !onCall) throw source.error(['prices'], 'Costs go to a listener: add "onCall", or remove "prices".');
  const shared = {
    recordings: recordings && { ...recordings, folder: await resources.file(recordings.folder) },
    onCall: onCall
      ? await located(source, ['onCall'], () => importFunction<(call: ModelCall) => unknown>(onCall, resources))
      : undefined,
  };
  return (model) => ({ ...shared, prices: prices[model] });
}
