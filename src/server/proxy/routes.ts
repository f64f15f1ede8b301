import { randomUUID } from 'node:crypto';
import { OpenAPIHono } from '@hono/zod-openapi';
import type { Context } from 'hono';
import { z } from 'zod';
import { type Answers, type Endpoint, endpoint, type ServiceEnv } from '../endpoint.js';
import type { ServedPolicy } from '../policies.js';
import { Refusal, refusalOf } from '../refusal.js';
import { findPolicy, policyNamed, type Service } from '../service.js';
import { deliveryOf } from './delivery.js';
import { enforced } from './enforce.js';
import { failureOf } from './errors.js';
import { isShadow, orderOf } from './order.js';
import { chatDialogue } from './protocols/chat.js';
import { CompletionRequest } from './protocols/chat-request.js';
import { anthropicError, messagesDialogue } from './protocols/messages.js';
import { MessagesRequest } from './protocols/messages-request.js';
import { type Dialogue, openAiError } from './protocols/protocol.js';
import { recentResponses } from './protocols/recent-responses.js';
import { responsesDialogue } from './protocols/responses.js';
import { ResponsesRequest } from './protocols/responses-request.js';
import { markOf } from './reply.js';
import { shadowed } from './shadow.js';

const ERROR_FIELDS = { message: z.string(), type: z.string(), code: z.string().nullable() };
const OpenAiError = z.object({ error: z.object({ ...ERROR_FIELDS, param: z.null() }) });
const AnthropicError = z.object({ type: z.literal('error'), error: z.object(ERROR_FIELDS) });

const ERRORS: Readonly<Record<string, string>> = {
  400: 'The request is not valid, or no answer was accepted (the type is then answer_not_accepted).',
  401: 'The key is missing or wrong.',
  413: 'The body is larger than 1 MiB, or 20 MiB where a policy allows images.',
  415: 'The body is not JSON.',
  429: "The key's rate limit is reached, or the queue is full.",
  502: 'The generator or a judge failed.',
  503: 'The store is not available.',
  504: 'The run missed its deadline.',
};

const MARK_HEADERS = {
  'x-veridict-run-id': "The stored run's id.",
  'x-veridict-status': "The run's status; STREAMING for a verified stream, and UNCHECKED in shadow mode.",
  'x-veridict-reason': "The outcome's reason.",
  'x-veridict-policy': "The policy's name, percent-encoded.",
  'x-veridict-mode': '`enforce` or `shadow`.',
  'x-veridict-fallback': '`true`, if the text is the fallback message.',
  'x-veridict-pending': 'The ids of the tool calls that wait for a person.',
};

// The vendors' clients show an error's message only if it has their shape.
const WRONG_PATHS = {
  '/chat/completions': 'end the base URL with /v1',
  '/responses': 'end the base URL with /v1',
  '/messages': 'end the base URL with /v1',
  '/v1/v1/messages': "leave /v1 out of the base URL, since Anthropic's client adds it",
  '/v1/messages/count_tokens': "count tokens at the generator's own vendor",
  '/v1/embeddings': "make embeddings with a second client, which keeps the vendor's base URL",
};

const WITH_IMAGES_BYTES = 20 * 2 ** 20;

function errors(schema: z.ZodType, statuses = Object.keys(ERRORS)): Answers {
  return Object.fromEntries(statuses.map((status) => [status, { description: ERRORS[status] ?? '', schema }]));
}

function proxyEndpoints(): Endpoint[] {
  const recent = recentResponses();
  const answering = (reply: string, error: z.ZodType) =>
    ({
      method: 'post',
      role: 'caller',
      maxBodyBytes: ({ policies }: Service) =>
        policies.some(({ settings }) => settings.proxy?.images) ? WITH_IMAGES_BYTES : undefined,
      answers: {
        200: { description: `${reply}, or its server-sent events.`, schema: z.looseObject({}), headers: MARK_HEADERS },
        ...errors(error),
      },
    }) as const;
  const listing = (description: string) =>
    ({
      method: 'get',
      role: 'caller',
      answers: { 200: { description, schema: z.looseObject({}) }, ...errors(OpenAiError, ['401', '429']) },
    }) as const;

  return [
    endpoint(
      {
        ...answering('A chat completion', OpenAiError),
        path: '/v1/chat/completions',
        operationId: 'createChatCompletion',
        summary: "OpenAI's chat completions, answered only with accepted text",
        body: CompletionRequest,
      },
      (context, { service, principal, body }) => answer(context, service, principal.owner, chatDialogue(body)),
    ),
    endpoint(
      {
        ...answering('A response', OpenAiError),
        path: '/v1/responses',
        operationId: 'createResponse',
        summary: "OpenAI's Responses API, answered only with accepted text",
        body: ResponsesRequest,
      },
      (context, { service, principal: { owner }, body }) =>
        answer(context, service, owner, responsesDialogue(body, owner, recent)),
    ),
    endpoint(
      {
        ...answering('A message', AnthropicError),
        path: '/v1/messages',
        operationId: 'createMessage',
        summary: "Anthropic's Messages API, answered only with accepted text",
        body: MessagesRequest,
      },
      (context, { service, principal, body }) => answer(context, service, principal.owner, messagesDialogue(body)),
    ),
    endpoint(
      {
        ...listing('The default comes first.'),
        path: '/v1/models',
        operationId: 'listModels',
        summary: "The policies, as OpenAI's and Anthropic's list of models",
      },
      (context, { service }) => {
        const data = service.policies.map(modelOf);
        return context.json({ object: 'list', data, has_more: false, first_id: data[0]?.id, last_id: data.at(-1)?.id });
      },
    ),
    endpoint(
      {
        ...listing('The policy that answers to this name.'),
        path: '/v1/models/{id}',
        operationId: 'retrieveModel',
        summary: 'A policy, as a model',
      },
      (context, { service, id }) => context.json(modelOf(policyFor(service, id))),
    ),
  ];
}

/** The routes for OpenAI's and Anthropic's clients, for `app.route('/', ...)`. */
export function proxyRoutes(service: Service): OpenAPIHono<ServiceEnv> {
  const app = new OpenAPIHono<ServiceEnv>();
  app.openapiRoutes(proxyEndpoints());
  for (const [path, remedy] of Object.entries(WRONG_PATHS)) {
    app.post(path, () => {
      throw new Refusal(404, `There is no such route: ${remedy}.`);
    });
  }
  app.onError((thrown, context) => {
    const refusal = refusalFor(service, thrown);
    const isAnthropic = context.req.path.includes('/messages') || context.req.header('anthropic-version');
    return context.json(
      (isAnthropic ? anthropicError : openAiError)(failureOf(refusal)),
      refusal.status,
      refusal.headers,
    );
  });
  return app;
}

async function answer(context: Context, service: Service, owner: string, dialogue: Dialogue): Promise<Response> {
  const { request } = dialogue;
  const policy = policyFor(service, request.model);
  const order = orderOf(request, { id: randomUUID(), owner, policy, signal: context.req.raw.signal });
  const mark = markOf(order, isShadow(policy) ? 'UNCHECKED' : 'STREAMING');
  const delivery = deliveryOf(context, dialogue, { model: order.relay.model.id, mark });
  try {
    return await (isShadow(policy) ? shadowed : enforced)(service, order, delivery);
  } catch (thrown) {
    if (!delivery.hasBegun()) throw thrown;
    return delivery.end({ mark: { ...mark, status: 'FAILED' }, failure: failureOf(refusalFor(service, thrown)) });
  }
}

function refusalFor({ observer }: Service, thrown: unknown): Refusal {
  const refusal = refusalOf(thrown);
  if (refusal.status >= 500) observer.failed('A request failed.', thrown);
  return refusal;
}

/** An application that changed only its base URL still sends its old model's name. */
function policyFor(service: Service, model = ''): ServedPolicy {
  return findPolicy(service, model) ?? policyNamed(service);
}

function modelOf({ name }: ServedPolicy): { readonly id: string } {
  const forOpenAi = { id: name, object: 'model', created: 0, owned_by: 'veridict' };
  const forAnthropic = { type: 'model', display_name: name, created_at: new Date(0).toISOString() };
  return { ...forOpenAi, ...forAnthropic };
}
