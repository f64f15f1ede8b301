import { createRequire } from 'node:module';
import type { HttpBindings } from '@hono/node-server';
import { OpenAPIHono } from '@hono/zod-openapi';
import { refuseForeign } from './access.js';
import type { ServiceEnv } from './endpoint.js';
import { metricsEndpoint } from './observe/metrics-route.js';
import { observeRequests } from './observe/requests.js';
import type { OpenService } from './open.js';
import { proxyRoutes } from './proxy/routes.js';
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
export function createApp(service: OpenService): OpenAPIHono<ServiceEnv> {
  const app = new OpenAPIHono<ServiceEnv>();
  app.use(observeRequests(service.observer));
  app.use((context, next) => {
    const { outgoing } = context.env as HttpBindings;
    outgoing.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
    context.set('service', service);
    return next();
  });
  if (!service.access.hasKeys) app.use(refuseForeign);
  app.openapiRoutes([...ENDPOINTS, metricsEndpoint(service.observer)]);
  app.openapiRoutes(PAGE_ENDPOINTS.map((own) => ({ ...own, route: { ...own.route, hide: true } })));
  app.route('/', proxyRoutes(service));
  app.route('/', webRoutes());

  app.openAPIRegistry.registerComponent('securitySchemes', 'key', { type: 'http', scheme: 'bearer' });
  let document: object | undefined;
  app.get('/openapi.json', (context) => {
    const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
    const info = {
      title: 'Veridict',
      version,
      description: 'Answers that have passed their judges, and their review.',
    };
    document ??= app.getOpenAPI31Document({ openapi: '3.1.0', info });
    return context.json(document);
  });

  app.notFound((context) => context.json({ message: 'There is no such route: see /openapi.json.' }, 404));
  app.onError((error, context) => {
    const { status, message, headers } = refusalOf(error);
    if (status >= 500) service.observer.failed('A request failed.', error);
    return context.json({ message }, status, headers);
  });
  return app;
}
