import { fingerprintOf } from '../../core/fingerprint.js';
import { addUsage } from '../../core/usage.js';
import { definedQuestion, questionText, readAnswers, uncheckedAnswer, uncheckedAnswers } from '../decisions.js';
import type { DecisionModel, DecisionRequest } from '../model.js';
import { renderSections } from '../sections.js';
import { bearer, type Endpoint } from './endpoint.js';
import { type Transport, throwIfReported } from './transport.js';

interface Protocol {
  readonly name: string;
  readonly path: string;
  /** The request's body, less the model's name. */
  write(request: DecisionRequest): object;
  /** The reply's `answers` in the port's shape, still unchecked. */
  read(answers: unknown): unknown;
}

/** System One, which TypeSafe, OpenRouter, Ollama and llama.cpp serve. */
export function systemOne(endpoint: Endpoint, transport: Transport): DecisionModel {
  return decisionModel(endpoint, transport, {
    name: 'systemone',
    // The same server's address for chat completions ends in the version, and is often given here too.
    path: /\/v1\/*$/.test(endpoint.baseURL.pathname) ? '/systemone' : '/v1/systemone',
    write: ({ state, questions }) => ({
      state,
      questions: Object.fromEntries(
        questions.map((question) => [question.id, { type: 'noul', ...definedQuestion(question) }]),
      ),
    }),
    read: (answers) => uncheckedAnswers(answers, 'noul'),
  });
}

/** OpenAI's decisions. */
export function openAiDecisions(endpoint: Endpoint, transport: Transport): DecisionModel {
  return decisionModel(endpoint, transport, {
    name: 'openai-decisions',
    path: '/decisions',
    write: ({ state, questions }) => ({
      input: renderSections(Object.entries(state)),
      questions: questions.map((question) => ({
        type: 'predicate',
        name: question.id,
        instructions: questionText(question),
      })),
    }),
    // Every question is named, so an answer is matched by its name and never by its place.
    read: (answers) =>
      Array.isArray(answers) && answers.map((answer) => uncheckedAnswer(answer?.name, answer, 'probability')),
  });
}

function decisionModel(endpoint: Endpoint, transport: Transport, protocol: Protocol): DecisionModel {
  const headers = bearer(endpoint);
  return {
    id: endpoint.id,
    fingerprint: fingerprintOf(protocol.name, endpoint.baseURL.href),
    async decide(request, { signal } = {}) {
      const sent = { model: endpoint.model, ...protocol.write(request) };
      const body = await transport.postJson(protocol.path, sent, { headers, signal });
      throwIfReported(endpoint, body.error);
      const counts = (body.usage ?? {}) as { input_tokens?: number; output_tokens?: number };
      const usage = addUsage({ inputTokens: counts.input_tokens, outputTokens: counts.output_tokens });
      return {
        answers: readAnswers(endpoint.id, request, protocol.read(body.answers), usage),
        usage,
        model: typeof body.model === 'string' && body.model ? body.model : endpoint.model,
      };
    },
  };
}
