import type { Context } from 'hono';
import type { z } from 'zod';
import { Refusal } from './refusal.js';

const MAX_BODY_BYTES = 2 ** 20;

/** A request's JSON body, checked against a schema whose messages name the field and the remedy. */
export async function readBody<Schema extends z.ZodType>(context: Context, schema: Schema): Promise<z.output<Schema>> {
  if (!/^application\/json\s*(;|$)/i.test(context.req.header('content-type') ?? '')) {
    throw new Refusal(415, 'The body must be JSON: send "Content-Type: application/json".');
  }
  const bytes = await bytesOf(context.req.raw);
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new Refusal(400, 'The body is not valid JSON in UTF-8: check its quotes, commas and encoding.');
  }
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Refusal(400, result.error.issues.at(-1)?.message ?? 'The body is not valid.');
}

async function bytesOf(request: Request): Promise<Buffer> {
  const tooLarge = (): Refusal => new Refusal(413, 'The body is larger than 1 MiB: send less information.');
  if (Number(request.headers.get('content-length')) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling the stream would break the connection before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
