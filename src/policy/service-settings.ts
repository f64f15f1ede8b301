import { z } from 'zod';
import { toMilliseconds } from '../core/duration.js';
import { messageOf } from '../core/errors.js';
import { compilePattern } from '../text/pattern.js';
import { duration, fraction, text } from './fields.js';
import type { Source } from './source.js';
import { readFields } from './validate.js';

export const WEBHOOK_EVENTS = ['run.reviewed', 'run.completed', 'action.reviewed', 'action.expired'] as const;

const AUDIT_FIELDS = {
  share: fraction.optional().describe("Each draft's chance of being drawn for labelling. Default: 0."),
  limit: fraction.optional().describe('The share of bad served answers above which the service warns.'),
  days: z.int().min(1).max(36_500).optional().describe('How far back the audited error rate looks. Default: 30.'),
};

const WEBHOOK_FIELDS = {
  url: text.describe('Where events are posted: an http or https address.'),
  secretEnv: text.describe('The name of the environment variable that holds the signing secret.'),
  events: z.array(z.enum(WEBHOOK_EVENTS)).min(1).optional().describe('Default: all.'),
  maxTries: z.int().min(1).max(10).optional().describe('Default: 10, over about 18 hours.'),
};

const FIELD_VALUE = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const PROXY_FIELDS = {
  mode: z
    .enum(['enforce', 'shadow'])
    .optional()
    .describe('shadow returns the first draft, and only records a verdict.'),
  fallback: text.optional().describe('What the proxy answers, in place of an error, when no draft is accepted.'),
  waitForVerdict: z.boolean().optional().describe('In shadow mode, true ends a reply only once it is judged.'),
  evidenceTag: z
    .string()
    .regex(/^[A-Za-z][\w.-]*$/, 'must be a bare name, such as context')
    .optional()
    .describe("Text between <NAME> and </NAME> in a user's message is evidence. Keep customers from writing that tag."),
  images: z.boolean().optional().describe('true passes images to the generator. No judge sees them.'),
  toolSuccess: z
    .record(z.string(), z.union([text, z.record(z.string(), z.union([FIELD_VALUE, z.array(FIELD_VALUE).min(1)]))]))
    .optional()
    .describe("By tool, or * for any other: a pattern that a success's text matches, or the values of its fields."),
};

/** The keys under `service`, which only `serve` and `worker` read. */
export const SERVICE_FIELDS = {
  mask: z.boolean().optional().describe('false stores card numbers and keys as they came. Default: true.'),
  retentionDays: z.number().positive().max(36_500).optional().describe('Runs older than this are deleted.'),
  concurrency: z.int().min(1).optional().describe('Runs at once in a process. Default: 1024; Ollama 4; embedded 1.'),
  maxWaiting: z
    .int()
    .min(0)
    .optional()
    .describe('Requests that may wait for a turn. Default: 1024; Ollama or embedded 100.'),
  approvalTimeout: duration.optional().describe('A held tool call must be approved and run within this. Default: 72h.'),
  audit: z.strictObject(AUDIT_FIELDS).optional().describe('The random draw for labelling.'),
  webhook: z.strictObject(WEBHOOK_FIELDS).optional().describe('Tells the application of reviews and queued runs.'),
  proxy: z.strictObject(PROXY_FIELDS).optional().describe("The routes for OpenAI's and Anthropic's clients."),
};

export type ServiceSettings = z.output<z.ZodObject<typeof SERVICE_FIELDS>>;

export function readServiceSettings(value: unknown, source: Source): ServiceSettings {
  // Each part is read by itself first, so that a mistyped key in it gets its line and the nearest valid key.
  for (const [key, fields] of Object.entries({ audit: AUDIT_FIELDS, webhook: WEBHOOK_FIELDS, proxy: PROXY_FIELDS })) {
    const part = (value as Record<string, unknown> | null | undefined)?.[key];
    if (part !== undefined) readFields(fields, part, { source, path: ['service', key], subject: `service.${key}` });
  }
  const settings = readFields(SERVICE_FIELDS, value ?? {}, { source, path: ['service'], subject: 'service' });
  const { audit, webhook } = settings;
  if (audit?.limit !== undefined && !audit.share) {
    throw source.error(['service', 'audit', 'limit'], 'With no draw this limit could never warn: set "share" too.');
  }
  try {
    if (settings.approvalTimeout !== undefined) toMilliseconds(settings.approvalTimeout, '"approvalTimeout"');
  } catch (thrown) {
    throw source.error(['service', 'approvalTimeout'], messageOf(thrown));
  }
  if (webhook && !isPlainHttp(webhook.url)) {
    throw source.error(['service', 'webhook', 'url'], '"url" must be an http or https address with no password in it.');
  }
  if (webhook && (!/^[A-Za-z_]\w*$/.test(webhook.secretEnv) || webhook.secretEnv.startsWith('whsec_'))) {
    const message = '"secretEnv" must name an environment variable, such as WEBHOOK_SECRET, not hold the secret.';
    throw source.error(['service', 'webhook', 'secretEnv'], message);
  }
  for (const [tool, success] of Object.entries(settings.proxy?.toolSuccess ?? {})) {
    try {
      if (typeof success === 'string') compilePattern(success);
      else if (Object.keys(success).length === 0) throw new Error('Name a field, such as { status: refunded }.');
    } catch (thrown) {
      throw source.error(['service', 'proxy', 'toolSuccess', tool], messageOf(thrown));
    }
  }
  return settings;
}

function isPlainHttp(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, username, password } = new URL(address);
  return /^https?:$/.test(protocol) && username === '' && password === '';
}
