import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import type { Context, MiddlewareHandler } from 'hono';
import { isRecord, withoutAbsent } from '../core/record.js';
import { Refusal } from './refusal.js';
import type { Service } from './service.js';

const JSON_TYPE = 'application/json';
const MAX_BODY_BYTES = 2 ** 20;
const MAX_DEPTH = 64;
// Each value is validated, copied and masked by itself, and 1 MiB of tiny ones would hold up all else for seconds.
const MAX_VALUES = 50_000;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Middleware that reads a JSON body within the limits of size and nesting, for the route's validator. */
export function readBody(limitFor?: (service: Service) => number | undefined): MiddlewareHandler {
  return async (context, next) => {
    const value = await objectIn(context, limitFor?.(context.get('service')));
    // The request's stream is spent, and the validator refuses some spellings of the type, such as a last semicolon.
    context.req.json = async <T>() => value as T;
    if (context.req.header('content-type') !== JSON_TYPE) context.req.raw.headers.set('content-type', JSON_TYPE);
    await next();
  };
}

/** A null field is absent. */
async function objectIn(context: Context, maxBytes = MAX_BODY_BYTES): Promise<object> {
  const isJson = /^application\/json\s*(;|$)/i.test(context.req.header('content-type') ?? '');
  if (!isJson || !/^(identity)?$/i.test(context.req.header('content-encoding') ?? '')) {
    throw new Refusal(415, 'The body must be JSON, not compressed: send "Content-Type: application/json".');
  }
  const bytes = await bytesOf((context.env as HttpBindings).incoming, maxBytes);
  let value: unknown;
  try {
    value = JSON.parse(UTF8.decode(bytes));
  } catch {
    throw new Refusal(400, 'The body is not valid JSON in UTF-8: check its quotes, commas and encoding.');
  }
  if (!isRecord(value)) throw new Refusal(400, 'The body must be an object: see /openapi.json for its fields.');
  if (countValues(value, MAX_DEPTH) > MAX_VALUES) {
    throw new Refusal(400, `The body holds more than ${MAX_VALUES} values: send fewer, or join them into texts.`);
  }
  return withoutAbsent(value);
}

function countValues(value: unknown, levels: number): number {
  if (typeof value !== 'object' || value === null) return 1;
  if (levels === 0) throw new Refusal(400, `The body nests more than ${MAX_DEPTH} deep: flatten it.`);
  return Object.values(value).reduce((count: number, inner) => count + countValues(inner, levels - 1), 1);
}

// Node's own stream is read, since a web stream over it costs more than all the rest of a request's reading.
async function bytesOf(incoming: IncomingMessage, maxBuffer: number): Promise<Buffer> {
  const tooLarge = (): Refusal =>
    new Refusal(413, `The body is larger than ${maxBuffer / 2 ** 20} MiB: send less information.`);
  if (Number(incoming.headers['content-length']) > maxBuffer) throw tooLarge();
  try {
    return await getStreamAsBuffer(incoming.iterator({ destroyOnReturn: false }), { maxBuffer });
  } catch (thrown) {
    // The rest of an oversized body is dropped as it comes: ending the stream would lose the refusal.
    incoming.resume();
    throw thrown instanceof MaxBufferError ? tooLarge() : new Refusal(400, 'The body was cut off: send it again.');
  }
}
