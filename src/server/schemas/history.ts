import { z } from 'zod';
import { Audit } from './overview.js';
import { Dashboard } from './page.js';
import { next, PAGE_FIELDS, policyName, role, time } from './parts.js';

export const Version = z
  .object({
    policy: z.string(),
    version: z
      .string()
      .describe('Changes with the judges, the generator, its instructions and the settings of the loop.'),
    current: z.boolean().describe('This server now runs the policy as it stood in this version.'),
    fingerprint: z.string().optional().describe('Of the mandatory judges alone.'),
    generator: z.string(),
    instructions: z.string().optional(),
    firstRunAt: time,
    lastRunAt: time,
    ...Dashboard.pick({
      ...{ runs: true, toolTurns: true, outcomes: true, firstAttemptPasses: true, rescues: true, attempts: true },
      ...{ reviews: true, usage: true, latencyMs: true, failures: true },
    }).shape,
    audit: Audit.pick({ drawn: true, unanswered: true, errorRate: true, worstCase: true }),
  })
  .meta({ id: 'Version' });

export const Versions = z.object({ items: z.array(Version) }).meta({ id: 'Versions' });

export const VersionsQuery = z.strictObject({ policy: policyName });

const Deletion = z
  .object({
    runId: z.string(),
    policy: z.string(),
    owner: z.string(),
    by: z.string().describe('The name of the key that deleted it.'),
    role,
    deletedAt: time,
    label: z.enum(['pass', 'fail']).optional().describe('What a reviewer had said of the answer.'),
    audited: z.boolean().describe('The answer had been drawn for the audit, where it still counts.'),
  })
  .meta({ id: 'Deletion' });

export const Deletions = z.object({ items: z.array(Deletion), next }).meta({ id: 'Deletions' });

export const DeletionsQuery = z.strictObject({ policy: policyName, runId: z.string().optional(), ...PAGE_FIELDS });
