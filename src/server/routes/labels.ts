import { type Endpoint, endpoint } from '../endpoint.js';
import { LabelRequest, RunLabel, RunLabels } from '../schemas/labels.js';
import { Problem, type Reply } from '../schemas/parts.js';
import { NO_SUCH_RUN, ownRun, scopeOf } from './runs.js';

export const LABEL_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'post',
      path: '/v1/runs/{id}/labels',
      operationId: 'labelRun',
      summary: "Say whether a run's answer was good, or correct an earlier label",
      role: 'caller',
      body: LabelRequest,
      answers: {
        200: { description: 'The label. It changes no outcome.', schema: RunLabel },
        409: { description: 'The run has not ended, or has 50 labels from its caller.', schema: Problem },
        ...NO_SUCH_RUN,
      },
    },
    async (context, { service, principal, id, body }) => {
      const { name: by, role } = principal;
      const { policy } = await ownRun(service, principal, id);
      const label = await service.store.label(id, { ...body, by, role }, scopeOf(principal));
      service.observer.noted('label', { runId: id, policy, label: body.label, by, role });
      return context.json(label satisfies Reply<typeof RunLabel>);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/runs/{id}/labels',
      operationId: 'listRunLabels',
      summary: "List a run's labels, the oldest first. A caller gets only those that it gave",
      role: 'caller',
      answers: { 200: { description: 'The labels.', schema: RunLabels }, ...NO_SUCH_RUN },
    },
    async (context, { service, principal, id }) => {
      await ownRun(service, principal, id);
      // A reviewer's note may quote a refused draft.
      const items = (await service.store.labelsOf(id)).filter(
        ({ role }) => principal.role === 'reviewer' || role === 'caller',
      );
      return context.json({ items } satisfies Reply<typeof RunLabels>);
    },
  ),
];
