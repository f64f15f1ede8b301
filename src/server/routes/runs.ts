import type { Context } from 'hono';
import type { z } from 'zod';
import type { StoredRun } from '../../store/run.js';
import { isBlank } from '../../text/characters.js';
import type { Principal } from '../access.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { requestFrom } from '../given-context.js';
import { Refusal } from '../refusal.js';
import { type Answered, newRun, type RunOrder, runChecked, runOnce } from '../run.js';
import { Problem, type Reply } from '../schemas/parts.js';
import { RunRecord } from '../schemas/reviews.js';
import { Outcome, Run, RunHeaders, RunList, RunListQuery, RunRequest, SupportRequest } from '../schemas/runs.js';
import { sendJson } from '../send.js';
import { policyNamed, type Service } from '../service.js';
import { httpStatusOf, outcomeView, runView, summaryView } from '../views.js';

const RUN_HEADERS = {
  'x-veridict-run-id': "The run's id.",
  'idempotent-replayed': '`true`, if this is the earlier run of the same idempotency key.',
};
const QUEUED_HEADERS = {
  ...RUN_HEADERS,
  location: 'Where to ask for the run.',
  'preference-applied': '`respond-async`.',
};

const RUN_ANSWERS = {
  200: { description: 'The run came to its end, whatever its status.', schema: Outcome, headers: RUN_HEADERS },
  202: { description: 'The run is queued. Ask for it by its id.', schema: Run, headers: QUEUED_HEADERS },
  409: { description: 'The idempotency key was used for another request, or its run goes on.', schema: Problem },
  502: { description: 'A model could not be used.', schema: Outcome, headers: RUN_HEADERS },
  504: { description: 'The run missed its deadline.', schema: Outcome, headers: RUN_HEADERS },
};

const NO_SUCH_RUN = { 404: { description: "There is no such run, or it is another caller's.", schema: Problem } };

const noSuchRun = (): Refusal => new Refusal(404, 'There is no run with this id: see GET /v1/runs.');
const scopeOf = ({ role, owner }: Principal): { owner?: string } => (role === 'reviewer' ? {} : { owner });

function evidenceOf(information: string | string[] = []): string[] {
  return [information].flat().filter((text) => !isBlank(text));
}

function headersOf({ id }: StoredRun, replayed = false): Record<string, string> {
  return { 'x-veridict-run-id': id, ...(replayed && { 'idempotent-replayed': 'true' }) };
}

async function answer(
  context: Context,
  service: Service,
  given: Omit<RunOrder, 'signal'>,
  { prefer = '', 'idempotency-key': idempotencyKey }: z.output<typeof RunHeaders>,
): Promise<Response> {
  if (/(^|,)\s*respond-async\s*([,;]|$)/i.test(prefer)) {
    const { run, replayed } = await service.jobs.enqueue({ ...newRun(given), idempotencyKey });
    const headers = { location: `/v1/runs/${run.id}`, 'preference-applied': 'respond-async' };
    return sendJson(context, runView(run), 202, { ...headers, ...headersOf(run, replayed) });
  }
  const order = { signal: context.req.raw.signal, ...given };
  const { run, outcome, replayed }: Answered =
    idempotencyKey === undefined
      ? await runChecked(service, order).then((ran) => ({ run: ran.run, outcome: ran.outcome.toJSON() }))
      : await runOnce(service, order, idempotencyKey);
  return sendJson(context, outcomeView(run, outcome), httpStatusOf(outcome), headersOf(run, replayed));
}

export const RUN_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'post',
      path: '/support/evaluate',
      operationId: 'answerQuestion',
      summary: 'Answer a question under the default policy',
      role: 'caller',
      body: SupportRequest,
      headers: RunHeaders,
      answers: RUN_ANSWERS,
    },
    (context, { service, principal: { owner }, body, headers }) => {
      const request = { input: body.question, evidence: evidenceOf(body.availableInformation) };
      return answer(context, service, { owner, policy: policyNamed(service), kind: 'support', request }, headers);
    },
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/runs',
      operationId: 'createRun',
      summary: 'Run the loop under a named policy',
      role: 'caller',
      body: RunRequest,
      headers: RunHeaders,
      answers: RUN_ANSWERS,
    },
    (context, { service, principal: { owner }, body, headers }) => {
      const { policy, question, availableInformation, ...request } = body;
      if (question !== undefined) request.input = question;
      if (availableInformation !== undefined) {
        request.evidence = [...(request.evidence ?? []), ...evidenceOf(availableInformation)];
      }
      const asked = requestFrom(request);
      return answer(
        context,
        service,
        { owner, policy: policyNamed(service, policy), kind: 'run', request: asked },
        headers,
      );
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/runs',
      operationId: 'listRuns',
      summary: "List the caller's runs, or all runs for a reviewer, the newest first",
      role: 'caller',
      query: RunListQuery,
      answers: { 200: { description: 'A page of runs.', schema: RunList } },
    },
    async (context, { service, principal, query }) => {
      const { items, next } = await service.store.listRuns({ ...query, ...scopeOf(principal) });
      return context.json({ items: items.map(summaryView), next } satisfies Reply<typeof RunList>);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/runs/{id}',
      operationId: 'getRun',
      summary: 'Get a run as it stands now',
      role: 'caller',
      answers: { 200: { description: 'The run, without drafts.', schema: Run }, ...NO_SUCH_RUN },
    },
    async (context, { service, principal, id }) => {
      const run = await service.store.getRun(id, scopeOf(principal));
      if (!run) throw noSuchRun();
      return context.json(runView(run) as object);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/runs/{id}/record',
      operationId: 'getRunRecord',
      summary: "Get a run's request, drafts, judgments, reviews and webhooks",
      role: 'reviewer',
      answers: { 200: { description: 'All that is stored of the run.', schema: RunRecord }, ...NO_SUCH_RUN },
    },
    async (context, { service: { store }, id }) => {
      const [run, deliveries] = await Promise.all([store.getRun(id), store.deliveriesOf(id)]);
      if (!run) throw noSuchRun();
      const record: Reply<typeof RunRecord> = {
        ...run,
        outcome: run.outcome && outcomeView(run, run.outcome),
        webhooks: deliveries.map(({ id, state, tries, createdAt, problem }) => ({
          id,
          status: state,
          tries,
          createdAt,
          problem,
        })),
      };
      return context.json(record as object);
    },
  ),
  endpoint(
    {
      method: 'delete',
      path: '/v1/runs/{id}',
      operationId: 'deleteRun',
      summary: 'Delete a run with its drafts, reviews and webhooks',
      role: 'caller',
      answers: { 204: { description: 'The run is gone.' }, ...NO_SUCH_RUN },
    },
    async (context, { service, principal, id }) => {
      if (!(await service.store.deleteRun(id, scopeOf(principal)))) throw noSuchRun();
      return context.body(null, 204);
    },
  ),
];
