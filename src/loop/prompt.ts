import { evidenceTexts } from '../core/context.js';
import { canonicalJson } from '../core/fingerprint.js';
import type { ChatMessage, JsonSchema } from '../models/model.js';
import { renderSections } from '../models/sections.js';
import type { GenerationRequest } from './generator.js';

const NONE = '(none)';

export interface PromptOptions {
  readonly schema?: JsonSchema;
  /** The generator is a small model on this machine. */
  readonly embedded: boolean;
}

/** The conversation that asks a model for a draft, or for a revision of its previous one. */
export function generationMessages(request: GenerationRequest, { schema, embedded }: PromptOptions): ChatMessage[] {
  const { instructions, messages = [] } = request;
  const system = [instructions, schema && schemaOrder(schema)];
  const prompt: ChatMessage[] = [
    { role: 'system', content: system.filter(Boolean).join('\n\n') },
    ...messages.map(({ role, content }): ChatMessage => {
      if (role === 'system' || role === 'user' || role === 'assistant') return { role, content };
      return { role: 'user', content: renderSections([['message', `${role}: ${content}`]]) };
    }),
    { role: 'user', content: embedded && request.evidenceReminder ? plainRequestText(request) : requestText(request) },
    ...revisionMessages(request, embedded),
  ];
  return prompt.filter(({ content }) => content !== '');
}

/** The turns that follow the request when there is a draft to revise. */
export function revisionMessages(request: GenerationRequest, embedded: boolean): ChatMessage[] {
  const { previous, feedback, released } = request;
  if (feedback === undefined) return [];
  if (released) {
    const withheld = previous?.slice(released.length).trim() || undefined;
    return [
      { role: 'assistant', content: released },
      { role: 'user', content: embedded ? plainContinuationText(feedback) : continuationText(feedback, withheld) },
    ];
  }
  return [
    { role: 'assistant', content: previous?.trim() ? previous : '(no answer)' },
    { role: 'user', content: (embedded ? plainRevisionText : revisionText)(feedback) },
  ];
}

export function schemaOrder(schema: JsonSchema): string {
  return `Reply with JSON alone, matching this schema: ${JSON.stringify(schema)}`;
}

function requestText(request: GenerationRequest): string {
  const { input, evidence, priorToolCalls } = request;
  // One that answers from the evidence must see that there is none. Any other generator may be writing from what it knows.
  const information = evidenceTexts(evidence).join('\n\n') || (request.evidenceReminder ? NONE : undefined);
  if (information === undefined && priorToolCalls.length === 0) return input ?? '';
  return renderSections([
    ['information', information],
    ['tool_calls_already_made', priorToolCalls.map((call) => canonicalJson(call)).join('\n') || undefined],
    ['request', input],
  ]);
}

// Small models copy tags into their answers. Whatever a text passes itself off as here, the judges see the real evidence.
function plainRequestText({ input, evidence, evidenceReminder }: GenerationRequest): string {
  const information = evidenceTexts(evidence).join('\n\n').trim() || NONE;
  return [`Information:\n${information}`, input && `Customer: ${input}`, evidenceReminder].filter(Boolean).join('\n\n');
}

function plainRevisionText(feedback: string): string {
  return `That reply is wrong.\n${plainFeedback(feedback)}\n\nWrite the corrected reply, and nothing else.`;
}

function revisionText(feedback: string): string {
  return [
    'That answer was checked, and was not sent. These issues have been found so far:',
    renderSections([['issues', feedback]]),
    'Write a new answer to the original request that has none of them. Give the answer alone, with no word of the check.',
  ].join('\n\n');
}

function continuationText(feedback: string, withheld: string | undefined): string {
  return [
    `The reader has your answer up to that point. ${withheld ? 'What you wrote next was withheld.' : 'It is not complete.'} A check found these issues:`,
    renderSections([
      ['withheld', withheld],
      ['issues', feedback],
    ]),
    'Go on from where the reader is, and finish the answer with none of these issues. Give only the text that comes next: repeat nothing, and say nothing of the check.',
  ].join('\n\n');
}

function plainContinuationText(feedback: string): string {
  return `The rest of that reply was wrong or missing.\n${plainFeedback(feedback)}\n\nWrite only the rest of the reply.`;
}

function plainFeedback(feedback: string): string {
  return feedback.replace(/^- (?:sentence|question|request) ?\d*: /gm, '- ');
}
