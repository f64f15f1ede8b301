import { z } from 'zod';
import { duration } from '../../policy/fields.js';
import { CONTEXT_FIELDS, JudgmentSchema, policyName, time } from './parts.js';

export const Call = z
  .strictObject({
    name: z.string('is missing: send the name of the tool').min(1).max(200),
    arguments: z.unknown().optional().describe('An object, or its JSON as text.'),
  })
  .meta({ id: 'Call' });

const REQUEST_FIELDS = {
  policy: policyName,
  action: Call,
  ...CONTEXT_FIELDS,
  timeout: duration.optional().describe("Shortens the policy's time for approving and running a held call."),
};

export const CheckRequest = z
  .strictObject({
    ...REQUEST_FIELDS,
    action: z.strictObject(
      { ...Call.shape, id: z.string().optional().describe("Its id in `messages`, if they hold the model's turn.") },
      'is missing: send { name, arguments }',
    ),
  })
  .meta({ id: 'CheckRequest' });

export const HoldRequest = z
  .strictObject({
    ...REQUEST_FIELDS,
    feedback: z.string().max(10_000).describe('Why it needs a person.'),
    judgments: z.array(JudgmentSchema).optional().describe("What the application's own judges said of it."),
  })
  .meta({ id: 'HoldRequest' });

export const SpendRequest = z.strictObject({ action: Call }).meta({ id: 'SpendRequest' });

export const ActionHeaders = z.object({
  'idempotency-key': z.string().min(1).max(255).optional().describe('The same key and call give the first one again.'),
});

export const Action = z
  .object({
    id: z.string(),
    policy: z.string(),
    decision: z.enum(['ALLOW', 'DENY', 'HUMAN_REVIEW']).describe('Whether it may run now.'),
    feedback: z.string().describe('What to tell the agent.'),
    state: z.enum(['allowed', 'denied', 'held', 'approved', 'rejected', 'expired', 'spent']),
    reason: z.string().optional().describe('Why the guard decided as it did, such as `failed` or `judge_error`.'),
    action: z.object(Call.shape),
    masked: z.boolean().describe('A secret in `action` was masked. Spend the approval with the call as it was sent.'),
    runId: z.string(),
    createdAt: time,
    expiresAt: time.optional().describe('A held call must be approved and spent before this.'),
    spentAt: time.optional(),
  })
  .meta({ id: 'Action' });

/** A checked call as a reviewer sees it. */
export const ActionRecord = z
  .object({
    ...Action.shape,
    owner: z.string(),
    heldFor: z.string().describe("The guard's own feedback, whatever has happened since."),
    judgments: z.array(JudgmentSchema),
  })
  .meta({ id: 'ActionRecord' });
