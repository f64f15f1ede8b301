import { fingerprintOf } from '../core/fingerprint.js';
import { type CallOptions, type ChatReply, type ChatRequest, isChatModel, type Model } from './model.js';
import { ProviderError } from './provider-error.js';

// A complaint about one schema, as opposed to structured output as such.
const THIS_SCHEMA = /compiled grammar|schema is too complex|invalid schema/i;

// How providers name each optional part of a request when they refuse it.
const NAMED_AS = {
  temperature: /temperature/i,
  maxOutputTokens:
    /max_?(?:completion_|output_?|new_)?tokens|num_predict|requested [1-9]\d* output tokens|[1-9]\d* in the completion/i,
  schema: new RegExp(
    `response_?(?:format|schema|mime)|json[_ ]?(?:schema|mode)|structured[_ ]output|output_(?:config|format)|tool_choice|${THIS_SCHEMA.source}`,
    'i',
  ),
} as const;

type Parameter = keyof typeof NAMED_AS;

const PARAMETERS = Object.keys(NAMED_AS) as Parameter[];
const JUDGES_SCHEMAS = 'the schema of any judge';
const MOST_REMEMBERED = 256;

/** Sends a request again without a parameter that the provider refused, and leaves it out from then on. */
export function withAdaptedParameters<M extends Model>(model: M): M {
  if (!isChatModel(model)) return model;
  const send = model.chat.bind(model);
  const refused = new Set<string>();

  function isRefused(parameter: Parameter, request: ChatRequest): boolean {
    if (request[parameter] === undefined) return false;
    if (parameter !== 'schema') return refused.has(parameter);
    return (request.judging === true && refused.has(JUDGES_SCHEMAS)) || refused.has(fingerprintOf(request.schema));
  }

  async function chat(given: ChatRequest, options?: CallOptions): Promise<ChatReply> {
    let request =
      refused.size === 0 ? given : PARAMETERS.filter((parameter) => isRefused(parameter, given)).reduce(without, given);
    const learned: string[] = [];
    for (;;) {
      try {
        const reply = await send(request, options);
        // Only success shows that the parameter was the cause.
        for (const lesson of learned) if (refused.size < MOST_REMEMBERED) refused.add(lesson);
        return reply;
      } catch (error) {
        const parameter = error instanceof ProviderError && blamed(error, request);
        if (!parameter) throw error;
        // A token limit that does not fit beside one long prompt may well fit beside the next.
        if (error.code === 'bad_request' && !given.relayed) learned.push(lessonOf(parameter, error, given));
        request = without(request, parameter);
      }
    }
  }
  return { ...model, chat };
}

/** A generator's schema is the user's own, and its refusal says nothing about the plain ones of judges. */
function lessonOf(parameter: Parameter, { details }: ProviderError, { judging, schema }: ChatRequest): string {
  if (parameter !== 'schema') return parameter;
  return judging && !THIS_SCHEMA.test(details.detail ?? '') ? JUDGES_SCHEMAS : fingerprintOf(schema);
}

function blamed({ details: { status, detail = '' } }: ProviderError, request: ChatRequest): Parameter | undefined {
  if (status !== 400 && status !== 422) return undefined;
  return PARAMETERS.find((parameter) => request[parameter] !== undefined && NAMED_AS[parameter].test(detail));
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
