import { ledger, reportsError } from '../../bridges/calls.js';
import type { Context, Evidence, ToolCall } from '../../core/context.js';
import type { ChatMessage, ChatToolCall } from '../../models/model.js';
import { isBlank } from '../../text/characters.js';
import { Refusal } from '../refusal.js';
import type { CompletionRequest } from './request.js';

type Sent = CompletionRequest['messages'][number];

// The protocol has no field for a tool's failure. Frameworks send the exception as text.
const ERROR_TEXT =
  /^\s*(?:\w*(?:error|exception)|failed|failure)\s*[:!]|^\s*(?:an error occurred|error\s|traceback \()/i;

/** The caller's messages in the chat port's terms. Each tool call must have its result, as OpenAI demands too. */
export function turnsOf(messages: readonly Sent[]): ChatMessage[] {
  let open: ChatToolCall[] = [];
  const requireAnswered = (): void => {
    if (open[0]) throw new Refusal(400, `The tool call ${quoted(open[0].id)} has no result: add its "tool" message.`);
  };
  const turns = messages.map((message, index): ChatMessage => {
    const content = textOf(message);
    if (message.role === 'tool') {
      const at = open.findIndex(({ id }) => id === message.tool_call_id);
      if (at >= 0) return { role: 'user', content, answers: open.splice(at, 1)[0] };
      throw new Refusal(400, `"messages.${index}" answers no call: give it the "tool_call_id" of one just before.`);
    }
    requireAnswered();
    if (message.role !== 'assistant') return { role: message.role === 'user' ? 'user' : 'system', content };
    const toolCalls = (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call }));
    open = [...toolCalls];
    return { role: 'assistant', content, ...(toolCalls.length > 0 && { toolCalls }) };
  });
  requireAnswered();
  if (turns.every(({ content, toolCalls }) => isBlank(content) && !toolCalls)) {
    throw new Refusal(400, 'There is nothing to answer: send a message that is not blank.');
  }
  return turns;
}

/** What the judges see. Nothing that the user or the assistant said counts as evidence. */
export function contextOf(turns: readonly ChatMessage[]): Context {
  const asked = turns.findLast(({ role, answers }) => role === 'user' && !answers);
  const evidence = turns.flatMap(({ role, content: text, answers }, index): Evidence[] =>
    (answers || role === 'system') && !isBlank(text) ? [{ id: `${answers ? 'tool' : 'system'}-${index}`, text }] : [],
  );
  const messages = turns
    .filter((turn) => turn !== asked && turn.role !== 'system' && !turn.answers && !isBlank(turn.content))
    .map(({ role, content }) => ({ role, content }));
  return { input: asked?.content, evidence, toolCalls: callsIn(turns), ...(messages.length > 0 && { messages }) };
}

function callsIn(turns: readonly ChatMessage[]): ToolCall[] {
  const made = ledger();
  for (const { content, answers } of turns) {
    if (!answers) continue;
    made.open(answers.id, answers.name, answers.arguments);
    made.close(answers.id, content, !ERROR_TEXT.test(content.slice(0, 200)));
  }
  return made.calls().map(({ id: _, ...call }) => ({ ...call, ok: call.ok && !reportsError(call) }));
}

function textOf({ content, refusal }: Sent): string {
  if (!Array.isArray(content)) return content ?? refusal ?? '';
  return content.map((part) => part.text ?? part.refusal).join('\n');
}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 64));
}
