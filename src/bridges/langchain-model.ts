import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager';
import { BaseChatModel, type BindToolsInput } from '@langchain/core/language_models/chat_models';
import {
  AIMessage,
  AIMessageChunk,
  type AIMessageChunkFields,
  type BaseMessage,
  type ToolCall as Call,
  HumanMessage,
  SystemMessage,
} from '@langchain/core/messages';
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs';
import type { Runnable } from '@langchain/core/runnables';
import { ConfigError } from '../core/errors.js';
import type { Piece, Turn, turnChecker } from './checked-turn.js';
import { fieldsOf, recordsOf, stopOfFinish } from './reading.js';

type Part = AIMessageChunkFields;
type Check = ReturnType<typeof turnChecker>;
type Inner = Runnable<BaseMessage[], AIMessageChunk> & Partial<Pick<BaseChatModel, 'bindTools' | 'profile'>>;

/** How the agent asks for a structured answer. */
interface Format {
  /** Set if it does ask. Any tool that is bound beside these, its own, takes the answer as its arguments. */
  readonly ownTools?: readonly unknown[];
  readonly answerTools?: readonly unknown[];
  readonly isJson?: boolean;
}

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
  readonly #format: Format;

  constructor(check: Check, model: unknown, format: Format) {
    super({});
    this.#check = check;
    this.#model = model as Inner;
    this.#format = format;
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
    const { ownTools = tools } = this.#format;
    const answerTools = tools
      .filter((tool) => !ownTools.includes(tool))
      .map((tool) => fieldsOf(fieldsOf(tool).function).name);
    const isJson = answerTools.length > 0 || JSON_KEYS.some((key) => key in options);
    return new CheckedChatModel(this.#check, this.#model.bindTools(tools, options), { answerTools, isJson });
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
    const { answerTools = [], isJson = false } = this.#format;
    let answers: Call[] = [];
    const { usage, mark } = await this.#check<Part>({
      messages,
      isStream,
      signal: options.signal,
      isJson,
      async *ask(system, turns, signal) {
        const prompt = promptOf(messages, system, turns);
        const config = { ...options, signal, callbacks: [] };
        let whole: AIMessageChunk | undefined;
        for await (const chunk of isStream
          ? await model.stream(prompt, config)
          : [await model.invoke(prompt, config)]) {
          whole = whole?.concat(chunk) ?? chunk;
          if (!isJson) yield { kind: 'text', text: chunk.text };
        }
        if (!whole) return;
        const calls = whole.tool_calls ?? [];
        answers = calls.filter(({ name }) => answerTools.includes(name));
        const json = answers.map(({ args }) => JSON.stringify(args)).join('\n');
        if (isJson) yield { kind: 'text', text: json || whole.text };
        yield* endingOf(whole, json ? [] : calls, isStream);
      },
      onText(content) {
        for (const part of answers.length > 0 ? answers.map(partOf) : [{ content }]) send(new AIMessageChunk(part));
      },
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

function partOf({ id, name, args }: Call, index: number): Part {
  return { content: '', tool_call_chunks: [{ type: 'tool_call_chunk', index, id, name, args: JSON.stringify(args) }] };
}

function* endingOf(reply: AIMessageChunk, calls: readonly Call[], isStream: boolean): Generator<Piece<Part>> {
  const { additional_kwargs, response_metadata, usage_metadata } = reply;
  const { tool_calls: _, ...kwargs } = additional_kwargs;
  const said = { ...additional_kwargs, ...response_metadata } as Record<string, unknown>;
  const reason = FINISH_KEYS.map((key) => said[key]).find(Boolean);
  // Without a reason, a provider's stream was cut. A model of the user's own may never give one.
  if (isStream && !reason && said.model_provider) return;
  const content = recordsOf(reply.content).filter(({ type }) => /thinking|reasoning/.test(String(type)));
  yield { kind: 'reasoning', part: { content: content.length > 0 ? content : '', additional_kwargs: kwargs } as Part };
  for (const [index, call] of calls.entries()) {
    yield { kind: 'call', call: { name: call.name, arguments: call.args }, part: partOf(call, index) };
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
