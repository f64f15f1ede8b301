import { z } from 'zod';
import { ON_FAIL } from '../../core/criterion.js';
import type { Judgment } from '../../core/judgment.js';

type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

/** The type of a reply that has this schema. */
export type Reply<Schema extends z.ZodType> = Frozen<z.output<Schema>>;

export const time = z.string().meta({ format: 'date-time' });

export const Problem = z.object({ message: z.string().describe('The cause and the remedy.') }).meta({ id: 'Problem' });

export const Usage = z.object({ inputTokens: z.number(), outputTokens: z.number() }).meta({ id: 'Usage' });

const Evidence = z.union(
  [z.string(), z.strictObject({ id: z.string().optional(), text: z.string() })],
  'must be text, or { id, text }',
);

const Message = z.strictObject({ role: z.string(), content: z.string() });

const AnyMessage = z
  .union([Message, z.looseObject({})], 'must be a message, such as { role, content }')
  .refine((message) => message.role !== 'user' || 'content' in message || 'parts' in message, {
    path: ['content'],
    message: 'is missing: send text',
  });

const DOCUMENTS = [z.looseObject({ pageContent: z.string() }), z.looseObject({ page_content: z.string() })] as const;

const ToolCall = z.strictObject({
  name: z.string(),
  arguments: z.unknown().optional(),
  result: z.unknown().optional(),
  ok: z.boolean(),
});

/** What a request may put into a context. It has no `workspace` and no `criteria`: those are the policy's to choose. */
export const CONTEXT_FIELDS = {
  input: z.string().optional().describe("The question, or the agent's goal."),
  evidence: z
    .array(z.union([...Evidence.options, ...DOCUMENTS], 'must be text, or { id, text }'))
    .optional()
    .describe("What the answer may rely on: texts, or LangChain's documents."),
  messages: z
    .array(AnyMessage)
    .optional()
    .describe('The conversation, as OpenAI, Anthropic, the AI SDK or LangChain writes it.'),
  toolCalls: z.array(ToolCall).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
};

export const EXPECTED_FIELDS = {
  expected: z.string().optional().describe('The right answer, for `matches-expected`. No generator sees it.'),
  expectedToolCalls: z.array(z.strictObject({ name: z.string(), arguments: z.unknown().optional() })).optional(),
};

export const StoredRequest = z
  .object({
    ...CONTEXT_FIELDS,
    ...EXPECTED_FIELDS,
    evidence: z.array(Evidence).optional(),
    messages: z.array(Message).optional(),
  })
  .meta({ id: 'StoredRequest' });

const Score = z.union([
  z.object({ kind: z.literal('boolean'), value: z.boolean() }),
  z.object({ kind: z.literal('numerical'), value: z.number(), min: z.number(), max: z.number() }),
  z.object({ kind: z.literal('categorical'), value: z.string(), allowed: z.array(z.string()) }),
]);

export const JUDGMENT_FIELDS = {
  name: z.string(),
  status: z.enum(['PASS', 'FAIL', 'ABSTAIN', 'ERROR']),
  reasoning: z.string(),
  score: Score.optional(),
  checks: z.array(z.lazy((): z.ZodType => JudgmentSchema)),
  criterionId: z.string().optional(),
  onFail: z.enum(ON_FAIL).optional(),
  code: z.string().optional(),
  preferred: z.literal(true).optional().describe('In a stored run: the judge could not have blocked the draft.'),
  weight: z.number().optional(),
  durationMs: z.number().optional(),
  model: z.string().optional(),
  usage: Usage.optional(),
  probability: z.number().optional(),
  span: z.object({ start: z.number(), end: z.number() }).optional().describe('In UTF-16 units of the judged text.'),
  passage: z.object({ id: z.string().optional(), text: z.string() }).optional(),
};

export const JudgmentSchema = z.object(JUDGMENT_FIELDS).meta({ id: 'Judgment' }) as unknown as z.ZodType<Judgment>;

export const role = z.enum(['caller', 'reviewer']);

export const policyName = z.string().optional().describe("A policy's name.");

const dateOrTime = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  'must be a time such as 2025-03-01T12:00:00Z, or a date',
);

export const instant = dateOrTime.transform((text) => new Date(text)).optional();

/** The end of a period. A date stands for the whole of its day. */
export const lastInstant = dateOrTime
  .transform((text) => new Date(text.includes('T') ? text : `${text}T23:59:59.999Z`))
  .optional();

export const PAGE_FIELDS = {
  limit: z.coerce.number().int().min(1).max(200).optional().describe('Default: 50.'),
  cursor: z.string().optional().describe('The `next` of the page before.'),
};

export const next = z.string().optional().describe('The cursor of the next page. Absent on the last.');
