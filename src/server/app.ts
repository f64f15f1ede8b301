import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { refuseForeign } from './access.js';
import { metricsEndpoint } from './observe/metrics-route.js';
import { observeRequests } from './observe/requests.js';
import type { OpenService } from './open.js';
import { proxyEndpoints, proxyRoutes } from './proxy/routes.js';
import { refusalOf } from './refusal.js';
import { ACTION_ENDPOINTS } from './routes/actions.js';
import { HISTORY_ENDPOINTS } from './routes/history.js';
import { JUDGMENT_ENDPOINT } from './routes/judgments.js';
import { LABEL_ENDPOINTS } from './routes/labels.js';
import { OVERVIEW_ENDPOINTS } from './routes/overview.js';
import { PAGE_ENDPOINTS } from './routes/page.js';
import { REVIEW_ENDPOINTS } from './routes/reviews.js';
import { RUN_ENDPOINTS } from './routes/runs.js';
import { webRoutes } from './web.js';

const ENDPOINTS = [
  ...RUN_ENDPOINTS,
  JUDGMENT_ENDPOINT,
  ...ACTION_ENDPOINTS,
  ...REVIEW_ENDPOINTS,
  ...LABEL_ENDPOINTS,
  ...HISTORY_ENDPOINTS,
  ...OVERVIEW_ENDPOINTS,
];

/** All routes. Nothing here asks for a key: each route that needs one calls `service.access.admit`. */
export function createApp(service: OpenService): Hono {
  const endpoints = [...ENDPOINTS, metricsEndpoint(service.observer)];
  const proxy = proxyEndpoints();
  const app = new Hono();
  app.use(observeRequests(service.observer));
  app.use((context, next) => {
    const { outgoing } = context.env as HttpBindings;
    outgoing.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    return next();
  });
  if (!service.access.hasKeys) app.use(refuseForeign);
  for (const { mount } of [...endpoints, ...PAGE_ENDPOINTS]) mount(app, service);
  app.route('/', proxyRoutes(service, proxy));
  app.route('/', webRoutes());

  let document: Promise<object> | undefined;
  app.get('/openapi.json', async (context) => {
    document ??= import('./openapi.js').then(({ openApiDocument }) => openApiDocument([...endpoints, ...proxy]));
    return context.json(await document);
  });

  return app
    .notFound((context) => context.json({ message: 'There is no such route: see /openapi.json.' }, 404))
    .onError((error, context) => {
      const { status, message, headers } = refusalOf(error);
      if (status >= 500) service.observer.failed('A request failed.', error);
      return context.json({ message }, status, headers);
    });
}
