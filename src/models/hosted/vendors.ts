import type { CallLimits } from '../call-limits.js';
import { byLogprobs } from '../logprobs.js';
import type { DecisionModel, Model } from '../model.js';
import type { FaultSubject } from '../provider-error.js';
import { SMALLEST_SERVER, withSplitting } from '../split.js';
import { anthropicChat, googleChat } from './ai-sdk-vendors.js';
import { chatCompletions } from './chat-completions.js';
import { azure, bedrock, vertex } from './clouds.js';
import { openAiDecisions, systemOne } from './decision-protocols.js';
import type { Address, Endpoint, Environment } from './endpoint.js';
import { expandOllamaHost, ollamaChat, RAISE_OLLAMA_CONTEXT } from './ollama.js';
import { forReasoningModels } from './reasoning-models.js';
import { responsesChat } from './responses.js';
import type { Transport } from './transport.js';

export interface Vendor extends Address {
  /** The bare adapter, of either kind. `loadModel` adds the time-out, retries and cap. */
  connect(endpoint: Endpoint, transport: Transport, env: Environment): Model | Promise<Model>;
  /** Goes around those limits, so that each request of a call that needs several is bounded and retried alone. */
  around?(limited: Model): Model;
  readonly limits?: CallLimits;
  remedies?(model: string): Pick<FaultSubject, 'ifUnreachable' | 'ifNotFound' | 'ifTooLong'>;
}

const openai: Vendor = {
  defaultURL: 'https://api.openai.com/v1',
  urlVariables: ['OPENAI_BASE_URL'],
  keyVariables: ['OPENAI_API_KEY'],
  needsKey: 'hosted',
  connect: (endpoint, transport) =>
    forReasoningModels(chatCompletions(endpoint, transport), responsesChat(endpoint, transport)),
};

const ollama: Vendor = {
  defaultURL: 'http://127.0.0.1:11434',
  urlVariables: ['OLLAMA_BASE_URL', 'OLLAMA_HOST'],
  keyVariables: ['OLLAMA_API_KEY'],
  needsKey: 'never',
  expand: expandOllamaHost,
  // It loads the weights on first use and answers few calls at a time, so the queue is better kept on this side.
  limits: { timeout: '5m', concurrency: 4 },
  remedies: (model) => ({
    ifUnreachable: 'start it with "ollama serve", or set OLLAMA_HOST',
    ifNotFound: `run "ollama pull ${model}"`,
    ifTooLong: RAISE_OLLAMA_CONTEXT,
  }),
  connect: (endpoint, transport) =>
    (/\/v1\/?$/.test(endpoint.baseURL.pathname) ? chatCompletions : ollamaChat)(endpoint, transport),
};

/** By the prefix of a model's name. */
export const VENDORS: Readonly<Record<string, Vendor>> = {
  openai,
  anthropic: {
    defaultURL: 'https://api.anthropic.com/v1',
    urlVariables: ['ANTHROPIC_BASE_URL'],
    keyVariables: ['ANTHROPIC_API_KEY'],
    needsKey: 'always',
    connect: anthropicChat,
  },
  google: {
    defaultURL: 'https://generativelanguage.googleapis.com/v1beta',
    urlVariables: ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_GENERATIVE_AI_BASE_URL'],
    keyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    needsKey: 'always',
    connect: googleChat,
  },
  ollama,
  azure,
  bedrock,
  vertex,
  'openai-responses': { ...openai, connect: responsesChat },
  systemone: {
    defaultURL: 'https://api.typesafe.ai',
    urlVariables: ['SYSTEMONE_BASE_URL', 'TYPESAFE_BASE_URL'],
    keyVariables: ['SYSTEMONE_API_KEY', 'TYPESAFE_API_KEY'],
    needsKey: 'hosted',
    connect: systemOne,
    around: (model: DecisionModel) => withSplitting(model, SMALLEST_SERVER),
  },
  'openai-decisions': {
    ...openai,
    connect: openAiDecisions,
    around: (model: DecisionModel) => withSplitting(model, { questions: 400 }),
  },
  'openai-logprobs': { ...openai, around: byLogprobs },
  'ollama-logprobs': { ...ollama, around: byLogprobs },
};
