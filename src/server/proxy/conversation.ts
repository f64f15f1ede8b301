import { type Context, type Evidence, fromDocument, type ToolCall } from '../../core/context.js';
import { isRecord, withoutAbsent } from '../../core/record.js';
import type { GuardedTools } from '../../loop/guard/check.js';
import { inlineImage } from '../../models/images.js';
import type { ChatMessage, ChatToolCall } from '../../models/model.js';
import { renderSections } from '../../models/sections.js';
import { vendorFieldsOf } from '../../models/tools.js';
import type { ServiceSettings } from '../../policy/service-settings.js';
import { isBlank } from '../../text/characters.js';
import { type Conversation, readConversation, requestOf } from '../../text/conversation/read.js';
import { reportsError } from '../../text/conversation/results.js';
import { compilePattern } from '../../text/pattern.js';
import { Refusal } from '../refusal.js';
import type { CompletionRequest, Part, Sent } from './protocols/chat-request.js';

type ProxySettings = NonNullable<ServiceSettings['proxy']>;

const MAX_TEXT = 2 ** 20;

/** The caller's messages as the generator gets them. Each tool call must have its result, as the vendors demand too. */
export function turnsOf(messages: readonly Sent[], settings: ProxySettings = {}): ChatMessage[] {
  let open: ChatToolCall[] = [];
  const requireAnswered = (): void => {
    if (open[0]) throw new Refusal(400, `The tool call ${quoted(open[0].id)} has no result: add it after the call.`);
  };
  const turns = messages.map((message): ChatMessage => {
    const content = textOf(message);
    const images = imagesOf(message, settings);
    if (message.role === 'tool') {
      const at = open.findIndex(({ id }) => id === message.tool_call_id);
      // Only Anthropic's protocol has a flag by which the generator could tell.
      const result = message.is_error === true ? `The call failed. ${content}` : content;
      if (at >= 0) return { role: 'user', content: result, answers: open.splice(at, 1)[0] };
      const id = quoted(message.tool_call_id ?? '');
      throw new Refusal(400, `The result for ${id} answers no call: give it the id of one just before.`);
    }
    requireAnswered();
    if (message.role !== 'assistant')
      return withoutAbsent({ role: message.role === 'user' ? 'user' : 'system', content, images });
    const toolCalls = (message.tool_calls ?? []).map((call) => ({
      id: call.id,
      ...call.function,
      ...vendorFieldsOf(call),
    }));
    open = [...toolCalls];
    return { role: 'assistant', content, ...(toolCalls.length > 0 && { toolCalls }), ...vendorFieldsOf(message) };
  });
  requireAnswered();
  if (turns.every(({ content, toolCalls, images }) => isBlank(content) && !toolCalls && !images)) {
    throw new Refusal(400, 'There is nothing to answer: send a message that is not blank.');
  }
  if (turns.reduce((length, { content }) => length + content.length, 0) > MAX_TEXT) {
    throw new Refusal(413, "The conversation's text is longer than 1 MiB: send less of it.");
  }
  return turns;
}

function textOf({ content, refusal }: Sent): string {
  if (!Array.isArray(content)) return content ?? refusal ?? '';
  return content
    .filter(({ type }) => type !== 'image_url')
    .map(({ type, text, refusal }) => (type === 'document' ? renderSections([[type, text]]) : (text ?? refusal)))
    .join('\n');
}

function imagesOf({ role, content }: Sent, settings: ProxySettings): ChatMessage['images'] {
  const parts = Array.isArray(content) ? content.filter(({ type }) => type === 'image_url') : [];
  if (parts.length === 0) return undefined;
  if (!settings.images) {
    const remedy = 'send text alone, or set service.proxy.images in the policy';
    throw new Refusal(400, `A message holds an image, and only text can be judged: ${remedy}.`);
  }
  if (role !== 'user') throw new Refusal(400, "Only a user's own message may hold an image: move it to one.");
  return parts.map(imageOf);
}

function imageOf({ image_url: image }: Part): NonNullable<ChatMessage['images']>[number] {
  const { url, detail } = isRecord(image) ? image : { url: image, detail: undefined };
  if (typeof url !== 'string' || !(inlineImage(url) || (/^https?:\/\//i.test(url) && URL.canParse(url)))) {
    throw new Refusal(400, 'An image must be an http or https address, or in base64 with a type such as image/png.');
  }
  return { url, ...(typeof detail === 'string' && { detail }) };
}

/** What the judges see, and what is stored. */
export function contextOf(request: CompletionRequest, settings: ProxySettings = {}, guarded?: GuardedTools): Context {
  const { evidenceTag, toolSuccess = {} } = settings;
  const read = readConversation(request.messages, { toolFailed: failureBy(toolSuccess, guarded) });
  // The order of the results is part of the judges' prompts, and so of the keys of recordings.
  const calls = read.calls.toSorted((a, b) => (a.answered ?? a).position - (b.answered ?? b).position);
  const context = requestOf({ ...(evidenceTag ? withTaggedEvidence(read, evidenceTag) : read), calls });
  const user = request.user ?? request.safety_identifier;
  const metadata = { ...(isRecord(request.metadata) && request.metadata), ...(typeof user === 'string' && { user }) };
  return {
    ...context,
    evidence: [...(context.evidence ?? []), ...sentEvidence(request)],
    ...(Object.keys(metadata).length > 0 && { metadata }),
  };
}

export function sentEvidence({ veridict }: CompletionRequest): Evidence[] {
  return [veridict?.evidence ?? []]
    .flat()
    .map((piece) => fromDocument(piece) as Evidence)
    .map((piece) =>
      typeof piece === 'string' ? piece : withoutAbsent({ id: piece.id ?? undefined, text: piece.text }),
    );
}

/** Where the policy says what a tool's success looks like, any other result is a failure. */
function failureBy(
  successes: NonNullable<ProxySettings['toolSuccess']>,
  guarded?: GuardedTools,
): (call: ToolCall) => boolean {
  const tests = new Map<string, (result: unknown) => boolean>();
  for (const [tool, success] of Object.entries(successes)) {
    if (typeof success === 'string') {
      const pattern = compilePattern(success);
      tests.set(tool, (result) => pattern.test(typeof result === 'string' ? result : JSON.stringify(result ?? null)));
    } else {
      const fields = Object.entries(success).map(([path, values]) => [path.split('.'), [values].flat()] as const);
      tests.set(tool, (result) =>
        fields.every(([path, values]) => values.includes(path.reduce(fieldOf, result) as never)),
      );
    }
  }
  return (call) => {
    const succeeded = tests.get(call.name) ?? tests.get('*');
    return succeeded ? !succeeded(call.result) : reportsError(call, guarded?.get(call.name)?.readOnly);
  };
}

function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined;
}

/** Moves what stands between the tags in the user's turns to the sources. */
function withTaggedEvidence(conversation: Conversation, tag: string): Conversation {
  const sources = [...conversation.sources];
  const closing = `</${tag}>`;
  const opening = new RegExp(`<${tag.replaceAll('.', '\\.')}(?:\\s[^<>]*)?>`, 'g');
  const turns = conversation.turns.map((turn) => {
    if (turn.role !== 'user' || !turn.content.includes(closing)) return turn;
    const parts = turn.content.split(closing);
    const last = parts.pop();
    const said = parts.map((part) => {
      // An earlier opening is a mention, as in "Answer from the <context> below", and the question may follow it.
      const start = [...part.matchAll(opening)].at(-1);
      if (!start) return part + closing;
      const text = part.slice(start.index + start[0].length).trim();
      if (text) sources.push({ kind: 'document', text, index: turn.index, position: turn.position });
      return part.slice(0, start.index);
    });
    return { ...turn, content: [...said, last].join('').trim() };
  });
  return { ...conversation, sources, turns: turns.filter(({ content }) => content !== '') };
}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 64));
}
