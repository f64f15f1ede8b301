import type { Context } from 'hono';
import type { z } from 'zod';
import { maskIf, searchAhead } from '../../store/mask.js';
import type { StoredRun } from '../../store/run.js';
import { isBlank } from '../../text/characters.js';
import type { Principal } from '../access.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import { requestFrom, submissionFrom } from '../given-context.js';
import { resumptionOf } from '../held-calls.js';
import { Refusal } from '../refusal.js';
import { type Answered, newRun, type RunOrder, runChecked, runOnce } from '../run.js';
import { Problem, type Reply } from '../schemas/parts.js';
import { RunRecord } from '../schemas/reviews.js';
import {
  Outcome,
  Run,
  RunEvent,
  RunHeaders,
  RunList,
  RunListQuery,
  RunRequest,
  SupportRequest,
} from '../schemas/runs.js';
import { sendJson } from '../send.js';
import { policyNamed, type Service } from '../service.js';
import { asksForEvents, streamRun } from '../stream-run.js';
import { draftView, httpStatusOf, outcomeView, runView, summaryView } from '../views.js';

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

export const NO_SUCH_RUN = {
  404: { description: "There is no such run, or it is another caller's.", schema: Problem },
};

const MAX_METADATA_FILTERS = 20;

export const scopeOf = ({ role, owner }: Principal): { owner?: string } => (role === 'reviewer' ? {} : { owner });

/** A run that this principal may see. Any other is refused with 404. */
export async function ownRun(service: Service, principal: Principal, id: string): Promise<StoredRun> {
  const run = await service.store.getRun(id, scopeOf(principal));
  if (!run) throw await noSuchRun(service, principal, id);
  return run;
}

async function noSuchRun({ store }: Service, principal: Principal, runId: string): Promise<Refusal> {
  const [deletion] = (await store.listDeletions({ runId, ...scopeOf(principal) })).items;
  if (!deletion) return new Refusal(404, 'There is no run with this id: see GET /v1/runs.');
  const by = principal.role === 'caller' && deletion.role === 'reviewer' ? 'a reviewer' : deletion.by;
  return new Refusal(404, `There is no run with this id: ${by} deleted it at ${deletion.deletedAt}.`);
}

function metadataFilters(query: Record<string, string>): Record<string, string> {
  const filters = Object.entries(query).filter(([name]) => name.startsWith('metadata.'));
  if (filters.length > MAX_METADATA_FILTERS) {
    throw new Refusal(400, `A search takes at most ${MAX_METADATA_FILTERS} values of metadata: send fewer.`);
  }
  return Object.fromEntries(filters.map(([name, value]) => [name.slice('metadata.'.length), value]));
}

/** The queue keeps only masked text, and a verdict on that would pass for one on the answer that was submitted. */
async function canWait({ kind, policy, request }: Omit<RunOrder, 'signal'>): Promise<boolean> {
  return kind !== 'submitted' || !maskIf(policy.settings.mask !== false, request, await searchAhead(request)).masked;
}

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
  streams = false,
): Promise<Response> {
  if (/(^|,)\s*respond-async\s*([,;]|$)/i.test(prefer) && (await canWait(given))) {
    const { run, replayed } = await service.jobs.enqueue({ ...newRun(given), idempotencyKey });
    const headers = { location: `/v1/runs/${run.id}`, 'preference-applied': 'respond-async' };
    return sendJson(context, runView(run), 202, { ...headers, ...headersOf(run, replayed) });
  }
  const start = (onText?: RunOrder['onText']): Promise<Answered> => {
    const order = { signal: context.req.raw.signal, ...given, onText };
    return idempotencyKey === undefined
      ? runChecked(service, order).then((ran) => ({ run: ran.run, outcome: ran.outcome.toJSON() }))
      : runOnce(service, order, idempotencyKey);
  };
  if (streams)
    return streamRun(context, service, (onText) =>
      start(given.policy.loop.stream && given.kind === 'run' ? onText : undefined),
    );
  const { run, outcome, replayed } = await start();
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
      summary: 'Run the loop under a named policy, or submit a finished answer to its judges',
      role: 'caller',
      body: RunRequest,
      headers: RunHeaders,
      answers: { ...RUN_ANSWERS, 200: { ...RUN_ANSWERS[200], events: RunEvent } },
    },
    (context, { service, principal: { owner }, body, headers }) => {
      const { policy, question, availableInformation, generator, instructions, stream, ...request } = body;
      const streams = stream ?? asksForEvents(context);
      if (question !== undefined) request.input = question;
      if (availableInformation !== undefined) {
        request.evidence = [...(request.evidence ?? []), ...evidenceOf(availableInformation)];
      }
      const order = { owner, policy: policyNamed(service, policy) };
      if (request.output === undefined)
        return answer(context, service, { ...order, kind: 'run', request: requestFrom(request) }, headers, streams);
      const submitted = { kind: 'submitted', request: submissionFrom(request), generator, instructions } as const;
      return answer(context, service, { ...order, ...submitted }, headers, streams);
    },
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/runs/{id}/resume',
      operationId: 'resumeRun',
      summary: 'Go on, as a new run, with one whose pending calls have been decided. Asking again gives that same run',
      role: 'caller',
      answers: {
        200: RUN_ANSWERS[200],
        ...NO_SUCH_RUN,
        409: { description: 'The run has no pending call, or one is still undecided.', schema: Problem },
        502: RUN_ANSWERS[502],
        504: RUN_ANSWERS[504],
      },
    },
    async (context, { service, principal, id }) => {
      const paused = await ownRun(service, principal, id);
      const { owner, kind, request } = paused;
      const resumption = await resumptionOf(service, paused);
      const order = { owner, kind, request, resumption, policy: policyNamed(service, paused.policy) };
      const { run, outcome, replayed } = await runOnce(
        service,
        { ...order, signal: context.req.raw.signal },
        `resume ${id}`,
      );
      return sendJson(context, outcomeView(run, outcome), httpStatusOf(outcome), headersOf(run, replayed));
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/runs',
      operationId: 'listRuns',
      summary: "List or search the caller's runs, or all runs for a reviewer, the newest first",
      role: 'caller',
      query: RunListQuery,
      answers: { 200: { description: 'A page of runs.', schema: RunList } },
    },
    async (context, { service, principal, query }) => {
      const metadata = metadataFilters(context.req.query());
      const { items, next } = await service.store.listRuns({ ...query, metadata, ...scopeOf(principal) });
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
    async (context, { service, principal, id }) =>
      context.json(runView(await ownRun(service, principal, id)) as object),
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
    async (context, { service, principal, id }) => {
      const { store } = service;
      const run = await ownRun(service, principal, id);
      const [deliveries, labels, version] = await Promise.all([
        store.deliveriesOf(id),
        store.labelsOf(id),
        run.version === undefined ? undefined : store.getVersion(run.policy, run.version),
      ]);
      const actions = await Promise.all(
        (await store.actionsOf(id)).map(async (action) => ({
          ...action,
          review: (await store.getReviewItem(action.id))?.review,
        })),
      );
      const record: Reply<typeof RunRecord> = {
        ...run,
        instructions: run.instructions ?? version?.instructions,
        drafts: run.drafts.map(draftView),
        labels,
        actions,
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
      summary: 'Delete a run with its drafts, reviews and webhooks, leaving a record of who did',
      role: 'caller',
      answers: { 204: { description: 'The run is gone.' }, ...NO_SUCH_RUN },
    },
    async (context, { service, principal, id }) => {
      const actor = { by: principal.name, role: principal.role };
      if (!(await service.store.deleteRun(id, scopeOf(principal), actor)))
        throw await noSuchRun(service, principal, id);
      service.observer.noted('deletion', { runId: id, ...actor });
      return context.body(null, 204);
    },
  ),
];
