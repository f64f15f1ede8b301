import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context } from 'hono';
import { refusalOf } from './refusal.js';
import type { Answered } from './run.js';
import type { Reply } from './schemas/parts.js';
import type { RunEvent } from './schemas/runs.js';
import type { Service } from './service.js';
import { outcomeView } from './views.js';

/** Well under the minute after which gateways commonly drop a silent connection. */
const KEEP_ALIVE_MS = 15_000;
const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** A client that also takes JSON keeps getting it. */
export function asksForEvents({ req }: Context): boolean {
  const accept = req.header('accept') ?? '';
  return /text\/event-stream/i.test(accept) && !/application\/json/i.test(accept);
}

/**
 * Answers with a run's server-sent events. The headers wait for the first one, so that a refusal keeps its status.
 * Nothing waits for the reader: the run ends, and frees its place in the queue, however slowly that reads.
 */
export async function streamRun(
  context: Context,
  { observer }: Service,
  start: (onText: (text: string) => void) => Promise<Answered>,
): Promise<Response> {
  const { outgoing } = context.env as HttpBindings;
  let hasText = false;
  const write = (lines: string): void => {
    if (!outgoing.headersSent) outgoing.writeHead(200, HEADERS);
    outgoing.write(lines);
  };
  const send = (event: Reply<typeof RunEvent>): void => {
    hasText ||= event.type === 'text';
    write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  };
  const keepAlive = setInterval(write, KEEP_ALIVE_MS, ': keep-alive\n\n');
  try {
    const { run, outcome } = await start((text) => send({ type: 'text', text }));
    if (!hasText && outcome.response) send({ type: 'text', text: outcome.response });
    send({ type: 'outcome', outcome: outcomeView(run, outcome) });
  } catch (thrown) {
    if (!outgoing.headersSent) throw thrown;
    const { status, message } = refusalOf(thrown);
    if (status >= 500) observer.failed('A request failed.', thrown);
    send({ type: 'error', status, message });
  } finally {
    clearInterval(keepAlive);
  }
  outgoing.end();
  return RESPONSE_ALREADY_SENT;
}
