import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { ChatModel } from '../../models/model.js';
import { type Endpoint, endpoint } from '../endpoint.js';
import type { Monitor } from '../observe/monitor.js';
import { Refusal, refusalOf } from '../refusal.js';
import { sendJson } from '../send.js';
import { findPolicy, policyNamed, type Service } from '../service.js';
import { completionBody, completionEvents, headersOf } from './completion.js';
import { turnsOf } from './conversation.js';
import { failureOf, sendFailure } from './errors.js';
import { exchange } from './exchange.js';
import { replyTo } from './reply.js';
import { CompletionRequest } from './request.js';
import { settingsOf, wantsJson } from './settings.js';

const OpenAiError = z.object({
  error: z.object({ message: z.string(), type: z.string(), code: z.string().nullable(), param: z.null() }),
});

const ERRORS = {
  400: 'The request is not valid, or no answer was accepted (the type is then answer_not_accepted).',
  401: 'The key is missing or wrong.',
  413: 'The body is larger than 1 MiB.',
  415: 'The body is not JSON.',
  429: "The key's rate limit is reached, or the queue is full.",
  502: 'The generator or a judge failed.',
  503: 'The store is not available.',
  504: 'The run missed its deadline.',
};

const MARK_HEADERS = {
  'x-veridict-run-id': "The stored run's id. A turn of tool calls alone has none.",
  'x-veridict-status': "The outcome's status, or TOOL_CALLS.",
  'x-veridict-reason': "The outcome's reason.",
  'x-veridict-policy': "The policy's name, percent-encoded.",
  'x-veridict-mode': '`enforce` or `shadow`.',
  'x-veridict-fallback': '`true`, if the text is the fallback message.',
};

// OpenAI's clients show an error's message only if it has their shape.
const WRONG_PATHS = {
  '/chat/completions': 'end the base URL with /v1',
  '/v1/responses': 'the Responses API is not served, so use chat completions',
};

function errors(...statuses: (keyof typeof ERRORS)[]): Endpoint['answers'] {
  return Object.fromEntries(statuses.map((status) => [status, { description: ERRORS[status], schema: OpenAiError }]));
}

/** For the API's description. Mount them with `proxyRoutes`, which gives their errors OpenAI's shape. */
export const PROXY_ENDPOINTS: readonly Endpoint[] = [
  endpoint(
    {
      method: 'post',
      path: '/v1/chat/completions',
      operationId: 'createChatCompletion',
      summary: "OpenAI's chat completions, answered only with accepted text",
      role: 'caller',
      body: CompletionRequest,
      answers: {
        200: {
          description: 'A chat completion, or its chunks as server-sent events.',
          schema: z.looseObject({}),
          headers: MARK_HEADERS,
        },
        ...errors(400, 401, 413, 415, 429, 502, 503, 504),
      },
    },
    (context, { service, principal, body }) => complete(context, service, principal.owner, body),
  ),
  endpoint(
    {
      method: 'get',
      path: '/v1/models',
      operationId: 'listModels',
      summary: "The policies, as OpenAI's list of models",
      role: 'caller',
      answers: { 200: { description: 'The default comes first.', schema: z.looseObject({}) }, ...errors(401, 429) },
    },
    (context, { service }) => {
      const data = service.policies.map(({ name }) => ({
        id: name,
        object: 'model',
        created: 0,
        owned_by: 'veridict',
      }));
      return context.json({ object: 'list', data });
    },
  ),
];

/** The OpenAI-compatible proxy, for `app.route('/', ...)`. */
export function proxyRoutes(service: Service & { readonly observer: Monitor }): Hono {
  const app = new Hono();
  for (const { mount } of PROXY_ENDPOINTS) mount(app, service);
  for (const [path, remedy] of Object.entries(WRONG_PATHS)) {
    app.post(path, () => {
      throw new Refusal(404, `There is no such route: ${remedy}.`);
    });
  }
  return app.onError((thrown, context) => {
    const refusal = refusalOf(thrown);
    if (refusal.status >= 500) service.observer.failed('A request failed.', thrown);
    return sendFailure(context, failureOf(refusal), refusal.headers);
  });
}

async function complete(context: Context, service: Service, owner: string, body: CompletionRequest): Promise<Response> {
  // An application that changed only its base URL still sends its old model's name.
  const policy = findPolicy(service, body.model ?? '') ?? policyNamed(service);
  const turns = turnsOf(body.messages);
  const settings = settingsOf(body, policy);
  const exchanged = await exchange(service, { owner, policy, turns, settings, signal: context.req.raw.signal });
  const { outcome, runId, usage, reply: last } = exchanged;

  const reply = replyTo(exchanged, policy, wantsJson(settings));
  const headers = headersOf(reply.mark);
  // The loop has retried all that is worth it, and a client's retry would pay for every attempt again.
  if ('failure' in reply) return sendFailure(context, reply.failure, { ...headers, 'x-should-retry': 'false' });
  if (reply.said.toolCalls && last)
    (service.observer as Monitor).calledTools(policy.name, reply.said.toolCalls.length, last.usage);
  const model = last?.model ?? (policy.loop.generate as ChatModel).id;
  const completion = { ...reply.said, id: runId ?? outcome.id, model, usage, mark: reply.mark };
  if (!body.stream) return sendJson(context, completionBody(completion), 200, headers);
  const events = completionEvents(completion, body.stream_options?.include_usage === true);
  return context.body(events, 200, { ...headers, 'content-type': 'text/event-stream; charset=utf-8' });
}
