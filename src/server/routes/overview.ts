import { withDeadline } from '../../core/deadline.js';
import { auditOf } from '../audit.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { Dashboard, DashboardQuery, Health, Me, Policies } from '../schemas/overview.js';
import type { Reply } from '../schemas/parts.js';

const PING = { what: 'The store', timeoutMs: 3000 };

export const OVERVIEW_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'get',
      path: '/v1/dashboard',
      operationId: 'getDashboard',
      summary: 'Get outcomes over time, and the audited error rate',
      role: 'reviewer',
      query: DashboardQuery,
      answers: { 200: { description: 'The figures. By default, of the last day.', schema: Dashboard } },
    },
    async (context, { service: { store, policies }, query }) => {
      const audited = policies.filter(({ name }) => name === (query.policy ?? name));
      const [figures, waiting, audits] = await Promise.all([
        store.dashboard(query),
        store.waiting(query),
        Promise.all(audited.map((policy) => auditOf(store, policy))),
      ]);
      return context.json({ ...figures, waiting, audits } satisfies Reply<typeof Dashboard>);
    },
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
      path: '/v1/me',
      operationId: 'whoAmI',
      summary: "Get the name and role of the key's holder",
      role: 'caller',
      answers: { 200: { description: 'The holder.', schema: Me } },
    },
    (context, { service, principal: { name, role } }) =>
      context.json({ name, role, keys: service.access.hasKeys } satisfies Reply<typeof Me>),
  ),
  endpoint(
    {
      method: 'get',
      path: '/healthz',
      operationId: 'getHealth',
      summary: 'Tell whether the store answers',
      answers: {
        200: { description: 'It does.', schema: Health },
        503: { description: 'It does not, so no run can be served.', schema: Health },
      },
    },
    (context, { service: { store } }) =>
      withDeadline(() => store.ping(), PING).then(
        () => context.json({ status: 'ok' }),
        () => context.json({ status: 'unavailable', message: 'The store does not answer: check the database.' }, 503),
      ),
  ),
];
