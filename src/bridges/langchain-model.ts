import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager';
import { BaseChatModel, type BindToolsInput } from '@langchain/core/language_models/chat_models';
import {
  AIMessage,
  AIMessageChunk,
  type AIMessageChunkFields,
  type BaseMessage,
  HumanMessage,
  SystemMessage,
} from '@langchain/core/messages';
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs';
import type { Runnable } from '@langchain/core/runnables';
import { ConfigError } from '../core/errors.js';
import type { Piece, Turn, turnChecker } from './checked-turn.js';
import { recordsOf, stopOfFinish } from './reading.js';

type Part = AIMessageChunkFields;
type Check = ReturnType<typeof turnChecker>;
type Inner = Runnable<BaseMessage[], AIMessageChunk> & Partial<Pick<BaseChatModel, 'bindTools' | 'profile'>>;

/** Where the providers put it. */
const FINISH_KEYS = ['finish_reason', 'stop_reason', 'finishReason', 'done_reason', 'stopReason', 'status'];
const JSON_KEYS = ['response_format', 'outputConfig', 'output_format', 'responseSchema'];

/**
 * A chat model that says only what has passed. The agent's callbacks hear this one and never the model inside, so no
 * kind of stream can show a draft.
 */
export class CheckedChatModel extends BaseChatModel {
  readonly #check: Check;
  readonly #model: Inner;
  readonly #isJson: boolean;

  constructor(check: Check, model: unknown, isJson = false) {
    super({});
    this.#check = check;
    this.#model = model as Inner;
    this.#isJson = isJson;
  }

  _llmType(): string {
    return 'veridict';
  }

  override get profile(): BaseChatModel['profile'] {
    return this.#model.profile ?? {};
  }

  override bindTools(tools: BindToolsInput[], options: object = {}): CheckedChatModel {
    if (!this.#model.bindTools)
      throw new ConfigError("langChainMiddleware() needs the agent's model to be a chat model with bindTools().");
    const isJson = JSON_KEYS.some((key) => key in options);
    return new CheckedChatModel(this.#check, this.#model.bindTools(tools, options), isJson);
  }

  async _generate(messages: BaseMessage[], options: this['ParsedCallOptions']): Promise<ChatResult> {
    let whole = new AIMessageChunk({ content: '' });
    await this.#answer(messages, options, false, (chunk) => {
      whole = whole.concat(chunk);
    });
    const { content, tool_calls, invalid_tool_calls, additional_kwargs, response_metadata, usage_metadata } = whole;
    const fields = { content, tool_calls, invalid_tool_calls, additional_kwargs, response_metadata, usage_metadata };
    return { generations: [{ text: whole.text, message: new AIMessage(fields) }] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: this['ParsedCallOptions'],
    manager?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const leaving = new AbortController();
    const signal = AbortSignal.any([leaving.signal, ...(options.signal ? [options.signal] : [])]);
    const { readable, writable } = new TransformStream<AIMessageChunk, AIMessageChunk>();
    const writer = writable.getWriter();
    const answered = this.#answer(
      messages,
      { ...options, signal },
      true,
      (chunk) => void writer.write(chunk).catch(() => {}),
    );
    answered.finally(() => writer.close()).catch(() => {});
    try {
      for await (const message of readable) {
        const chunk = new ChatGenerationChunk({ text: message.text, message });
        yield chunk;
        await manager?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
      }
      await answered;
    } finally {
      leaving.abort();
    }
  }

  async #answer(
    messages: BaseMessage[],
    options: this['ParsedCallOptions'],
    isStream: boolean,
    send: (chunk: AIMessageChunk) => void,
  ): Promise<void> {
    const model = this.#model;
    const { usage, mark } = await this.#check<Part>({
      messages,
      isStream,
      signal: options.signal,
      isJson: this.#isJson,
      async *ask(system, turns, signal) {
        const prompt = promptOf(messages, system, turns);
        const config = { ...options, signal, callbacks: [] };
        let whole: AIMessageChunk | undefined;
        for await (const chunk of isStream
          ? await model.stream(prompt, config)
          : [await model.invoke(prompt, config)]) {
          whole = whole?.concat(chunk) ?? chunk;
          yield { kind: 'text', text: chunk.text };
        }
        if (whole) yield* endingOf(whole, isStream);
      },
      onText: (content) => send(new AIMessageChunk({ content })),
      onPart: (part) => send(new AIMessageChunk(part)),
    });
    const { inputTokens, outputTokens } = usage;
    const counts = { input_tokens: inputTokens, output_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
    send(new AIMessageChunk({ content: '', usage_metadata: counts, response_metadata: { veridict: mark } }));
  }
}

/** Several providers take one system message only. */
function promptOf(
  messages: BaseMessage[],
  ...[system, turns]: [string, Parameters<Turn<Part>['ask']>[1]]
): BaseMessage[] {
  const later = turns.map(({ role, content }) =>
    role === 'assistant' ? new AIMessage(content) : new HumanMessage(content),
  );
  if (system === '') return [...messages, ...later];
  const own = messages[0]?.type === 'system' ? messages[0] : undefined;
  return [new SystemMessage(own ? `${system}\n\n${own.text}` : system), ...messages.slice(own ? 1 : 0), ...later];
}

function* endingOf(reply: AIMessageChunk, isStream: boolean): Generator<Piece<Part>> {
  const { tool_calls: calls = [], additional_kwargs, response_metadata, usage_metadata } = reply;
  const { tool_calls: _, ...kwargs } = additional_kwargs;
  const said = { ...additional_kwargs, ...response_metadata } as Record<string, unknown>;
  const reason = FINISH_KEYS.map((key) => said[key]).find(Boolean);
  // Without a reason, a provider's stream was cut. A model of the user's own may never give one.
  if (isStream && !reason && said.model_provider) return;
  const content = recordsOf(reply.content).filter(({ type }) => /thinking|reasoning/.test(String(type)));
  yield { kind: 'reasoning', part: { content: content.length > 0 ? content : '', additional_kwargs: kwargs } as Part };
  for (const [index, { id, name, args }] of calls.entries()) {
    const tool_call_chunks = [{ type: 'tool_call_chunk' as const, index, id, name, args: JSON.stringify(args) }];
    yield { kind: 'call', call: { name, arguments: args }, part: { content: '', tool_call_chunks } };
  }
  const status = reason === 'completed' ? undefined : stopOfFinish(reason)?.status;
  const finish =
    status === 'REFUSED' || kwargs.refusal ? 'refusal' : status || reply.invalid_tool_calls?.length ? 'length' : 'stop';
  yield {
    kind: 'end',
    finish,
    usage: { inputTokens: usage_metadata?.input_tokens, outputTokens: usage_metadata?.output_tokens },
  };
}
