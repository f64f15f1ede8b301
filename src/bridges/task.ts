import { randomUUID } from 'node:crypto';
import { type Context, evidenceTexts, type Message } from '../core/context.js';
import { ConfigError } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { denialIn } from '../judges/actions/calls.js';
import type { GenerationRequest } from '../loop/generator.js';
import { renderSections, type Section } from '../models/sections.js';

export type Turn = { role: 'user'; content: string } | { role: 'assistant'; content: string };

/** What an agent is asked to do in one run. */
export interface AgentTask {
  /** The original request alone, which suits a retriever's query. */
  readonly input?: string;
  /** All of it as one text: the conversation, the request, its evidence and, for a revision, what to mend. */
  readonly prompt: string;
  /** The same as a conversation. It has no system message, since an agent brings its own. */
  readonly messages: Turn[];
  readonly workspace?: string;
  readonly metadata?: Context['metadata'];
  readonly signal: AbortSignal;
  /** This run's own id, which suits a LangGraph thread. */
  readonly id: string;
  /** For LangChain, once a person has decided its interrupt: invoke the same thread with `new Command({ resume })`. */
  readonly resume?: unknown;
}

export type TaskRequest = Partial<GenerationRequest>;

/** Throws `ConfigError` if the request holds nothing to ask. */
export function taskOf(request: TaskRequest): Omit<AgentTask, 'signal'> {
  const { input, workspace, metadata, messages: history = [] } = request;
  if (!input?.trim() && history.length === 0) {
    throw new ConfigError('The agent has nothing to work on: give an input, or messages.');
  }
  const last = textOf(request, []);
  const messages = history.map(turnOf);
  if (last) messages.push({ role: 'user', content: last });
  return { id: randomUUID(), input, workspace, metadata, messages, prompt: textOf(request, history) };
}

function turnOf({ role, content }: Message): Turn {
  if (role === 'user' || role === 'assistant') return { role, content };
  return { role: 'user', content: renderSections([['message', `${role}: ${content}`]]) };
}

function textOf(request: TaskRequest, history: readonly Message[]): string {
  const { input, instructions, evidence, priorToolCalls = [], resumed = [], previous, feedback, released } = request;
  const lines = (calls: readonly object[]): string | undefined => calls.map(canonicalJson).join('\n') || undefined;
  const sections: Section[] = [
    ['instructions', instructions || undefined],
    ...history.map(({ role, content }): Section => ['message', `${role}: ${content}`]),
    ['information', evidenceTexts(evidence).join('\n\n') || undefined],
    ['request', input],
    [
      'tool_calls_already_made',
      lines(priorToolCalls.filter(({ result }) => denialIn(result)?.decision !== 'HUMAN_REVIEW')),
    ],
    ['tool_calls_to_resume', lines(resumed)],
    ['previous_answer', previous || undefined],
    ['already_shown', released || undefined],
    ['issues', feedback],
  ];
  if (sections.every(([label, text]) => label === 'request' || text === undefined)) return input ?? '';
  const notes = [
    priorToolCalls.length > 0 && 'The tool calls listed were really made: do not repeat one that succeeded.',
    resumed.length > 0 &&
      'The calls to resume were waiting for a person. First make each of them again, with exactly those arguments: ' +
        'its result tells you what was decided. Then finish the request.',
    feedback !== undefined &&
      'Your previous attempt was checked and not accepted. Carry out the request so that none of the issues remains, ' +
        (released
          ? 'then give only the text that follows what is already shown: repeat nothing, and say nothing of the check.'
          : 'then give your whole answer, with no word of the check.'),
  ];
  return [renderSections(sections), ...notes].filter(Boolean).join('\n\n');
}
