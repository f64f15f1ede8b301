import { Hono } from 'hono';
import { messageOf } from '../core/errors.js';
import type { Assistant } from '../loop/self-evaluating.js';
import { admit } from './access.js';
import type { Keys } from './keys.js';
import { Refusal } from './refusal.js';
import { supportRoute } from './support-route.js';

export function createApp(assistant: Assistant<unknown>, keys: Keys): Hono {
  return new Hono()
    .get('/healthz', (context) => context.json({ status: 'ok' }))
    .use(admit(keys))
    .post('/support/evaluate', supportRoute(assistant))
    .notFound((context) => context.json({ message: 'There is no such route: use POST /support/evaluate.' }, 404))
    .onError((error, context) => {
      if (error instanceof Refusal) return context.json({ message: error.message }, error.status);
      if (!context.req.raw.signal.aborted)
        process.emitWarning(`A request failed: ${messageOf(error)}`, 'VeridictWarning');
      return context.json({ message: "The server failed: see the server's log." }, 500);
    });
}
