import type { Context, Evidence } from '../core/context.js';
import { type Duration, toMilliseconds } from '../core/duration.js';
import { ConfigError, requireWholeNumber } from '../core/errors.js';
import type { Judge } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord, withoutAbsent } from '../core/record.js';
import { nonEmpty } from '../judges/rules/length.js';
import { runCompleted, stoppedShort } from '../judges/rules/run-completed.js';
import { compileSchema, type OutputSchema } from '../judges/rules/schema.js';
import { matchesSchema } from '../judges/rules/structure.js';
import { type ModelLike, toChatModel } from '../models/to-model.js';
import { isBlank } from '../text/characters.js';
import { type Evaluator, evaluatorGate } from './evaluator.js';
import type { LoopListener } from './events.js';
import { type Gate, gatesOf, type Requirement } from './gate.js';
import { type Generator, modelGenerator, modelIdOf, type StreamingGenerator } from './generator.js';
import { type Approver, type AskApproval, requireApprover } from './guard/approver.js';
import { type ActionGuard, requireGuard } from './guard/guard.js';

/** Fetches evidence from the user's own system of record, once a run, before the first draft. */
export type Retriever = (
  request: Context & { readonly signal: AbortSignal },
) => readonly Evidence[] | PromiseLike<readonly Evidence[]>;

export interface LoopOptions<Value = undefined> {
  /** A model, or a function that writes a draft. */
  readonly generate: ModelLike | Generator | StreamingGenerator;
  /** A draft is accepted only when all of these pass it. */
  readonly mandatory?: readonly Requirement[];
  /** These never block. A miss earns another attempt while attempts remain. */
  readonly preferred?: readonly Judge[];
  /** These judge the request, once, before any draft or tool. A failure refuses it, unless it is marked `review`. */
  readonly request?: readonly Requirement[];
  /** A guard that also judges, afterwards, the calls to tools that were not wrapped. */
  readonly actions?: ActionGuard;
  /** Who decides held calls, for guards with no approver of their own and for a framework's pauses. */
  readonly approver?: Approver | AskApproval;
  /** Default: 3. */
  readonly maxAttempts?: number;
  /** The generator's system prompt. */
  readonly instructions?: string;
  /**
   * Marks a generator that must answer from the evidence alone. A model is then told when there is no evidence, and an
   * embedded one reads these words last, where it heeds them best.
   */
  readonly evidenceReminder?: string;
  /** A mandatory JSON Schema or Standard Schema. An accepted outcome then has the parsed `value`. */
  readonly schema?: OutputSchema<Value>;
  readonly evaluator?: Evaluator;
  readonly retrieve?: Retriever;
  /** `false` asks the model judges even after a rule has failed, and tells them which. Default: `true`. */
  readonly shortCircuit?: boolean;
  /** Whether a judge's error fails the run (the default) or sends it to a person. */
  readonly onJudgeError?: 'fail' | 'review';
  /** For a whole run. */
  readonly timeout?: Duration;
  /** Once a run has used this many tokens, it starts no further model call. */
  readonly tokenBudget?: number;
  /** For a model as generator. Left to the model unless set. */
  readonly temperature?: number;
  /** The longest draft that a model as generator may write. Left to the model unless set. */
  readonly maxOutputTokens?: number;
  /** What to show when no draft is accepted. The outcome then has it as `fallback`. */
  readonly fallback?: string;
  /** `sentences` lets the service, the proxy, `ask` and the middlewares show each sentence once it has passed. */
  readonly stream?: 'sentences';
  readonly onEvent?: LoopListener;
}

/** The loop's options, checked, and shared by all its runs. */
export interface Settings {
  readonly generate: Generator | StreamingGenerator;
  /** The model behind `generate`, where that is known. */
  readonly generatorId?: string;
  readonly needsRequest: boolean;
  readonly mandatory: readonly Gate[];
  readonly preferred: readonly Gate[];
  /** Fails a draft whose run did not complete. */
  readonly completion: readonly Gate[];
  /** Fails a blank draft, and is empty if a mandatory judge already does. */
  readonly nonEmpty: readonly Gate[];
  readonly request: readonly Gate[];
  readonly actions?: ActionGuard;
  readonly approver?: Approver | AskApproval;
  /** The kinds of warning that this assistant has given. */
  readonly warnings: Set<string>;
  readonly maxAttempts: number;
  readonly instructions?: string;
  readonly evidenceReminder?: string;
  readonly readValue?: ReturnType<typeof compileSchema>['read'];
  readonly retrieve?: Retriever;
  readonly shortCircuit: boolean;
  readonly reviewErrors: boolean;
  readonly timeoutMs?: number;
  readonly tokenBudget: number;
  readonly selfJudged: boolean;
  readonly fallback?: string;
}

const OPTIONS: readonly string[] = [
  'generate',
  'mandatory',
  'preferred',
  'request',
  'actions',
  'approver',
  'maxAttempts',
  'instructions',
  'evidenceReminder',
  'schema',
  'evaluator',
  'retrieve',
  'shortCircuit',
  'onJudgeError',
  'timeout',
  'tokenBudget',
  'temperature',
  'maxOutputTokens',
  'fallback',
  'stream',
  'onEvent',
] satisfies (keyof LoopOptions)[];

export function settingsOf(options: LoopOptions<unknown>): Settings {
  checkScalars(options);
  const { generate, schema, temperature, maxOutputTokens } = options;
  const compiled = schema === undefined ? undefined : compileSchema(schema);
  const mandatory = mandatoryGates(options);
  const preferred = gatesOf(options.preferred ?? [], 'preferred');
  const model = typeof generate === 'function' ? undefined : toChatModel(generate, 'generate');
  const generator = model
    ? modelGenerator(model, withoutAbsent({ schema: compiled?.jsonSchema, temperature, maxOutputTokens }))
    : (generate as Generator);
  const fingerprints = mandatory.map(({ judge }) => judge?.fingerprint);
  const generatorId = modelIdOf(generator);
  return {
    generate: generator,
    generatorId,
    needsRequest: model !== undefined,
    mandatory,
    preferred,
    completion: completionGates(),
    nonEmpty: gatesOf([nonEmpty()], 'mandatory').filter(({ judge }) => !fingerprints.includes(judge?.fingerprint)),
    request: gatesOf(options.request ?? [], 'request'),
    actions: options.actions,
    approver: options.approver ?? options.actions?.approver,
    warnings: new Set(),
    maxAttempts: options.maxAttempts ?? 3,
    instructions: options.instructions,
    evidenceReminder: options.evidenceReminder,
    readValue: compiled?.read,
    retrieve: options.retrieve,
    shortCircuit: options.shortCircuit !== false,
    reviewErrors: options.onJudgeError === 'review',
    timeoutMs: options.timeout === undefined ? undefined : toMilliseconds(options.timeout),
    fallback: options.fallback,
    tokenBudget: options.tokenBudget ?? Number.POSITIVE_INFINITY,
    selfJudged: [...mandatory, ...preferred].some(({ judge }) => generatorId && judge?.models?.includes(generatorId)),
  };
}

/** All that a draft must pass: the schema, the mandatory judges and the evaluator. */
export function mandatoryGates({ schema, mandatory = [], evaluator }: Omit<LoopOptions<unknown>, 'generate'>): Gate[] {
  const withSchema =
    schema !== undefined && Array.isArray(mandatory) ? [...mandatory, matchesSchema(schema)] : mandatory;
  const gates = gatesOf(withSchema, 'mandatory');
  if (evaluator !== undefined) gates.push(evaluatorGate(evaluator));
  if (gates.length > 0) return gates;
  throw new ConfigError('mandatory is empty, so nothing would be verified: give at least one judge.');
}

/** The judges that fail a draft which is no answer at all. Work in a workspace may be an answer without words. */
export function gatesOfNoAnswer(
  settings: Settings,
  { execution, output = '', workspace }: Context,
): readonly Gate[] | undefined {
  if (stoppedShort(execution)) return settings.completion;
  if (!isBlank(output) || (workspace !== undefined && settings.generatorId === undefined)) return undefined;
  return [...settings.nonEmpty, ...settings.mandatory];
}

export function completionGates(): Gate[] {
  return gatesOf([runCompleted()], 'mandatory');
}

function checkScalars(options: LoopOptions<unknown>): void {
  if (!isRecord(options) || options.generate == null) {
    throw new ConfigError('selfEvaluating() needs { generate, mandatory }: a model or a function, and judges.');
  }
  requireKnownOptions('selfEvaluating()', options, OPTIONS);
  requireGuard(options.actions);
  requireApprover(options.approver);
  for (const key of ['maxAttempts', 'tokenBudget', 'maxOutputTokens'] as const) {
    if (options[key] !== undefined) requireWholeNumber(key, options[key], 1);
  }
  const types = {
    instructions: 'string',
    evidenceReminder: 'string',
    fallback: 'string',
    retrieve: 'function',
    onEvent: 'function',
    shortCircuit: 'boolean',
  };
  for (const [key, type] of Object.entries(types)) {
    if (options[key] !== undefined && typeof options[key] !== type) throw new ConfigError(`${key} must be a ${type}.`);
  }
  if (![undefined, 'sentences'].includes(options.stream)) throw new ConfigError("stream must be 'sentences'.");
  if (![undefined, 'fail', 'review'].includes(options.onJudgeError)) {
    throw new ConfigError("onJudgeError must be 'fail' or 'review'.");
  }
  if (options.temperature !== undefined && !(Number.isFinite(options.temperature) && options.temperature >= 0)) {
    throw new ConfigError('temperature must be a number of at least 0.');
  }
}
