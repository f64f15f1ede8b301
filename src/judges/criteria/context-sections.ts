import type { Context, Evidence, ToolCall } from '../../core/context.js';
import type { Section } from '../../models/sections.js';

/**
 * What a model judge is shown of a context. What stays the same from one draft to the next comes first, so that a
 * model can reuse its reading of it.
 */
export function contextSections(context: Context): Section[] {
  const { evidence, messages, input, toolCalls, action, failedRules, output } = context;
  // Turns and calls are one JSON line each, so that no text can pose as another turn or as a call that succeeded.
  const turns = messages?.map(({ role, content }) => JSON.stringify({ role, content }));
  return [
    ['evidence', evidence && (evidence.map(evidenceText).join('\n\n') || '(none)')],
    ['conversation', turns?.join('\n') || undefined],
    ['request', input],
    ['tool_calls', toolCalls && (toolCalls.map(toolCallLine).join('\n') || '(none)')],
    ['response', action && output ? `The assistant proposes this tool call, which has not run: ${output}` : output],
    ['failed_rules', failedRules?.join('\n') || undefined],
  ];
}

function evidenceText(piece: Evidence): string {
  if (typeof piece === 'string') return piece;
  return piece.id === undefined ? piece.text : `[${piece.id}] ${piece.text}`;
}

function toolCallLine({ name, arguments: args, ok, result }: ToolCall): string {
  return JSON.stringify({ name, arguments: args, ok, result }, (_key, value: unknown) => {
    // Plain JSON would refuse the first of these, and show the others as an empty object.
    if (typeof value === 'bigint' || value instanceof Error) return String(value);
    return value instanceof Map || value instanceof Set ? [...value] : value;
  });
}
