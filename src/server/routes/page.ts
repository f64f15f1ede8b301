import { auditsOf } from '../audit.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { Dashboard, DashboardQuery, Me } from '../schemas/page.js';
import type { Reply } from '../schemas/parts.js';

/** What only the web page needs. These change with the page, so the API's description leaves them out. */
export const PAGE_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'get',
      path: '/internal/dashboard',
      operationId: 'getDashboard',
      summary: 'Get outcomes over time, and the audited error rate',
      role: 'reviewer',
      query: DashboardQuery,
      answers: { 200: { description: 'The figures. By default, of the last day.', schema: Dashboard } },
    },
    async (context, { service, query }) => {
      const [figures, waiting, audits] = await Promise.all([
        service.store.dashboard(query),
        service.store.waiting(query),
        auditsOf(service, query.policy),
      ]);
      return context.json({ ...figures, waiting, audits } satisfies Reply<typeof Dashboard>);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/internal/me',
      operationId: 'whoAmI',
      summary: "Get the name and role of the key's holder",
      role: 'caller',
      answers: { 200: { description: 'The holder.', schema: Me } },
    },
    (context, { service, principal: { name, role } }) =>
      context.json({ name, role, keys: service.access.hasKeys } satisfies Reply<typeof Me>),
  ),
];
