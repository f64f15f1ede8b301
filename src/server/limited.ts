import type { Store } from '../store/store.js';
import { Refusal } from './refusal.js';
import { findPolicy, type Service } from './service.js';

/**
 * The service as a key that is limited to some policies sees it. Every route is given this, so that none has to check
 * for itself. `asked` is what the request names: an id, which starts with its run's, and a policy to filter by.
 */
export async function limitedTo(
  service: Service,
  names: readonly string[],
  asked: { readonly id?: string; readonly policy?: string },
): Promise<Service> {
  const limited: Service = {
    ...service,
    store: limitedStore(service.store, names),
    policies: service.policies.filter(({ name }) => names.includes(name)),
    withheld: service.policies.map(({ name }) => name).filter((name) => !names.includes(name)),
  };
  if (asked.policy !== undefined) findPolicy(limited, asked.policy);
  const run = asked.id === undefined ? undefined : await service.store.getRun(asked.id.replace(/\..*/s, ''));
  if (run && !names.includes(run.policy)) throw new Refusal(404, "Nothing under this key's policies has this id.");
  return limited;
}

/** Every call that reads more than one run must be listed here. */
function limitedStore(store: Store, policies: readonly string[]): Store {
  return {
    ...store,
    getRun: (id, scope) => store.getRun(id, { ...scope, policies }),
    listRuns: (query) => store.listRuns({ ...query, policies }),
    reviewQueue: (query) => store.reviewQueue({ ...query, policies }),
    waiting: (query) => store.waiting({ ...query, policies }),
    exportLabels: (query) => store.exportLabels({ ...query, policies }),
    audit: (query) => store.audit({ ...query, policies }),
    dashboard: (query) => store.dashboard({ ...query, policies }),
    listVersions: (query) => store.listVersions({ ...query, policies }),
    listDeletions: (query) => store.listDeletions({ ...query, policies }),
  };
}
