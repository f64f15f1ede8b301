import { z } from 'zod';
import { instant, policyName, time, Usage } from './parts.js';
import { Waiting } from './reviews.js';

const count = z.number();
const latency = z.number().nullable();

const FIGURES = {
  runs: count,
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

/** The share of a policy's served answers that were bad, from the random draws that fell on them. */
export const Audit = z
  .object({
    policy: z.string(),
    share: z.number().describe("Each draft's chance of being drawn. 0 means that there is no audit."),
    limit: z.number().optional(),
    days: count.describe('How far back it looks.'),
    drawn: count,
    unanswered: count.describe('Draws with no label yet. They are not in errorRate.'),
    errorRate: z
      .object({ count, of: count, rate: z.number().nullable(), low: z.number(), high: z.number() })
      .describe('Bad answers among the labelled draws, with an exact 95% interval.'),
    worstCase: z.number().describe("The interval's upper end if every unanswered draw were bad."),
    warning: z.string().optional().describe('Present when the rate is above the limit.'),
  })
  .meta({ id: 'Audit' });

export const Dashboard = z
  .object({
    ...FIGURES,
    step: z.enum(['hour', 'day']),
    series: z.array(z.object({ start: time, ...FIGURES })),
    failures: z.array(z.object({ name: z.string(), runs: count })),
    waiting: Waiting,
    audits: z.array(Audit).describe('One a policy, since policies draw at different rates.'),
  })
  .meta({ id: 'Dashboard' });

export const DashboardQuery = z.strictObject({
  policy: policyName,
  since: instant,
  until: instant,
  step: z.enum(['hour', 'day']).optional(),
});

export const Policies = z
  .object({ items: z.array(z.object({ name: z.string(), default: z.boolean(), fingerprint: z.string().optional() })) })
  .meta({ id: 'Policies' });

export const Me = z
  .object({
    name: z.string(),
    role: z.enum(['caller', 'reviewer']),
    keys: z.boolean().describe('false on a server that has no keys, where everyone is a reviewer.'),
  })
  .meta({ id: 'Me' });

export const Health = z
  .object({ status: z.enum(['ok', 'unavailable']), message: z.string().optional() })
  .meta({ id: 'Health' });
