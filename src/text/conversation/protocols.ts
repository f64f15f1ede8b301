import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';

type Fields = Record<string, unknown>;

/** One thing that a message holds, in no protocol's terms. */
export type Piece =
  | { readonly kind: 'text'; readonly role: string; readonly text: string }
  | { readonly kind: 'call'; readonly id: unknown; readonly name: unknown; readonly arguments: unknown }
  | Result
  | { readonly kind: 'document'; readonly text: string }
  | { readonly kind: 'omitted'; readonly type: string };

export interface Result {
  readonly kind: 'result';
  readonly id: unknown;
  readonly name?: unknown;
  readonly value: unknown;
  /** The protocol's own flag. */
  readonly failed: boolean;
}

const ROLES = new Map(
  Object.entries({
    human: 'user',
    ai: 'assistant',
    model: 'assistant',
    agent: 'assistant',
    bot: 'assistant',
    gpt: 'assistant',
    developer: 'system',
    function: 'tool',
  }),
);
const LANGCHAIN_TYPE = /^(human|ai|system|tool|function)(?:Message(?:Chunk)?)?$/i;
const TEXT_PART = /^(?:(?:input_|output_)?text|refusal)$/;
/** Parts and items that say nothing to the user and do nothing. */
const SILENT =
  /^(?:reasoning|(?:redacted_)?thinking|step-start|source(?:-\w+)?|data-.*|compaction|mcp_list_tools|mcp_approval_\w+|tool-approval-\w+)$/;

/** What one message, or one item of OpenAI's Responses API, holds. Throws `ConfigError` with the problem alone. */
export function piecesOf(given: unknown): Piece[] {
  const message = unwrapped(given);
  const role = roleOf(message);
  if (role === undefined) return itemPieces(message);
  const content = message.parts ?? message.content ?? message.refusal ?? message.text ?? message.value;
  if (role === 'tool' && !recordsIn(content).some(isToolPart)) {
    const id = message.tool_call_id ?? message.toolCallId;
    return [result(id, content, message.status === 'error' || message.is_error === true, message.name)];
  }
  if (content == null && role !== 'assistant') throw new ConfigError('has no content: write it as { role, content }');
  const said = (Array.isArray(content) ? content : [content]).flatMap((part) => partPieces(part, role, message));
  // LangChain keeps a provider's own blocks in the content, beside its list of the same calls.
  const known = new Set<unknown>(
    said.flatMap((piece) => (piece.kind === 'call' && piece.id != null ? [piece.id] : [])),
  );
  const listed = listedCalls(message).filter((piece) => piece.kind !== 'call' || !known.has(piece.id));
  // Azure AI and DeepEval keep what was retrieved for a reply on its message.
  const context = message.retrieval_context ?? message.retrievalContext ?? message.context;
  const documents = [fieldsOf(context).citations ?? context].flat().flatMap((found): Piece[] => {
    const text = isRecord(found) ? found.content : found;
    return typeof text === 'string' ? [{ kind: 'document', text }] : [];
  });
  return [...documents, ...completedCalls(message), ...said, ...listed];
}

/** Whether a value is a message of one of the protocols. */
export function isMessage(value: unknown): boolean {
  if (!isRecord(value) && !isPair(value)) return false;
  const message = unwrapped(value);
  if (roleOf(message) === undefined) return /_call(?:_output|_result)?$|^reasoning$/.test(String(message.type));
  return ['content', 'parts', 'tool_calls', 'function_call', 'value'].some((key) => key in message);
}

function isPair(value: unknown): value is [string, unknown] {
  return Array.isArray(value) && value.length === 2 && /^(?:human|user|ai|assistant|system)$/.test(String(value[0]));
}

/** LangChain writes a message as a pair, as a constructor's arguments, or as a type beside its data. */
function unwrapped(given: unknown): Fields {
  if (isPair(given)) return { role: given[0], content: given[1] };
  if (!isRecord(given)) throw new ConfigError('is not a message: write it as { role, content }');
  const { kwargs, id, type, data } = given;
  if (isRecord(kwargs) && Array.isArray(id)) return { ...kwargs, type: id.at(-1) };
  return isRecord(data) && LANGCHAIN_TYPE.test(String(type)) ? { ...data, type } : given;
}

function roleOf(message: Fields): string | undefined {
  const type: unknown = typeof message._getType === 'function' ? message._getType() : message.type;
  const role = message.role ?? message.from ?? LANGCHAIN_TYPE.exec(String(type))?.[1];
  if (typeof role !== 'string') return undefined;
  return ROLES.get(role.toLowerCase()) ?? role.toLowerCase();
}

function itemPieces(item: Fields): Piece[] {
  const type = String(item.type);
  const id = item.call_id ?? item.callId ?? item.id;
  const failed = item.status === 'failed' || item.status === 'incomplete' || Boolean(item.error);
  if (SILENT.test(type)) return [];
  if (type === 'item_reference') return [{ kind: 'omitted', type }];
  if (/_call_(?:output|result)$/.test(type)) {
    const exits = recordsIn(item.output).flatMap(({ outcome }) => (isRecord(outcome) ? [outcome] : []));
    return [result(id, item.output, failed || exits.some((exit) => (exit.exit_code ?? exit.exitCode) !== 0))];
  }
  if (!type.endsWith('_call')) throw new ConfigError('has no role: write it as { role, content }');
  const args = item.arguments ?? item.input ?? item.action ?? item.operation ?? item.queries ?? item.code;
  const made = call(id, item.name ?? type.slice(0, -'_call'.length), args);
  // The provider ran a call that has no id for a result to answer, and the item holds the outcome.
  if (type === 'function_call' || (item.call_id ?? item.callId) != null) return [made];
  const value = item.error ?? item.output ?? item.results ?? item.outputs;
  const isDone = item.status == null ? value != null : item.status === 'completed';
  return isDone || failed ? [made, result(id, value, failed)] : [made];
}

function isToolPart(part: Fields): boolean {
  return /tool[-_](?:result|approval)/.test(String(part.type)) || 'functionResponse' in part;
}

function partPieces(part: unknown, role: string, message: Fields): Piece[] {
  if (part == null) return [];
  if (typeof part === 'string' || typeof part === 'number') return [{ kind: 'text', role, text: String(part) }];
  if (!isRecord(part)) throw new ConfigError('has content that is neither text nor a list of parts');
  const type = String(part.type ?? ('text' in part ? 'text' : Object.keys(part)[0]));
  if (SILENT.test(type) || part.thought === true) return [];
  if (TEXT_PART.test(type)) {
    const text = isRecord(part.text) ? part.text.value : (part.text ?? part.refusal);
    if (typeof text !== 'string') throw new ConfigError('has a text part with no "text": add it');
    return [{ kind: 'text', role, text }];
  }
  const source = isRecord(part.source) ? part.source : {};
  const passage = source.type === 'text' ? source.data : textIn(source.content ?? part.content);
  if ((type === 'document' || type === 'search_result') && typeof passage === 'string') {
    return [{ kind: 'document', text: passage }];
  }
  return toolPieces(type, part, message) ?? [{ kind: 'omitted', type }];
}

function toolPieces(type: string, part: Fields, message: Fields): Piece[] | undefined {
  // Anthropic's, with those of its server tools; Azure AI's; and LangChain's standard blocks.
  if (/(?:^|_)tool_(?:use|call)$/.test(type)) return [listedCall(isRecord(part.tool_call) ? part.tool_call : part)];
  if (/(?:^|_)tool_result$/.test(type)) {
    const value = part.content ?? part.tool_result ?? part.output;
    const failed = part.is_error === true || part.status === 'error' || /_error$/.test(String(fieldsOf(value).type));
    return [result(part.tool_use_id ?? part.tool_call_id ?? message.tool_call_id, value, failed)];
  }
  // The AI SDK's messages for a model.
  if (type === 'tool-call') return [call(part.toolCallId, part.toolName, part.input ?? part.args)];
  if (type === 'tool-error') return [result(part.toolCallId, part.error, true, part.toolName)];
  if (type === 'tool-result') {
    const { type: form, value, reason } = fieldsOf(part.output);
    const failed = part.isError === true || /^(?:error-(?:text|json)|execution-denied)$/.test(String(form));
    const isWrapped = failed || (value !== undefined && /^(?:text|json|content)$/.test(String(form)));
    const held = isWrapped ? (value ?? reason) : part.output;
    return [result(part.toolCallId, held ?? part.result, failed, part.toolName)];
  }
  // Its messages for a page, in which one part holds both the call and its outcome.
  if (type.startsWith('tool-') || type === 'dynamic-tool') {
    return invocation(isRecord(part.toolInvocation) ? part.toolInvocation : part, type.slice('tool-'.length));
  }
  // Gemini's and Bedrock's.
  const { functionCall, toolUse, functionResponse, toolResult } = part;
  if (isRecord(functionCall ?? toolUse)) return [listedCall(fieldsOf(functionCall ?? toolUse))];
  if (!isRecord(functionResponse ?? toolResult)) return undefined;
  const { id, toolUseId, name, response, content, status } = fieldsOf(functionResponse ?? toolResult);
  return [result(id ?? toolUseId, response ?? content, status === 'error', name)];
}

function invocation(part: Fields, name?: string): Piece[] {
  const made = call(part.toolCallId, part.toolName ?? name, part.input ?? part.args);
  const failed = part.state === 'output-error' || part.state === 'output-denied';
  const isDone = (part.state === 'output-available' && part.preliminary !== true) || part.state === 'result';
  return isDone || failed
    ? [made, result(part.toolCallId, part.errorText ?? part.output ?? part.result, failed)]
    : [made];
}

/** The calls that stand beside a message's content, as OpenAI's and LangChain's do. */
function listedCalls(message: Fields): Piece[] {
  const own = [...recordsIn(message.tool_calls ?? message.toolCalls), ...recordsIn(message.invalid_tool_calls)];
  const extra = fieldsOf(message.additional_kwargs);
  const others = [...recordsIn(extra.tool_calls), ...recordsIn([message.function_call ?? extra.function_call])];
  return (own.length > 0 ? own : others).map(listedCall);
}

/** The calls that led to a message's text, as DeepEval's turns and the AI SDK's older messages list them. */
function completedCalls({ tools_called, toolsCalled, toolInvocations, parts }: Fields): Piece[] {
  return [
    ...recordsIn(tools_called ?? toolsCalled).flatMap((made) => [
      listedCall(made),
      result(made.id, made.output, false, made.name),
    ]),
    ...recordsIn(parts ? [] : toolInvocations).flatMap((made) => invocation(made)),
  ];
}

/** A call as any of the protocols lists one. */
export function listedCall(given: Fields): Extract<Piece, { kind: 'call' }> {
  const made = fieldsOf(given.function ?? given.custom ?? given);
  const args =
    made.arguments ?? made.args ?? made.input ?? made.kwargs ?? made.input_parameters ?? made.inputParameters;
  const id = given.tool_call_id ?? given.toolCallId ?? given.toolUseId ?? given.call_id ?? given.id;
  return call(id, made.name ?? made.toolName, args);
}

function call(id: unknown, name: unknown, args: unknown): Extract<Piece, { kind: 'call' }> {
  if (typeof name !== 'string' || name === '') throw new ConfigError('has a tool call with no name: add it');
  return { kind: 'call', id, name, arguments: args };
}

function result(id: unknown, value: unknown, failed: boolean, name?: unknown): Result {
  return { kind: 'result', id, name, value: textIn(value) ?? value, failed };
}

/** The text of content that holds only text parts. */
function textIn(content: unknown): string | undefined {
  const parts = Array.isArray(content) ? content : [content];
  const isText = (part: unknown): boolean => {
    const { type, text, ...others } = fieldsOf(part);
    return (
      typeof text === 'string' && (type === undefined ? Object.keys(others).length === 0 : TEXT_PART.test(String(type)))
    );
  };
  return parts.length > 0 && parts.every(isText) ? parts.map((part) => fieldsOf(part).text).join('\n') : undefined;
}

function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

function recordsIn(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}
