import { z } from 'zod';
import { policyName } from './parts.js';

const count = z.number();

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

export const Audits = z
  .object({ items: z.array(Audit).describe('One a policy, since policies draw at different rates.') })
  .meta({ id: 'Audits' });

export const AuditsQuery = z.strictObject({ policy: policyName });

export const Policies = z
  .object({ items: z.array(z.object({ name: z.string(), default: z.boolean(), fingerprint: z.string().optional() })) })
  .meta({ id: 'Policies' });

export const Health = z
  .object({ status: z.enum(['ok', 'unavailable']), message: z.string().optional() })
  .meta({ id: 'Health' });
