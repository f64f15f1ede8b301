import { withoutAbsent } from '../../core/record.js';
import type { ChatModel, ChatRequest, ChatTool } from '../../models/model.js';
import { mayCallTools, mustCallTool } from '../../models/tools.js';
import type { ServedPolicy } from '../policies.js';
import { Refusal } from '../refusal.js';
import type { CompletionRequest } from './protocols/chat-request.js';

/** All of a request to the generator but its messages. */
export type CallSettings = Omit<ChatRequest, 'messages'>;

/** The caller's settings, with the policy's temperature as a default and its `maxOutputTokens` as a cap. */
export function settingsOf(body: CompletionRequest, { loop }: ServedPolicy): CallSettings {
  const limits = [body.max_completion_tokens ?? body.max_tokens, loop.maxOutputTokens].filter((n) => n !== undefined);
  const stop = [body.stop ?? []].flat().filter((text) => text !== '');
  return withoutAbsent({
    relayed: true,
    temperature: body.temperature ?? loop.temperature,
    maxOutputTokens: limits.length > 0 ? Math.min(...limits) : undefined,
    sampling: withoutAbsent({
      topP: body.top_p,
      topK: body.top_k,
      stop: stop.length > 0 ? stop : undefined,
      seed: body.seed,
      presencePenalty: body.presence_penalty,
      frequencyPenalty: body.frequency_penalty,
      logitBias: body.logit_bias,
      reasoningEffort: body.reasoning_effort,
      verbosity: body.verbosity,
    }),
    ...formatOf(body),
    ...toolsOf(body, loop.generate as ChatModel),
  });
}

export function wantsJson({ schema, json }: CallSettings): boolean {
  return schema !== undefined || json === true;
}

function formatOf({ response_format: format }: CompletionRequest): CallSettings {
  if (format?.type !== 'json_schema') return format?.type === 'json_object' ? { json: true } : {};
  const { schema, ...label } = format.json_schema;
  return schema ? { schema, schemaLabel: withoutAbsent(label) as ChatRequest['schemaLabel'] } : { json: true };
}

function toolsOf(body: CompletionRequest, { embedded }: ChatModel): CallSettings {
  const tools = (body.tools ?? []).map((tool) => withoutAbsent(tool.function) as ChatTool);
  const toolChoice = typeof body.tool_choice === 'object' ? body.tool_choice.function : body.tool_choice;
  const offered = tools.some(({ name }) => typeof toolChoice !== 'object' || toolChoice.name === name);
  if (mustCallTool({ toolChoice }) && !offered) {
    throw new Refusal(400, '"tool_choice" asks for a tool that is not in "tools": add it there.');
  }
  if (!embedded) return tools.length > 0 ? { tools, toolChoice, parallelToolCalls: body.parallel_tool_calls } : {};
  if (!mayCallTools({ tools, toolChoice })) return {};
  const remedy = 'leave out "tools", or give the policy an openai:, anthropic:, google: or ollama: generator';
  throw new Refusal(400, `The policy's generator is an embedded model, which cannot call tools: ${remedy}.`);
}
