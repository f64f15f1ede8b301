import { createRoute, type RouteConfig } from '@hono/zod-openapi';
import type { Context, Handler, MiddlewareHandler } from 'hono';
import { z } from 'zod';
import type { Principal, Role } from './access.js';
import { readBody } from './body.js';
import { limitedTo } from './limited.js';
import { Problem } from './schemas/parts.js';
import type { Service } from './service.js';
import { validated } from './validated.js';

export interface Answer {
  readonly description: string;
  readonly schema?: z.ZodType;
  /** Default: `application/json`. */
  readonly type?: string;
  /** The data of its events, if it can also come as a stream. */
  readonly events?: z.ZodType;
  /** What each of the reply's own headers holds, by name. */
  readonly headers?: Readonly<Record<string, string>>;
}

export type Answers = Readonly<Record<number, Answer>>;

interface Description<Body, Query, Headers> extends Pick<RouteConfig, 'method' | 'path' | 'operationId' | 'summary'> {
  /** Absent if it needs no key. */
  readonly role?: Role;
  readonly body?: Body;
  /** In place of the usual limit of 1 MiB. */
  maxBodyBytes?(service: Service): number | undefined;
  readonly query?: Query;
  readonly headers?: Headers;
  /** Beyond the refusals that follow from its role and its body. */
  readonly answers: Answers;
}

/** The app sets `service` for every request, and a route with a role sets `principal`. */
export interface ServiceEnv {
  Variables: { service: Service; principal: Principal };
}

type Input<Body, Query, Headers> = ServiceEnv['Variables'] & { id: string; body: Body; query: Query; headers: Headers };

/** An entry for `OpenAPIHono.openapiRoutes`, which routes, validates and describes it. */
export interface Endpoint {
  readonly route: RouteConfig;
  readonly handler: Handler<ServiceEnv>;
  hook(result: { success: boolean; target: string; data?: unknown }): void;
}

const refused = (description: string): Answer => ({ description, schema: Problem });

const WITH_KEY: Answers = {
  400: refused('The request is not valid.'),
  401: refused('The key is missing or wrong.'),
  403: refused(
    'The key is not a reviewer\'s or may not use this policy, or a server without keys was sent a foreign "Host" or "Origin".',
  ),
  429: {
    ...refused("The key's rate limit is reached, or the queue is full."),
    headers: { 'retry-after': 'Seconds to wait.' },
  },
  503: { ...refused('The store is not available.'), headers: { 'retry-after': 'Seconds to wait.' } },
};

const WITH_BODY: Answers = { 413: refused('The body is larger than 1 MiB.'), 415: refused('The body is not JSON.') };

/** A route whose handler runs only for an admitted, valid request. */
export function endpoint<Body extends z.ZodType, Query extends z.ZodObject, Headers extends z.ZodObject>(
  { role, body, maxBodyBytes, query, headers, answers, ...operation }: Description<Body, Query, Headers>,
  handle: (
    context: Context,
    input: Input<z.output<Body>, z.output<Query>, z.output<Headers>>,
  ) => Response | Promise<Response>,
): Endpoint {
  const all = Object.entries({ ...(role && WITH_KEY), ...(body && WITH_BODY), ...answers });
  const route = createRoute({
    ...operation,
    ...(role === 'reviewer' && { description: "It needs a reviewer's key." }),
    security: role ? [{ key: [] }] : [],
    middleware: [...(role ? [admitting(role)] : []), ...(body ? [readBody(maxBodyBytes)] : [])],
    request: {
      query: query && z.preprocess((given) => described(query, given as object), query as z.ZodType),
      headers,
      params: operation.path.includes('{id}') ? z.object({ id: z.string() }) : undefined,
      body: body && { required: true, content: { 'application/json': { schema: body } } },
    },
    responses: Object.fromEntries(all.map(([status, answer]) => [status, responseOf(answer)])),
  });
  return {
    route,
    // The library's own messages name no remedy, so what it refuses is read again for ours.
    hook({ success, target, data }) {
      if (success) return;
      if (target === 'query' && query) validated(query, described(query, data as object), 'parameter');
      if (target === 'header' && headers) validated(headers, data, 'header');
      if (target === 'json' && body) validated(body, data, 'field');
    },
    handler(context) {
      const valid = (target: string) => context.req.valid(target as never);
      const given = {
        id: context.req.param('id') ?? '',
        body: valid('json'),
        query: valid('query'),
        headers: valid('header'),
      };
      return handle(context, { ...context.var, ...given });
    },
  };
}

function admitting(role: Role): MiddlewareHandler<ServiceEnv> {
  return async (context, next) => {
    const service = context.get('service');
    const principal = service.access.admit(context, role);
    context.set('principal', principal);
    if (principal.policies) {
      const asked = { id: context.req.param('id'), policy: context.req.query('policy') };
      context.set('service', await limitedTo(service, principal.policies, asked));
    }
    await next();
  };
}

/**
 * Of a repeated parameter the first counts. One such as `metadata.KEY` stands for any with that prefix, and the handler
 * reads those itself.
 */
function described({ shape }: z.ZodObject, given: object): Record<string, unknown> {
  const isOpen = (name: string): boolean => name.includes('.') && Object.hasOwn(shape, name.replace(/\..+/s, '.KEY'));
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (isOpen(name) ? [] : [[name, [value].flat()[0]]])),
  );
}

function responseOf({
  description,
  schema,
  type = 'application/json',
  events,
  headers,
}: Answer): RouteConfig['responses'][number] {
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
