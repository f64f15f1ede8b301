import { withDeadline } from '../../core/deadline.js';
import { auditsOf } from '../audit.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { Audits, AuditsQuery, Health, Policies } from '../schemas/overview.js';
import type { Reply } from '../schemas/parts.js';

const PING = { what: 'The store', timeoutMs: 3000 };

export const OVERVIEW_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'get',
      path: '/v1/audits',
      operationId: 'listAudits',
      summary: 'List, for each policy, the share of served answers that were bad',
      role: 'reviewer',
      query: AuditsQuery,
      answers: { 200: { description: 'The audits.', schema: Audits } },
    },
    async (context, { service, query }) =>
      context.json({ items: await auditsOf(service, query.policy) } satisfies Reply<typeof Audits>),
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/policies',
      operationId: 'listPolicies',
      summary: 'List the policies that a request may name',
      role: 'caller',
      answers: { 200: { description: 'The policies.', schema: Policies } },
    },
    (context, { service: { policies } }) => {
      const items = policies.map(({ name, judge }, index) => ({
        name,
        default: index === 0,
        fingerprint: judge.fingerprint,
      }));
      return context.json({ items } satisfies Reply<typeof Policies>);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/healthz',
      operationId: 'getHealth',
      summary: 'Tell whether the store answers and takes writes',
      answers: {
        200: { description: 'It does.', schema: Health },
        503: { description: 'It does not, so no run can be served.', schema: Health },
      },
    },
    (context, { service: { store } }) =>
      withDeadline(() => store.ping(), PING).then(
        () => context.json({ status: 'ok' }),
        () =>
          context.json(
            {
              status: 'unavailable',
              message: 'The store does not answer or takes no writes: check the database and its disk.',
            },
            503,
          ),
      ),
  ),
];
