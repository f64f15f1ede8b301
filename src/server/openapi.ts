import { createRequire } from 'node:module';
import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Answer, Description } from './endpoint.js';
import { Problem } from './schemas/parts.js';

type Answers = Description['answers'];

const refused = (description: string): Answer => ({ description, schema: Problem });

const RETRY = { 'retry-after': 'Seconds to wait.' };

const WITH_KEY: Answers = {
  400: refused('The request is not valid.'),
  401: refused('The key is missing or wrong.'),
  403: refused(
    'The key is not a reviewer\'s or may not use this policy, or a server without keys was sent a foreign "Host" or "Origin".',
  ),
  429: { ...refused("The key's rate limit is reached, or the queue is full."), headers: RETRY },
  503: { ...refused('The store is not available.'), headers: RETRY },
};

const WITH_BODY: Answers = { 413: refused('The body is larger than 1 MiB.'), 415: refused('The body is not JSON.') };

/** The API's description, as OpenAPI 3.1. */
export function openApiDocument(routes: readonly Description[]): object {
  const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent('securitySchemes', 'key', { type: 'http', scheme: 'bearer' });
  for (const route of routes) app.openAPIRegistry.registerPath(configOf(route));
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: { title: 'Veridict', version, description: 'Answers that have passed their judges, and their review.' },
  });
}

function configOf(route: Description): RouteConfig {
  const { method, path, operationId, summary, role, body, query, headers } = route;
  const answers = { ...(role ? WITH_KEY : {}), ...(body ? WITH_BODY : {}), ...route.answers };
  const responses = Object.entries(answers).map(([status, answer]) => [status, responseOf(answer)]);
  const request = {
    query,
    headers,
    params: path.includes('{id}') ? z.object({ id: z.string() }) : undefined,
    body: body && { required: true, content: { 'application/json': { schema: body } } },
  };
  return {
    method,
    path,
    operationId,
    summary,
    ...(role === 'reviewer' && { description: "It needs a reviewer's key." }),
    security: role ? [{ key: [] }] : [],
    request: request as RouteConfig['request'],
    responses: Object.fromEntries(responses),
  };
}

function responseOf({ description, schema, type = 'application/json', events, headers }: Answer): object {
  const described = Object.entries(headers ?? {}).map(([name, holds]) => [
    name,
    { description: holds, schema: { type: 'string' } },
  ]);
  return {
    description,
    ...(headers && { headers: Object.fromEntries(described) }),
    ...(schema && { content: { [type]: { schema }, ...(events && { 'text/event-stream': { schema: events } }) } }),
  };
}
