import type { CallOptions, ChatModel, ChatReply, ChatRequest } from '../model.js';
import { ProviderError } from '../provider-error.js';

const TOOLS_REFUSED = /tools with reasoning_effort are not supported/i;
const LOGPROBS_REFUSED = /logprobs\W{0,2} (?:is|are) not supported|not allowed to request logprobs/i;
const REASONING_WANTED = /reasoning[_ ]content.{0,40}(?:must be passed back|is missing)|missing .?reasoning_content/i;

/** Stands in for reasoning that is lost or withheld. DeepSeek refuses an empty one. */
export const NO_REASONING = '(omitted)';

type Way = 'as given' | 'no reasoning' | 'responses' | 'reasoning filled in';

/**
 * Chat completions for a model that reasons. OpenAI's take tools and logprobs there only with reasoning off, and some
 * cannot turn it off. DeepSeek's want their reasoning back, which a revision lacks and many clients drop.
 */
export function forReasoningModels(model: ChatModel, responses: ChatModel): ChatModel {
  const learned = new Map<string, Way>();
  const send = (way: Way, request: ChatRequest, options?: CallOptions): Promise<ChatReply> =>
    way === 'responses' ? responses.chat(request, options) : model.chat(adapted(way, request), options);

  async function chat(request: ChatRequest, options?: CallOptions): Promise<ChatReply> {
    try {
      return await send((learned.size > 0 && learned.get(kindOf(request))) || 'as given', request, options);
    } catch (refusal) {
      for (const way of waysAround(refusal, request)) {
        try {
          const reply = await send(way, request, options);
          learned.set(kindOf(request), way);
          return reply;
        } catch (error) {
          if (!isClosed(way, error)) throw error;
        }
      }
      throw refusal;
    }
  }
  return { ...model, chat };
}

function kindOf({ tools, topLogprobs, sampling }: ChatRequest): string {
  return [tools?.length, topLogprobs, sampling?.reasoningEffort].map(Boolean).join();
}

function waysAround(refusal: unknown, { sampling, topLogprobs }: ChatRequest): Way[] {
  const detail = detailOf(refusal);
  if (REASONING_WANTED.test(detail)) return ['reasoning filled in'];
  if (topLogprobs !== undefined && LOGPROBS_REFUSED.test(detail)) return ['no reasoning'];
  if (!TOOLS_REFUSED.test(detail)) return [];
  // An effort that somebody chose is kept, where the server allows that.
  return sampling?.reasoningEffort ? ['responses', 'no reasoning'] : ['no reasoning', 'responses'];
}

function isClosed(way: Way, error: unknown): boolean {
  if (way === 'responses') return error instanceof ProviderError && error.code === 'model_not_found';
  return /reasoning.effort/i.test(detailOf(error));
}

function adapted(way: Way, request: ChatRequest): ChatRequest {
  if (way === 'as given') return request;
  if (way === 'no reasoning') return { ...request, sampling: { ...request.sampling, reasoningEffort: 'none' } };
  const messages = request.messages.map((turn) =>
    turn.role !== 'assistant' || turn.vendorFields?.reasoning_content
      ? turn
      : { ...turn, vendorFields: { ...turn.vendorFields, reasoning_content: NO_REASONING } },
  );
  return { ...request, messages };
}

function detailOf(error: unknown): string {
  return (error instanceof ProviderError && error.details.detail) || '';
}
