import { z } from 'zod';
import { type Reason, STATUS_BY_REASON } from '../../loop/outcome.js';
import { RUN_STATUSES } from '../../store/run.js';
import { isBlank } from '../../text/characters.js';
import {
  CONTEXT_FIELDS,
  EXPECTED_FIELDS,
  instant,
  lastInstant,
  next,
  PAGE_FIELDS,
  policyName,
  time,
  Usage,
} from './parts.js';

const NEEDS_QUESTION = 'is missing or blank: send the request as text';

export const reason = z.enum([...(Object.keys(STATUS_BY_REASON) as Reason[]), 'tool_calls']);
export const outcomeStatus = z.enum(['ACCEPTED', 'REJECTED', 'HUMAN_REVIEW', 'FAILED', 'TOOL_CALLS']);
const acceptedBy = z.enum(['judges', 'reviewer']).optional();
const policy = policyName.describe("A policy's name. Default: the first, which `default` names too.");

const information = z.union([z.string(), z.array(z.string())], 'must be text, or a list of texts').optional();

const execution = z
  .strictObject({
    status: z.enum(['SUCCESS', 'FAILED', 'TIMEOUT', 'CANCELLED', 'REFUSED', 'UNKNOWN']),
    startedAt: z.string().optional(),
    durationMs: z.number().optional(),
    problem: z.string().optional(),
  })
  .optional();

export const SupportRequest = z
  .strictObject({
    question: z.string(NEEDS_QUESTION).refine((question) => !isBlank(question), NEEDS_QUESTION),
    availableInformation: information,
  })
  .meta({ id: 'SupportRequest' });

export const RunRequest = z
  .strictObject({
    policy,
    ...CONTEXT_FIELDS,
    ...EXPECTED_FIELDS,
    question: z.string().optional().describe('Another name for `input`, as in /support/evaluate.'),
    availableInformation: information.describe('More evidence, as in /support/evaluate.'),
    output: z
      .string()
      .optional()
      .describe('A finished answer. It is judged once, in place of a draft, and stored as any run.'),
    execution: execution.describe('With `output`: how the run that wrote it ended.'),
    generator: z.string().min(1).max(100).optional().describe('With `output`: the name and version of what wrote it.'),
    instructions: z.string().optional().describe('With `output`: the prompt that wrote it, for the record.'),
    stream: z.boolean().optional().describe('Reply with server-sent events, as `Accept: text/event-stream` does.'),
  })
  .superRefine((body, issues) => {
    const stray = (['execution', 'generator', 'instructions'] as const).find((key) => body[key] !== undefined);
    if (body.output !== undefined || stray === undefined) return;
    issues.addIssue({
      code: 'custom',
      path: [stray],
      message: 'goes only with "output", and cannot change the policy: remove it',
    });
  })
  .refine(({ input, question }) => input === undefined || question === undefined, {
    path: ['question'],
    message: 'is another name for "input": send only one of them',
  })
  .meta({ id: 'RunRequest' });

export const JudgmentRequest = z
  .strictObject({
    policy,
    ...CONTEXT_FIELDS,
    output: z.string().optional().describe('The text under judgment.'),
    ...EXPECTED_FIELDS,
    execution,
  })
  .refine(
    ({ output, toolCalls, messages, execution }) => (output ?? toolCalls ?? messages ?? execution) !== undefined,
    {
      path: ['output'],
      message: 'is missing: send the text to judge',
    },
  )
  .meta({ id: 'JudgmentRequest' });

const issues = z.array(z.string());

/** A run that has ended, as its caller may see it. */
export const Outcome = z
  .object({
    id: z.string(),
    policy: z.string(),
    status: outcomeStatus,
    reason,
    response: z.string().nullable().describe('null unless the status is ACCEPTED.'),
    responseMasked: z.literal(true).optional().describe('The stored response had a card number or key masked.'),
    acceptedBy,
    value: z.unknown().optional().describe("The response, parsed by the policy's schema, if the judges accepted it."),
    toolCalls: z
      .array(z.object({ name: z.string(), arguments: z.unknown() }))
      .optional()
      .describe('Under the status TOOL_CALLS, the calls that the proxy handed over.'),
    attempts: z.number(),
    history: z.array(
      z.object({
        attempt: z.number(),
        score: z.number().nullable(),
        evaluationIssues: issues,
        validationIssues: issues,
        preferredIssues: issues.optional(),
      }),
    ),
    message: z.string().optional(),
    code: z.string().optional(),
    pending: z
      .array(
        z.object({ id: z.string(), name: z.string(), arguments: z.unknown().optional(), expiresAt: time.optional() }),
      )
      .optional()
      .describe("The bot's calls that wait for a person. Once they are decided, resume the run."),
    released: z.string().optional().describe('What a stream had shown of an answer that was then not accepted.'),
    fallback: z.string().optional().describe("The policy's message to show when no draft was accepted."),
    usage: Usage,
    startedAt: time,
    durationMs: z.number(),
    selfJudged: z.boolean(),
  })
  .meta({ id: 'Outcome' });

export const RunEvent = z
  .union([
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('outcome'), outcome: Outcome }),
    z.object({ type: z.literal('error'), status: z.number(), message: z.string() }),
  ])
  .describe('The data of each server-sent event: any number of `text`, then one `outcome` or `error`.')
  .meta({ id: 'RunEvent' });

const PendingRun = z
  .object({ id: z.string(), policy: z.string(), status: z.enum(['QUEUED', 'RUNNING']), response: z.null() })
  .meta({ id: 'PendingRun' });

export const Run = z.union([Outcome, PendingRun]).meta({ id: 'Run' });

export const RunSummary = z
  .object({
    id: z.string(),
    owner: z.string(),
    policy: z.string(),
    fingerprint: z.string().optional(),
    version: z.string().optional().describe("The policy's version: see /v1/versions."),
    generator: z.string().optional().describe('What wrote the answer.'),
    kind: z.enum(['run', 'support', 'proxy', 'shadow', 'submitted', 'action']),
    status: z.enum(RUN_STATUSES),
    reason: reason.optional(),
    acceptedBy,
    preview: z.string().describe('The start of the question.'),
    createdAt: time,
    finishedAt: time.optional(),
    attempts: z.number().optional(),
    durationMs: z.number().optional(),
    usage: Usage.optional(),
  })
  .meta({ id: 'RunSummary' });

export const RunList = z.object({ items: z.array(RunSummary), next }).meta({ id: 'RunList' });

export const RunListQuery = z.strictObject({
  status: z.enum(RUN_STATUSES).optional(),
  policy: policyName,
  version: z.string().optional(),
  q: z.string().max(500).optional().describe('Words that must all stand in the question or the answer, in any order.'),
  since: instant.describe('Runs that began at or after this time.'),
  until: lastInstant.describe('Runs that began at or before this time. A date includes its day, in UTC.'),
  'metadata.KEY': z.string().optional().describe('A value in the metadata, as in `metadata.customer.id=42`.'),
  ...PAGE_FIELDS,
});

export const RunHeaders = z.object({
  prefer: z.string().optional().describe('`respond-async` queues the run, and gives 202 with its id.'),
  'idempotency-key': z.string().min(1).max(255).optional().describe('The same key and body give the first run again.'),
});
