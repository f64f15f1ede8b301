import { z } from 'zod';
import { isBlank } from '../../text/characters.js';
import { ActionRecord } from './actions.js';
import { RunLabel } from './labels.js';
import { instant, JudgmentSchema, next, PAGE_FIELDS, policyName, StoredRequest, time } from './parts.js';
import { Outcome, outcomeStatus, RunSummary, reason } from './runs.js';

const decision = z.enum(['approve', 'reject']);
const label = z.enum(['pass', 'fail']);
const held = z.boolean().describe('The decision settles the run. Otherwise it is only a label.');
const drawn = z.boolean().describe('The draft was drawn at random.');
const masked = z.boolean().describe('A card number or key in the draft was masked.');

export const ReviewRequest = z
  .strictObject({
    decision,
    response: z
      .string()
      .refine((text) => !isBlank(text), 'is blank: send the edited answer, or leave it out')
      .optional()
      .describe('With approve: the text to serve in place of the draft.'),
    note: z.string().max(10_000).optional().describe('For other reviewers. Callers never see it.'),
  })
  .refine((review) => review.decision === 'approve' || review.response === undefined, {
    path: ['response'],
    message: 'does not go with a rejection: approve to serve an edited answer',
  })
  .meta({ id: 'ReviewRequest' });

export const ReviewHeaders = z.object({
  'idempotency-key': z.string().min(1).max(255).optional().describe('The same key and body give 200 again, not 409.'),
});

export const PreviewRequest = z
  .strictObject({ response: ReviewRequest.shape.response.describe('An edit. Without it, the draft is checked.') })
  .meta({ id: 'PreviewRequest' });

export const Preview = z
  .object({ response: z.string().describe('Exactly what the caller would get.') })
  .meta({ id: 'Preview' });

const session = z.string().max(255).optional().describe('Tells apart those who share a key, such as two tabs.');

export const ClaimRequest = z
  .strictObject({ session, force: z.boolean().optional().describe("Takes over a colleague's claim.") })
  .meta({ id: 'ClaimRequest' });

export const ReleaseQuery = z.strictObject({ session });

export const Review = z
  .object({
    id: z.string(),
    attempt: z.number(),
    held,
    drawn,
    reviewer: z.string(),
    decision,
    label: label.describe('Of the original draft: pass only if it was approved unchanged.'),
    corrected: z.literal(true).optional().describe('A reviewer has since labelled the run, and `label` is that one.'),
    response: z.string().optional(),
    responseMasked: z.literal(true).optional(),
    note: z.string().optional(),
    call: z.literal(true).optional().describe('It is about a held tool call.'),
    expired: z.literal(true).optional().describe('Nobody decided on the call in time, so `reviewer` is empty.'),
    decidedAt: time,
  })
  .meta({ id: 'Review' });

export const ReviewItem = z
  .object({
    id: z.string().describe("The run's id. A second item of one run adds a dot and the attempt."),
    runId: z.string(),
    owner: z.string(),
    policy: z.string(),
    held,
    drawn,
    createdAt: time,
    reason,
    request: StoredRequest,
    attempt: z.number(),
    draft: z.string(),
    masked,
    released: z.string().optional().describe('The beginning that a stream had shown before the run was held.'),
    judgments: z.array(JudgmentSchema),
    action: ActionRecord.optional().describe('A held tool call, which `draft` then spells out. It takes no edit.'),
    claim: z.object({ reviewer: z.string(), until: time }).optional().describe('Who has it open.'),
    review: Review.optional(),
  })
  .meta({ id: 'ReviewItem' });

export const Claimed = z
  .object({ ...ReviewItem.shape, yours: z.boolean().describe('false if a colleague has it open, or it is decided.') })
  .meta({ id: 'Claimed' });

export const Waiting = z.object({ held: z.number(), drawn: z.number() }).meta({ id: 'Waiting' });

export const ReviewQueue = z.object({ items: z.array(ReviewItem), next, waiting: Waiting }).meta({ id: 'ReviewQueue' });

export const ReviewQueueQuery = z.strictObject({
  policy: policyName,
  only: z.enum(['held', 'drawn']).optional(),
  ...PAGE_FIELDS,
});

/** The run as it stands after a decision, and that decision. */
export const Decided = z
  .object({ ...Outcome.shape, review: Review, action: ActionRecord.optional() })
  .meta({ id: 'Decided' });

const Draft = z.object({
  attempt: z.number(),
  draft: z.string(),
  masked,
  score: z.number().nullable(),
  evaluation: z
    .object({
      passed: z.boolean(),
      score: z.number(),
      decision: z.enum(['ACCEPT', 'RETRY', 'REJECT', 'HUMAN_REVIEW']),
      issues: z.array(z.object({ message: z.string(), category: z.string() })),
      feedback: z.string(),
    })
    .optional(),
  judgments: z.array(JudgmentSchema),
});

const Delivery = z.object({
  id: z.string(),
  status: z.enum(['pending', 'delivered', 'abandoned']),
  tries: z.number(),
  createdAt: time,
  problem: z.string().optional(),
});

/** All that is stored of a run, for reviewers. */
export const RunRecord = z
  .object({
    ...RunSummary.shape,
    request: StoredRequest,
    requestMasked: z.boolean(),
    outcome: Outcome.optional().describe('As it stands now, after any review.'),
    verdict: z
      .object({ status: outcomeStatus, reason, message: z.string().optional() })
      .optional()
      .describe('What the judges decided. A review never changes it.'),
    requestJudgments: z.array(JudgmentSchema).optional().describe('Of the `request` judges, if they stopped the run.'),
    drafts: z.array(Draft),
    served: z
      .object({
        text: z.string(),
        attempt: z.number().optional().describe("Absent for a reviewer's edit."),
        by: z.enum(['judges', 'reviewer', 'shadow']).describe('shadow: it was sent whatever the verdict.'),
      })
      .optional()
      .describe('What the customer really got. Absent if that was no answer.'),
    instructions: z.string().optional().describe("The generator's, when the run was made."),
    labels: z.array(RunLabel),
    actions: z.array(ActionRecord.extend({ review: Review.optional() })).describe('The tool calls that were checked.'),
    drawnAttempt: z.number().optional(),
    models: z.array(z.string()),
    tries: z.number().describe('How often a worker has started it.'),
    reviews: z.array(Review),
    webhooks: z.array(Delivery),
  })
  .meta({ id: 'RunRecord' });

export const LabelsQuery = z.strictObject({
  policy: policyName,
  drawn: z.enum(['random', 'review']).optional().describe('Only random rows are fit for calibrate.'),
  fingerprint: z.string().optional(),
  since: instant,
});

export const LabelRow = z
  .object({
    id: z.string(),
    ...StoredRequest.omit({ metadata: true }).shape,
    output: z.string(),
    label,
    drawn: z.enum(['random', 'review']),
    group: z.string(),
    metadata: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'LabelRow' });
