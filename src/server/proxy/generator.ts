import { type Context, evidenceTexts } from '../../core/context.js';
import { askingModel, type GenerationRequest, type Generator, generationOf } from '../../loop/generator.js';
import { generationMessages, revisionMessages, schemaOrder } from '../../loop/prompt.js';
import { type ChatMessage, type ChatModel, type ChatReply, type JsonSchema, ModelError } from '../../models/model.js';
import { renderSections } from '../../models/sections.js';
import { mustCallTool, withToolsAsText } from '../../models/tools.js';
import type { CallSettings } from './settings.js';

export interface Relay {
  readonly model: ChatModel;
  readonly turns: readonly ChatMessage[];
  /** The same conversation as the judges see it. */
  readonly context: Context;
  readonly settings: CallSettings;
  /** The policy's own schema. */
  readonly schema?: JsonSchema;
  /** Hears each reply before the loop does. */
  onReply(reply: ChatReply): void;
}

/** A generator that hands the model the caller's own conversation, and after it any draft to revise. */
export function relayGenerator(relay: Relay): Generator {
  const { model, settings } = relay;
  const schema = settings.schema ?? relay.schema;
  return askingModel(model.id, async (request) => {
    const reply = await model.chat(
      { ...settings, ...(schema && { schema }), messages: promptOf(relay, request) },
      { signal: request.signal },
    );
    if (mustCallTool(settings) && reply.finish === 'stop' && !reply.toolCalls) {
      const message = `${model.id} called no tool, though "tool_choice" demands one: try again, or use another model.`;
      throw new ModelError('invalid_reply', message);
    }
    relay.onReply(reply);
    return generationOf(model.embedded ? upToStop(reply, settings.sampling?.stop) : reply);
  });
}

function promptOf({ model, turns, context, settings, schema }: Relay, request: GenerationRequest): ChatMessage[] {
  const embedded = model.embedded !== undefined;
  // An embedded model is held to a schema by its grammar, but writes better for having read it.
  const shown = schema ?? (embedded ? settings.schema : undefined);
  // A small model that answers from the evidence needs the wording that was measured for it.
  if (embedded && request.evidenceReminder) return generationMessages(request, { schema: shown, embedded });

  const given = new Set(evidenceTexts(context.evidence));
  const retrieved = evidenceTexts(request.evidence).filter((text) => !given.has(text));
  const spoken = turns.findIndex(({ role }) => role !== 'system');
  const opening = spoken < 0 ? turns.length : spoken;
  // Many chat templates take one system message only.
  const system = [
    request.instructions,
    ...turns.slice(0, opening).map(({ content }) => content),
    retrieved.length > 0 && renderSections([['information', retrieved.join('\n\n')]]),
    shown && schemaOrder(shown),
    // Not every vendor has a mode for JSON of no set shape.
    settings.json && 'Reply with one JSON object, and nothing else.',
  ].filter(Boolean);
  return [
    ...(system.length > 0 ? [{ role: 'system', content: system.join('\n\n') } as const] : []),
    ...(embedded ? withToolsAsText(turns.slice(opening)) : turns.slice(opening)),
    ...revisionMessages(request, embedded),
  ];
}

/** The embedded engine has no stop sequences. */
function upToStop(reply: ChatReply, stop: readonly string[] = []): ChatReply {
  const end = Math.min(...stop.map((text) => reply.text.indexOf(text)).filter((at) => at >= 0));
  return Number.isFinite(end) ? { ...reply, text: reply.text.slice(0, end), finish: 'stop' } : reply;
}
