import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { messageOf } from '../core/errors.js';
import { refuseForeign } from './access.js';
import { refusalOf } from './refusal.js';
import { JUDGMENT_ENDPOINT } from './routes/judgments.js';
import { OVERVIEW_ENDPOINTS } from './routes/overview.js';
import { REVIEW_ENDPOINTS } from './routes/reviews.js';
import { RUN_ENDPOINTS } from './routes/runs.js';
import type { Service } from './service.js';
import { webRoutes } from './web.js';

const ENDPOINTS = [...RUN_ENDPOINTS, JUDGMENT_ENDPOINT, ...REVIEW_ENDPOINTS, ...OVERVIEW_ENDPOINTS];

/** All routes. Nothing here asks for a key: each route that needs one calls `service.access.admit`. */
export function createApp(service: Service): Hono {
  const app = new Hono();
  app.use((context, next) => {
    const { outgoing } = context.env as HttpBindings;
    outgoing.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    return next();
  });
  if (!service.access.hasKeys) app.use(refuseForeign);
  for (const { mount } of ENDPOINTS) mount(app, service);
  app.route('/', webRoutes());

  let document: Promise<object> | undefined;
  app.get('/openapi.json', async (context) => {
    document ??= import('./openapi.js').then(({ openApiDocument }) => openApiDocument(ENDPOINTS));
    return context.json(await document);
  });

  return app
    .notFound((context) => context.json({ message: 'There is no such route: see /openapi.json.' }, 404))
    .onError((error, context) => {
      const { status, message, headers } = refusalOf(error);
      if (status >= 500) service.observer.warn(`A request failed: ${messageOf(error)}`);
      return context.json({ message }, status, headers);
    });
}
