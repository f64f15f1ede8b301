import { evidenceTexts } from '../../core/context.js';
import type { GenerationRequest } from '../../loop/generator.js';
import { generationMessages, revisionMessages, schemaOrder } from '../../loop/prompt.js';
import { type ChatMessage, type ChatModel, type ChatReply, type JsonSchema, ModelError } from '../../models/model.js';
import { renderSections } from '../../models/sections.js';
import { mustCallTool, withToolsAsText } from '../../models/tools.js';
import type { CallSettings } from './settings.js';

export interface Relay {
  readonly model: ChatModel;
  readonly turns: readonly ChatMessage[];
  /** The texts of the evidence that the turns hold. The model is shown any other beside them. */
  readonly inTurns: ReadonlySet<string>;
  readonly settings: CallSettings;
  /** The policy's own schema. */
  readonly schema?: JsonSchema;
}

/** Hands the model the caller's own conversation, then the turns of any calls that were denied, then any draft to revise. */
export async function relayed(
  relay: Relay,
  request: GenerationRequest,
  denials: readonly ChatMessage[],
): Promise<ChatReply> {
  const { model, settings } = relay;
  const schema = settings.schema ?? relay.schema;
  const stop = model.embedded && settings.sampling?.stop;
  const reply = await model.chat(
    { ...settings, ...(schema && { schema }), messages: promptOf(relay, request, denials) },
    // What follows a stop sequence must not be heard, and nor must text in place of a call.
    { signal: request.signal, onText: stop || mustCallTool(settings) ? undefined : request.onText },
  );
  if (mustCallTool(settings) && reply.finish === 'stop' && !reply.toolCalls) {
    const message = `${model.id} called no tool, though "tool_choice" demands one: try again, or use another model.`;
    throw new ModelError('invalid_reply', message);
  }
  return stop ? upToStop(reply, stop) : reply;
}

function promptOf(relay: Relay, request: GenerationRequest, denials: readonly ChatMessage[]): ChatMessage[] {
  const { model, turns, inTurns, settings, schema } = relay;
  const embedded = model.embedded !== undefined;
  // An embedded model is held to a schema by its grammar, but writes better for having read it.
  const shown = schema ?? (embedded ? settings.schema : undefined);
  // A small model that answers from the evidence needs the wording that was measured for it.
  if (embedded && request.evidenceReminder) return generationMessages(request, { schema: shown, embedded });

  const unseen = evidenceTexts(request.evidence).filter((text) => !inTurns.has(text));
  const spoken = turns.findIndex(({ role }) => role !== 'system');
  const opening = spoken < 0 ? turns.length : spoken;
  // Many chat templates take one system message only.
  const system = [
    request.instructions,
    ...turns.slice(0, opening).map(({ content }) => content),
    unseen.length > 0 && renderSections([['information', unseen.join('\n\n')]]),
    shown && schemaOrder(shown),
    // Not every vendor has a mode for JSON of no set shape.
    settings.json && 'Reply with one JSON object, and nothing else.',
  ].filter(Boolean);
  return [
    ...(system.length > 0 ? [{ role: 'system', content: system.join('\n\n') } as const] : []),
    ...(embedded ? withToolsAsText(turns.slice(opening)) : turns.slice(opening)),
    ...denials,
    ...revisionMessages(request, embedded),
  ];
}

/** The embedded engine has no stop sequences. */
function upToStop(reply: ChatReply, stop: readonly string[]): ChatReply {
  const end = Math.min(...stop.map((text) => reply.text.indexOf(text)).filter((at) => at >= 0));
  return Number.isFinite(end) ? { ...reply, text: reply.text.slice(0, end), finish: 'stop' } : reply;
}
