import { type Endpoint, endpoint } from '../endpoint.js';
import { claim, decide, preview, reviewItem } from '../reviewing.js';
import { Problem, type Reply } from '../schemas/parts.js';
import {
  Claimed,
  ClaimRequest,
  Decided,
  LabelRow,
  LabelsQuery,
  Preview,
  PreviewRequest,
  ReleaseQuery,
  ReviewHeaders,
  ReviewItem,
  ReviewQueue,
  ReviewQueueQuery,
  ReviewRequest,
} from '../schemas/reviews.js';
import { runView } from '../views.js';

const JSON_LINES = 'application/jsonl';
const NO_SUCH_ITEM = { 404: { description: 'Nothing with this id was held or drawn.', schema: Problem } };
const REFUSED_DECISION = {
  400: { description: 'The request is not valid, or the answer breaks a free mandatory rule.', schema: Problem },
  409: { description: "Someone has already decided, or the item's policy is not served here.", schema: Problem },
  ...NO_SUCH_ITEM,
};

export const REVIEW_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'get',
      path: '/v1/reviews',
      operationId: 'listReviews',
      summary: 'List what waits for a person: held runs before random draws, the oldest first',
      role: 'reviewer',
      query: ReviewQueueQuery,
      answers: { 200: { description: 'A page of the queue.', schema: ReviewQueue } },
    },
    async (context, { service: { store }, query }) => {
      const [page, waiting] = await Promise.all([store.reviewQueue(query), store.waiting(query)]);
      return context.json({ ...page, waiting } satisfies Reply<typeof ReviewQueue> as object);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/reviews/{id}',
      operationId: 'getReview',
      summary: 'Get an item of the queue, decided or not',
      role: 'reviewer',
      answers: { 200: { description: 'The item.', schema: ReviewItem }, ...NO_SUCH_ITEM },
    },
    async (context, { service, id }) => context.json((await reviewItem(service, id)) as object),
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/reviews/{id}',
      operationId: 'decideReview',
      summary: 'Approve, edit or reject',
      role: 'reviewer',
      body: ReviewRequest,
      headers: ReviewHeaders,
      answers: {
        200: { description: 'The run as it now stands, and the decision.', schema: Decided },
        ...REFUSED_DECISION,
      },
    },
    async (context, { service, principal, id, body, headers }) => {
      const idempotencyKey = headers['idempotency-key'];
      const run = await decide(service, id, { ...body, reviewer: principal.name, idempotencyKey });
      const { review, action } = await reviewItem(service, id);
      return context.json({ ...runView(run), review, action } as object);
    },
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/reviews/{id}/preview',
      operationId: 'previewApproval',
      summary: 'Check an approval without making it, and get the text that it would serve',
      role: 'reviewer',
      body: PreviewRequest,
      answers: {
        200: { description: 'The approval would be accepted.', schema: Preview },
        ...REFUSED_DECISION,
      },
    },
    async (context, { service, id, body }) => context.json({ response: await preview(service, id, body.response) }),
  ),
  endpoint(
    {
      method: 'post',
      path: '/v1/reviews/{id}/claim',
      operationId: 'claimReview',
      summary: 'Claim an item for two minutes, or renew the claim, so that colleagues pass it by',
      role: 'reviewer',
      body: ClaimRequest,
      answers: {
        200: { description: 'The item as it stands, and whether the claim is yours.', schema: Claimed },
        ...NO_SUCH_ITEM,
      },
    },
    async (context, { service, principal, id, body: { session, force } }) =>
      context.json((await claim(service, id, { reviewer: principal.name, session }, force)) as object),
  ),
  endpoint(
    {
      method: 'delete',
      path: '/v1/reviews/{id}/claim',
      operationId: 'releaseReview',
      summary: 'Give up your claim on an item',
      role: 'reviewer',
      query: ReleaseQuery,
      answers: { 204: { description: 'You have no claim on it now.' }, ...NO_SUCH_ITEM },
    },
    async (context, { service, principal, id, query: { session } }) => {
      await reviewItem(service, id);
      await service.store.releaseReview(id, { reviewer: principal.name, session });
      return context.body(null, 204);
    },
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/labels',
      operationId: 'exportLabels',
      summary: 'Export the decisions as a data set for eval and calibrate',
      role: 'reviewer',
      query: LabelsQuery,
      answers: { 200: { description: 'JSON Lines: one such row a line.', schema: LabelRow, type: JSON_LINES } },
    },
    async (context, { service: { store, observer }, query }) => {
      const rows = store.exportLabels(query)[Symbol.asyncIterator]();
      // The first row is read here, so that a lost store is 503 and not an empty data set.
      let next = await rows.next();
      const lines = new ReadableStream<Uint8Array>({
        async pull(controller) {
          if (next.done) return controller.close();
          controller.enqueue(Buffer.from(`${JSON.stringify(next.value)}\n`));
          try {
            next = await rows.next();
          } catch (thrown) {
            // Breaking the connection is the only way left to say that the data set is not whole.
            observer.failed('An export was cut short.', thrown);
            context.env.outgoing.destroy();
            controller.close();
          }
        },
      });
      const headers = { 'content-type': JSON_LINES, 'content-disposition': 'attachment; filename="labels.jsonl"' };
      return context.body(lines, 200, headers);
    },
  ),
];
