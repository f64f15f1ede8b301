import type { Context, Hono } from 'hono';
import type { z } from 'zod';
import type { Principal, Role } from './access.js';
import { readBody } from './body.js';
import { limitedTo } from './limited.js';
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

/** A route as the API's description tells of it. The same schemas validate its requests. */
export interface Description<Body = z.ZodType, Query = z.ZodObject, Headers = z.ZodObject> {
  readonly method: 'get' | 'post' | 'delete';
  /** With `{id}` for a parameter. */
  readonly path: string;
  readonly operationId: string;
  readonly summary: string;
  /** Absent if it needs no key. */
  readonly role?: Role;
  readonly body?: Body;
  /** In place of the usual limit of 1 MiB. */
  maxBodyBytes?(service: Service): number | undefined;
  readonly query?: Query;
  readonly headers?: Headers;
  /** Beyond the refusals that follow from its role and its body. */
  readonly answers: Readonly<Record<number, Answer>>;
}

interface Input<Body, Query, Headers> {
  readonly service: Service;
  readonly principal: Principal;
  readonly id: string;
  readonly body: Body;
  readonly query: Query;
  readonly headers: Headers;
}

export interface Endpoint extends Description {
  mount(app: Hono, service: Service): void;
}

/** A route whose handler runs only for an admitted, valid request. */
export function endpoint<Body extends z.ZodType, Query extends z.ZodObject, Headers extends z.ZodObject>(
  description: Description<Body, Query, Headers>,
  handle: (
    context: Context,
    input: Input<z.output<Body>, z.output<Query>, z.output<Headers>>,
  ) => Response | Promise<Response>,
): Endpoint {
  const { method, path, role, body, query, headers } = description;
  const headerNames = Object.keys(headers?.shape ?? {});
  return {
    ...description,
    mount(app, service) {
      app.on(method, path.replace('{id}', ':id'), async (context) => {
        const { req } = context;
        const sent = Object.fromEntries(headerNames.map((name) => [name, req.header(name)]));
        const principal = role && service.access.admit(context, role);
        const id = req.param('id');
        const input = {
          service: principal?.policies
            ? await limitedTo(service, principal.policies, { id, policy: req.query('policy') })
            : service,
          principal,
          id,
          query: query && validated(query, described(query, req.query()), 'parameter'),
          headers: headers && validated(headers, sent, 'header'),
          body: body && (await readBody(context, body, description.maxBodyBytes?.(service))),
        };
        return handle(context, input as Parameters<typeof handle>[1]);
      });
    },
  };
}

/** A parameter such as `metadata.KEY` stands for any with that prefix. The handler reads those itself. */
function described({ shape }: z.ZodObject, given: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(given).filter(
      ([name]) => !Object.hasOwn(shape, name.replace(/\..+/s, '.KEY')) || !name.includes('.'),
    ),
  );
}
