import { z } from 'zod';
import { Audit } from './overview.js';
import { instant, policyName, time, Usage } from './parts.js';
import { Waiting } from './reviews.js';

const count = z.number();
const latency = z.number().nullable();

const FIGURES = {
  runs: count,
  toolTurns: count.describe('The runs in which the proxy handed over tool calls. They are in none of the outcomes.'),
  outcomes: z
    .object({ ACCEPTED: count, REJECTED: count, HUMAN_REVIEW: count, FAILED: count })
    .describe('As the judges decided, before any review.'),
  firstAttemptPasses: count,
  rescues: count.describe('Accepted runs whose first draft did not pass.'),
  attempts: count,
  reviews: z.object({ approved: count, edited: count, rejected: count }),
  usage: Usage,
  latencyMs: z.object({ p50: latency, p95: latency, p99: latency }),
};

export const Dashboard = z
  .object({
    ...FIGURES,
    step: z.enum(['hour', 'day']),
    series: z.array(z.object({ start: time, ...FIGURES })),
    failures: z.array(z.object({ name: z.string(), runs: count })),
    waiting: Waiting,
    audits: z.array(Audit),
  })
  .meta({ id: 'Dashboard' });

export const DashboardQuery = z.strictObject({
  policy: policyName,
  since: instant,
  until: instant,
  step: z.enum(['hour', 'day']).optional(),
});

export const Me = z
  .object({
    name: z.string(),
    role: z.enum(['caller', 'reviewer']),
    keys: z.boolean().describe('false on a server that has no keys, where everyone is a reviewer.'),
  })
  .meta({ id: 'Me' });
