import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';

/** As `context.json`, for the busy routes: it writes to Node's own response, and so spares a web stream. */
export function sendJson(
  context: Context,
  body: object,
  status = 200,
  headers: Readonly<Record<string, string>> = {},
): Response {
  const text = JSON.stringify(body);
  const { outgoing } = context.env as HttpBindings;
  for (const [name, value] of Object.entries(headers)) outgoing.setHeader(name, value);
  outgoing.statusCode = status;
  outgoing.setHeader('content-type', 'application/json').end(text);
  return RESPONSE_ALREADY_SENT;
}

/** The status and the run's id of a reply, whether `sendJson` has sent it or it is still to go. */
export function sentOf(context: Context): { status: number; runId?: string } {
  if (context.res !== RESPONSE_ALREADY_SENT) {
    return { status: context.res.status, runId: context.res.headers.get('x-veridict-run-id') ?? undefined };
  }
  const { outgoing } = context.env as HttpBindings;
  return { status: outgoing.statusCode, runId: outgoing.getHeader('x-veridict-run-id') as string | undefined };
}
