import { errorRateOf } from '../audit.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { Deletions, DeletionsQuery, Versions, VersionsQuery } from '../schemas/history.js';
import type { Reply } from '../schemas/parts.js';
import { findPolicy } from '../service.js';

/** What outlives the runs: the versions of each policy, and who deleted what. */
export const HISTORY_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'get',
      path: '/v1/versions',
      operationId: 'listVersions',
      summary: 'List the 50 versions of policies that ran last, each with the figures of all its runs',
      role: 'reviewer',
      query: VersionsQuery,
      answers: { 200: { description: 'The versions. The one that ran last comes first.', schema: Versions } },
    },
    async (context, { service, query }) => {
      const items: Reply<typeof Versions>['items'][number][] = [];
      for (const { policyVersion, ...figures } of await service.store.listVersions(query)) {
        const { policy, version } = figures;
        const current = findPolicy(service, policy)?.version.version === (policyVersion ?? version);
        items.push({ ...figures, current, audit: errorRateOf(await service.store.audit({ policy, version })) });
      }
      return context.json({ items });
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/deletions',
      operationId: 'listDeletions',
      summary: 'List who deleted which run, the newest first',
      role: 'reviewer',
      query: DeletionsQuery,
      answers: { 200: { description: 'A page of deletions.', schema: Deletions } },
    },
    async (context, { service, query }) =>
      context.json((await service.store.listDeletions(query)) satisfies Reply<typeof Deletions>),
  ),
];
