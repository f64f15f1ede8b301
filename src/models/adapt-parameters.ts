import { type CallOptions, type ChatReply, type ChatRequest, isChatModel, type Model } from './model.js';
import { ProviderError } from './provider-error.js';

// How providers name each optional part of a request when they refuse it.
const NAMED_AS = {
  temperature: /temperature/i,
  maxOutputTokens: /max_?(?:completion_|output_?|new_)?tokens|num_predict/i,
  schema:
    /response_?(?:format|schema|mime)|json[_ ]?(?:schema|mode)|structured[_ ]output|output_(?:config|format)|tool_choice/i,
} as const;

type Parameter = keyof typeof NAMED_AS;

/** Sends a request again without a parameter that the provider refused, and leaves it out from then on. */
export function withAdaptedParameters<M extends Model>(model: M): M {
  if (!isChatModel(model)) return model;
  const send = model.chat.bind(model);
  const refused = new Set<Parameter>();

  async function chat(given: ChatRequest, options?: CallOptions): Promise<ChatReply> {
    let request = [...refused].reduce(without, given);
    const learned: Parameter[] = [];
    for (;;) {
      try {
        const reply = await send(request, options);
        // Only success shows that the parameter was the cause.
        for (const parameter of learned) refused.add(parameter);
        return reply;
      } catch (error) {
        const parameter = error instanceof ProviderError && blamed(error, request);
        if (!parameter) throw error;
        // A token limit that does not fit beside one long prompt may well fit beside the next.
        if (error.code === 'bad_request' && !given.relayed) learned.push(parameter);
        request = without(request, parameter);
      }
    }
  }
  return { ...model, chat };
}

function blamed({ details: { status, detail = '' } }: ProviderError, request: ChatRequest): Parameter | undefined {
  if (status !== 400 && status !== 422) return undefined;
  const parameters = Object.keys(NAMED_AS) as Parameter[];
  return parameters.find((parameter) => request[parameter] !== undefined && NAMED_AS[parameter].test(detail));
}

function without(request: ChatRequest, parameter: Parameter): ChatRequest {
  const { [parameter]: dropped, ...rest } = request;
  if (parameter !== 'schema' || dropped === undefined) return rest;
  const order = `Reply with nothing but JSON that fits this JSON Schema:\n${JSON.stringify(dropped)}`;
  const [first, ...others] = request.messages;
  // Many chat templates take one system message only.
  const hasSystem = first?.role === 'system';
  const system = { role: 'system', content: hasSystem ? `${first.content}\n\n${order}` : order } as const;
  return { ...rest, messages: [system, ...(hasSystem ? others : request.messages)] };
}
