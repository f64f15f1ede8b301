import { abortError } from '../core/deadline.js';
import { messageOf, VeridictError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { isRecord, withoutAbsent } from '../core/record.js';
import { addUsage } from '../core/usage.js';
import { callOf, signatureOf } from './ai-sdk-prompt.js';
import { brokenOff } from './broken-stream.js';
import { firstAlternatives } from './logprobs.js';
import type { ChatModel, ChatReply, ChatRequest } from './model.js';
import {
  type FaultSubject,
  httpFault,
  networkFault,
  ProviderError,
  protocolFault,
  quotable,
  type ReplyHeaders,
} from './provider-error.js';
import { mayCallTools, readEnding, readToolCall } from './tools.js';

/** A language model of the Vercel AI SDK, specification v2 or later. */
export interface AiSdkModel {
  readonly specificationVersion?: string;
  readonly provider: string;
  readonly modelId: string;
  doGenerate(options: never): PromiseLike<unknown>;
  doStream?(options: never): PromiseLike<unknown>;
}

// OpenAI's Responses API refuses a lower limit.
const LEAST_RESPONSES_TOKENS = 16;

/** The chat port over an AI SDK model, without time-outs or retries. */
export function fromAiSdk(model: AiSdkModel, subject: FaultSubject = { id: idOf(model) }): ChatModel {
  return {
    id: subject.id,
    fingerprint: fingerprintOf('ai-sdk', model.provider, model.modelId, addressOf(model)),
    async chat(request, { signal, onText } = {}) {
      try {
        const { topLogprobs } = request;
        const asking = topLogprobs === undefined ? {} : askingForLogprobs(model, request);
        const call = callOf(request, vendorOf(model), signal, model.specificationVersion);
        const result =
          onText && model.doStream
            ? await gatherResult(subject, await model.doStream(call as never), onText, signal)
            : await model.doGenerate({ ...call, ...asking } as never);
        const reply = readResult(subject, model, request, result);
        return topLogprobs === undefined ? reply : { ...reply, logprobs: logprobsOf(result) };
      } catch (thrown) {
        throw signal?.aborted ? abortError(signal) : faultOf(subject, thrown);
      }
    },
  };
}

/** What every kind of AI SDK model says of itself. */
export type AiSdkIdentity = Omit<AiSdkModel, 'doGenerate'>;

export function idOf(model: AiSdkIdentity): string {
  return `${vendorOf(model)}:${model.modelId}`;
}

function vendorOf({ provider }: AiSdkIdentity): string {
  return String(provider).split('.')[0] as string;
}

// The specification has no field for the server's address, but the SDK's own providers keep it in one of two places.
export function addressOf(model: AiSdkIdentity): unknown {
  const { config } = model as { config?: unknown };
  if (!isRecord(config)) return undefined;
  try {
    return typeof config.url === 'function' ? config.url({ path: '', modelId: model.modelId }) : config.baseURL;
  } catch {
    return undefined;
  }
}

// The specification has no logprobs. OpenAI's provider has an option, and the compatible one passes fields through.
function askingForLogprobs(model: AiSdkModel, { topLogprobs: count, sampling }: ChatRequest): object {
  const own = withoutAbsent({ logprobs: count, reasoningEffort: sampling?.reasoningEffort });
  const passedThrough = { [vendorOf(model)]: { logprobs: true, top_logprobs: count } };
  return {
    providerOptions: { ...passedThrough, openai: own, azure: own },
    ...(String(model.provider).endsWith('.responses') && { maxOutputTokens: LEAST_RESPONSES_TOKENS }),
  };
}

function logprobsOf(result: unknown): ChatReply['logprobs'] {
  const { providerMetadata, response } = result as { providerMetadata?: object; response?: { body?: unknown } };
  const reported = Object.values(providerMetadata ?? {}).map((metadata) => metadata?.logprobs);
  const body = response?.body as { choices?: { logprobs?: { content?: unknown } }[] } | undefined;
  // The Responses API has a list of tokens for each part of the text.
  return firstAlternatives([reported.find(Array.isArray) ?? body?.choices?.[0]?.logprobs?.content].flat(2));
}

/** What `doGenerate` would have given, from the parts of `doStream`. */
async function gatherResult(
  subject: FaultSubject,
  opened: unknown,
  onText: (text: string) => void,
  signal: AbortSignal | undefined,
): Promise<object> {
  const calls: unknown[] = [];
  let text = '';
  let response: unknown;
  let finish: Record<string, unknown> | undefined;
  const write = (part: Record<string, unknown>): void => {
    if (part.type === 'error') throw streamFault(subject, part.error);
    if (part.type === 'tool-call') calls.push(part);
    if (part.type === 'response-metadata') response = part;
    if (part.type === 'finish') finish = part;
    if (part.type !== 'text-delta' || typeof part.delta !== 'string' || part.delta === '') return;
    text += part.delta;
    onText(part.delta);
  };
  await (opened as { stream: ReadableStream }).stream.pipeTo(new WritableStream({ write }), { signal });
  // Most providers close a stream that was cut with a `finish` of their own, which has no reason.
  if (!finishWord(finish?.finishReason)) throw brokenOff(subject);
  return { ...finish, response, content: [{ type: 'text', text }, ...calls] };
}

/** A stream's error part holds an `Error`, or the vendor's own report. */
function streamFault(subject: FaultSubject, error: unknown): unknown {
  return error instanceof Error ? error : httpFault(subject, 502, {}, JSON.stringify({ error }));
}

function readResult(subject: FaultSubject, model: AiSdkModel, request: ChatRequest, result: unknown): ChatReply {
  if (!isRecord(result) || !Array.isArray(result.content)) throw protocolFault(subject, 'no content');
  const texts = result.content.filter((part) => isRecord(part) && part.type === 'text');
  const calls = (mayCallTools(request) ? result.content : [])
    .filter((part) => isRecord(part) && part.type === 'tool-call')
    .map((part) => ({
      ...readToolCall(subject, part.toolCallId, part.toolName, part.input),
      ...signatureOf(part.providerMetadata),
    }));
  const counts = isRecord(result.usage) ? result.usage : {};
  const usage = addUsage({ inputTokens: total(counts.inputTokens), outputTokens: total(counts.outputTokens) });
  const { modelId, body } = isRecord(result.response) ? result.response : {};
  // Google's provider leaves the version in the raw body.
  const version = modelId ?? (isRecord(body) && body.modelVersion);
  return {
    text: texts.map((part) => part.text).join(''),
    ...readEnding(subject, finishWord(result.finishReason), usage, calls),
    usage,
    model: typeof version === 'string' && version ? version : model.modelId,
  };
}

/** v2 gives a word; later versions give `{ unified, raw }`, where only `raw` explains an `other`. */
export function finishWord(reason: unknown): unknown {
  if (isRecord(reason)) return reason.unified === 'other' ? reason.raw : reason.unified;
  return reason === 'unknown' ? undefined : reason;
}

/** v2 gives a number; later versions give `{ total }` beside a breakdown. */
function total(tokens: unknown): number | undefined {
  return (isRecord(tokens) ? tokens.total : tokens) as number | undefined;
}

// The SDK's error is not kept as the cause: it holds the whole request.
export function faultOf(subject: FaultSubject, thrown: unknown): VeridictError {
  if (thrown instanceof VeridictError) return thrown;
  const { statusCode, responseHeaders, responseBody, isRetryable, cause } = isRecord(thrown) ? thrown : {};
  if (cause instanceof VeridictError) return cause;
  const message = messageOf(thrown);
  if (typeof statusCode === 'number' && statusCode >= 300) {
    const headers = (isRecord(responseHeaders) ? responseHeaders : {}) as ReplyHeaders;
    return httpFault(subject, statusCode, headers, typeof responseBody === 'string' ? responseBody : message);
  }
  if (isRetryable === true) return networkFault(subject, message);
  if (typeof statusCode === 'number') return protocolFault(subject, message);
  return new ProviderError('model_error', `${subject.id} failed: ${quotable(subject, message)}`);
}
