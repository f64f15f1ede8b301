import type { z } from 'zod';
import type * as history from '../../../src/server/schemas/history.js';
import type * as labels from '../../../src/server/schemas/labels.js';
import type * as overview from '../../../src/server/schemas/overview.js';
import type * as page from '../../../src/server/schemas/page.js';
import type { Reply } from '../../../src/server/schemas/parts.js';
import type * as reviews from '../../../src/server/schemas/reviews.js';
import type * as runs from '../../../src/server/schemas/runs.js';
import { ApiError, request, requestEvents, TAB } from './request.js';

export type Audit = Reply<typeof overview.Audit>;
export type Claimed = Reply<typeof reviews.Claimed>;
export type Dashboard = Reply<typeof page.Dashboard>;
export type Me = Reply<typeof page.Me>;
export type Review = Reply<typeof reviews.Review>;
export type ReviewItem = Reply<typeof reviews.ReviewItem>;
export type ReviewQueue = Reply<typeof reviews.ReviewQueue>;
export type ReviewRequest = z.input<typeof reviews.ReviewRequest>;
export type RunRecord = Reply<typeof reviews.RunRecord>;
export type StoredCall = NonNullable<ReviewItem['action']>;
export type RunSummary = Reply<typeof runs.RunSummary>;
export type Version = Reply<typeof history.Version>;

/** An empty value is left out. */
type Query<Schema extends z.ZodType> = { readonly [Name in keyof z.input<Schema>]?: string };

export function whoAmI(): Promise<Me> {
  return request('internal/me');
}

/** The default comes first. */
export async function policyNames(): Promise<string[]> {
  const { items } = await request<Reply<typeof overview.Policies>>('v1/policies');
  return items.map(({ name }) => name);
}

export function listReviews(query: Query<typeof reviews.ReviewQueueQuery>): Promise<ReviewQueue> {
  return request('v1/reviews', { query });
}

export function getReview(id: string): Promise<ReviewItem> {
  return request(`v1/reviews/${encodeURIComponent(id)}`);
}

export function claimReview(id: string, force: boolean): Promise<Claimed> {
  return request(`v1/reviews/${encodeURIComponent(id)}/claim`, { body: { session: TAB, force } });
}

export function releaseReview(id: string): Promise<void> {
  const options = { method: 'DELETE', query: { session: TAB }, keepalive: true } as const;
  return request(`v1/reviews/${encodeURIComponent(id)}/claim`, options);
}

/** The exact text that an approval would serve. */
export async function previewApproval(id: string, response?: string): Promise<string> {
  const path = `v1/reviews/${encodeURIComponent(id)}/preview`;
  return (await request<Reply<typeof reviews.Preview>>(path, { body: { response } })).response;
}

export function decide(id: string, body: ReviewRequest, key: string): Promise<Reply<typeof reviews.Decided>> {
  const headers = { 'idempotency-key': key };
  return request(`v1/reviews/${encodeURIComponent(id)}`, { body, headers, keepalive: true });
}

export function listRuns(query: Query<typeof runs.RunListQuery>): Promise<Reply<typeof runs.RunList>> {
  return request('v1/runs', { query });
}

export function getRun(id: string): Promise<RunRecord> {
  return request(`v1/runs/${encodeURIComponent(id)}/record`);
}

export function labelRun(
  id: string,
  body: z.input<typeof labels.LabelRequest>,
): Promise<Reply<typeof labels.RunLabel>> {
  return request(`v1/runs/${encodeURIComponent(id)}/labels`, { body });
}

export async function listVersions(policy: string): Promise<readonly Version[]> {
  return (await request<Reply<typeof history.Versions>>('v1/versions', { query: { policy } })).items;
}

export function getDashboard(query: Query<typeof page.DashboardQuery>): Promise<Dashboard> {
  return request('internal/dashboard', { query });
}

/** Runs the loop, and gives the run's id even if a model's fault ended it. `onText` hears only text that has passed. */
export async function createRun(
  given: z.input<typeof runs.RunRequest>,
  onText: (text: string) => void,
  signal: AbortSignal,
): Promise<string> {
  const body = { ...given, stream: true };
  for await (const event of requestEvents<Reply<typeof runs.RunEvent>>('v1/runs', { body, signal })) {
    if (event.type === 'outcome') return event.outcome.id;
    if (event.type === 'error') throw new ApiError(event.status, event.message);
    onText(event.text);
  }
  throw new ApiError(0, 'The connection broke before the run ended. Check that the server is running, then try again.');
}
