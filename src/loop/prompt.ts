import { evidenceTexts } from '../core/context.js';
import { canonicalJson } from '../core/fingerprint.js';
import type { ChatMessage, JsonSchema } from '../models/model.js';
import { renderSections } from '../models/sections.js';
import type { GenerationRequest } from './generator.js';

export interface PromptOptions {
  readonly schema?: JsonSchema;
  /** The generator is a small model on this machine. */
  readonly embedded: boolean;
}

/** The conversation that asks a model for a draft, or for a revision of its previous one. */
export function generationMessages(request: GenerationRequest, { schema }: PromptOptions): ChatMessage[] {
  const { instructions, messages = [], previous, feedback } = request;
  const system = [instructions, schema && `Reply with JSON alone, matching this schema: ${JSON.stringify(schema)}`];
  const prompt: ChatMessage[] = [
    { role: 'system', content: system.filter(Boolean).join('\n\n') },
    ...messages.map(({ role, content }): ChatMessage => {
      if (role === 'system' || role === 'user' || role === 'assistant') return { role, content };
      return { role: 'user', content: renderSections([['message', `${role}: ${content}`]]) };
    }),
    { role: 'user', content: requestText(request) },
  ];
  if (feedback !== undefined) {
    prompt.push({ role: 'assistant', content: previous?.trim() ? previous : '(no answer)' });
    prompt.push({ role: 'user', content: revisionText(feedback) });
  }
  return prompt.filter(({ content }) => content !== '');
}

function requestText({ input, evidence, priorToolCalls }: GenerationRequest): string {
  if (evidence.length === 0 && priorToolCalls.length === 0) return input ?? '';
  return renderSections([
    ['information', evidenceTexts(evidence).join('\n\n') || undefined],
    ['tool_calls_already_made', priorToolCalls.map((call) => canonicalJson(call)).join('\n') || undefined],
    ['request', input],
  ]);
}

function revisionText(feedback: string): string {
  return [
    'That answer was checked, and was not sent. These issues have been found so far:',
    renderSections([['issues', feedback]]),
    'Write a new answer to the original request that has none of them. Give the answer alone, with no word of the check.',
  ].join('\n\n');
}
