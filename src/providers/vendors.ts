import type { CallLimits } from '../models/call-limits.js';
import type { Model } from '../models/model.js';
import type { FaultSubject } from '../models/provider-error.js';
import { anthropicChat, googleChat } from './ai-sdk-vendors.js';
import { chatCompletions } from './chat-completions.js';
import type { Address, Endpoint } from './endpoint.js';
import { expandOllamaHost, ollamaChat } from './ollama.js';
import type { Transport } from './transport.js';

export interface Vendor extends Address {
  /** The bare adapter, of either kind. `loadModel` adds the time-out, retries and cap. */
  connect(endpoint: Endpoint, transport: Transport): Model | Promise<Model>;
  readonly limits?: CallLimits;
  remedies?(model: string): Pick<FaultSubject, 'ifUnreachable' | 'ifNotFound'>;
}

/** By the prefix of a model's name. */
export const VENDORS: Readonly<Record<string, Vendor>> = {
  openai: {
    defaultURL: 'https://api.openai.com/v1',
    urlVariables: ['OPENAI_BASE_URL'],
    keyVariables: ['OPENAI_API_KEY'],
    needsKey: 'hosted',
    connect: chatCompletions,
  },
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
  ollama: {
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
    }),
    connect: (endpoint, transport) =>
      (/\/v1\/?$/.test(endpoint.baseURL.pathname) ? chatCompletions : ollamaChat)(endpoint, transport),
  },
};
