import { VeridictError } from '../core/errors.js';
import type { Usage } from '../core/usage.js';

export type JsonSchema = Readonly<Record<string, unknown>>;

export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Hears a chat reply's text as it is written, unjudged. A model that cannot stream never calls it. */
  readonly onText?: (text: string) => void;
}

/** A function that the model may ask its caller to run. */
export interface ChatTool {
  readonly name: string;
  readonly description?: string;
  readonly parameters?: JsonSchema;
  readonly strict?: boolean;
}

/** What a vendor adds to a reply and wants back with it, such as DeepSeek's `reasoning_content`. No judge reads it. */
type VendorFields = Readonly<Record<string, unknown>>;

export interface ChatToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON, as the model wrote it. */
  readonly arguments: string;
  /** @internal */
  readonly vendorFields?: VendorFields;
}

export interface ChatMessage {
  readonly role: 'system' | 'user' | 'assistant';
  readonly content: string;
  /** The calls that an assistant's turn made. */
  readonly toolCalls?: readonly ChatToolCall[];
  /** Set on a user's turn whose content is this call's result. */
  readonly answers?: ChatToolCall;
  /** @internal Pictures in a user's turn. Each is a `data:` URL, or an address that the provider fetches. */
  readonly images?: readonly { readonly url: string; readonly detail?: string }[];
  /** @internal */
  readonly vendorFields?: VendorFields;
}

/** Settings beyond the temperature. Each goes to the providers that have it. */
export interface Sampling {
  readonly topP?: number;
  readonly topK?: number;
  readonly stop?: readonly string[];
  readonly seed?: number;
  readonly presencePenalty?: number;
  readonly frequencyPenalty?: number;
  readonly logitBias?: Readonly<Record<string, number>>;
  readonly reasoningEffort?: string;
  readonly verbosity?: string;
}

export interface ChatRequest {
  readonly messages: readonly ChatMessage[];
  /** The reply should be JSON of this shape. The caller still validates it. */
  readonly schema?: JsonSchema;
  /** @internal What the proxy's caller said of its schema. */
  readonly schemaLabel?: { readonly name: string; readonly description?: string; readonly strict?: boolean };
  /** The reply should be a JSON object of any shape. */
  readonly json?: boolean;
  readonly temperature?: number;
  readonly maxOutputTokens?: number;
  readonly sampling?: Sampling;
  /** Embedded models cannot call tools. */
  readonly tools?: readonly ChatTool[];
  readonly toolChoice?: 'auto' | 'none' | 'required' | { readonly name: string };
  readonly parallelToolCalls?: boolean;
  /** @internal The settings are a third party's, so a provider's refusal of one says nothing about other requests. */
  readonly relayed?: boolean;
  /** @internal The reply will be a verdict, so a model can decline text that it is not fit to judge. */
  readonly judging?: boolean;
  /** Tells samples of one request apart, so that a cache keeps each. It is never sent to a provider. */
  readonly sample?: number;
  /** Asks for this many of the likeliest first tokens, as the reply's `logprobs`. */
  readonly topLogprobs?: number;
}

export interface TokenLogprob {
  readonly token: string;
  /** The natural logarithm of the token's probability. */
  readonly logprob: number;
}

export interface ChatReply {
  /** The answer, without any reasoning that the provider sent beside it. */
  readonly text: string;
  /** Only `stop` is a whole answer. `length` was cut off; `refusal` covers content filters. */
  readonly finish: 'stop' | 'length' | 'refusal';
  readonly usage: Usage;
  /** The version that answered. */
  readonly model: string;
  /** The likeliest first tokens, if the request has `topLogprobs` and the model gives them. */
  readonly logprobs?: readonly TokenLogprob[];
  /** The tools to run, if the request offered any and the model stopped to call some. */
  readonly toolCalls?: readonly ChatToolCall[];
  /** @internal Set only beside tool calls. */
  readonly vendorFields?: VendorFields;
}

/** Texts by label, in the order in which the model should read them. */
export type DecisionState = Readonly<Record<string, string>>;

export interface DecisionQuestion {
  readonly id: string;
  /** A question that yes or no answers. */
  readonly text: string;
  readonly yesWhen?: string;
  readonly noWhen?: string;
}

export interface DecisionRequest {
  readonly state: DecisionState;
  readonly questions: readonly DecisionQuestion[];
  /** Worked cases of the request's one question, for models that learn from them. Others leave them out. */
  readonly examples?: readonly { readonly state: DecisionState; readonly yes: boolean }[];
}

export type DecisionAnswer =
  { readonly id: string; readonly probability: number } | { readonly id: string; readonly refusal: string };

export interface DecisionReply {
  /** One a question, in order. `probability` is that of yes. */
  readonly answers: readonly DecisionAnswer[];
  readonly usage: Usage;
  /** The version that answered. */
  readonly model: string;
}

export interface ModelTraits {
  /** The name that `loadModel` takes, such as `openai:NAME` or `local:checker`. */
  readonly id: string;
  /** What decides the replies beyond the id: weights, a server's address, settings. Never a key. */
  readonly fingerprint?: string;
  /** @internal Set on a model that runs on this machine. `isDefault` marks those with a name of their own. */
  readonly embedded?: { readonly engine: 'llama' | 't5' | 'bert' | 'deberta'; readonly isDefault: boolean };
  /** @internal Loads another embedded model with this one's options. It is closed with this one. */
  readonly sibling?: (name: string) => Promise<Model>;
  /** @internal The version of the judges that its recordings were made with. */
  readonly promptVersion?: number;
  /** Frees what the model holds. A process can exit without it. */
  close?(): Promise<void>;
}

/** A model that writes text. */
export interface ChatModel extends ModelTraits {
  chat(request: ChatRequest, options?: CallOptions): Promise<ChatReply>;
}

/** A model that answers yes/no questions with probabilities. */
export interface DecisionModel extends ModelTraits {
  decide(request: DecisionRequest, options?: CallOptions): Promise<DecisionReply>;
}

/** Either kind, or both. */
export type Model = ChatModel | DecisionModel;

export function isChatModel(model: Model): model is ChatModel {
  return typeof (model as Partial<ChatModel>).chat === 'function';
}

export function isDecisionModel(model: Model): model is DecisionModel {
  return typeof (model as Partial<DecisionModel>).decide === 'function';
}

/** A model could not answer. The message names the model, the cause and the remedy. */
export class ModelError extends VeridictError {
  override name = 'ModelError';
}

/**
 * @internal The latest `promptVersion` of the judges that read language. A change to a question, a fitted figure or a
 * rule moves verdicts, so it needs a new version, with the old ones kept selectable.
 */
export const LATEST_VERSION = 2;
