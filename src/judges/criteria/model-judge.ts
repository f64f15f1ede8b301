import type { Context, Evidence } from '../../core/context.js';
import { type Criterion, identifyCriteria } from '../../core/criterion.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { overallStatus, type Score, type Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';
import { withoutAbsent } from '../../core/record.js';
import type { Asked, AskOptions } from '../../models/asking/asked.js';
import { type ChatModel, isChatModel, isDecisionModel, type Model } from '../../models/model.js';
import { type ModelLike, toChatModel, toModel } from '../../models/to-model.js';
import { chatChecks } from './chat-checks.js';
import { CRITERIA_PROMPTS, type KeyedCriterion, LATEST_CRITERIA_PROMPT, withKeys } from './criteria-prompts.js';
import { type Cutoffs, decisionChecks, toCutoffs } from './decision-checks.js';
import { explainFailures } from './explain-failures.js';
import { allowSampling, sampleOf } from './samples.js';
import { warnIfUnmeasured } from './uncertified-warning.js';

export interface ModelJudgeOptions extends Partial<Cutoffs> {
  /** Judged before those of `context.criteria`. */
  readonly criteria?: readonly (string | Criterion)[];
  /** How to ask a model that is of both kinds. Default: `decision`. */
  readonly as?: 'chat' | 'decision';
  /** A model of both kinds writes a sentence on each criterion that it failed by probability. Default: `false`. */
  readonly explain?: boolean;
  /** Default: the latest. */
  readonly promptVersion?: number;
  /** For the whole judgment. Default: only the model's own time-out. */
  readonly timeout?: Duration;
  /** The model has been measured on these criteria, so no warning is due. */
  readonly measured?: boolean;
}

const OPTIONS = ['criteria', 'threshold', 'failBelow', 'as', 'explain', 'promptVersion', 'timeout', 'measured'];

interface Method {
  readonly as: 'chat' | 'decision';
  /** What decides the verdicts, beside the model and the criteria. */
  readonly settings: unknown;
  ask(criteria: readonly KeyedCriterion[], context: Context, call: AskOptions): Promise<Asked<Verdict[]>>;
}

/**
 * Judges `context.output` against criteria in plain words, all in one call, with one check for each.
 *
 * @example modelJudge(model, { criteria: ['Names the 14-day limit.', { text: 'Grants no refund.', onFail: 'review' }] })
 */
export function modelJudge(modelLike: ModelLike, given: ModelJudgeOptions = {}): Judge {
  const model = toModel(modelLike);
  const options = checkOptions(given);
  const identified = identifyCriteria(options.criteria ?? []);
  const keyed = withKeys(identified);
  const own = structuredClone(options.criteria ?? []);
  const marked = identified.filter((_, index) => (own[index] as Criterion).incremental);
  const method = methodOf(model, options);
  const timeoutMs = options.timeout === undefined ? undefined : toMilliseconds(options.timeout);

  const judge: Judge = builtInJudge(
    'model-judge',
    async (context, { signal }) => {
      const criteria = context.criteria ? withKeys(identifyCriteria([...own, ...context.criteria])) : keyed;
      if (criteria.length === 0) {
        throw new VeridictError(
          'missing_context',
          'modelJudge has no criteria: give it some, or set context.criteria.',
        );
      }
      if (!options.measured || criteria.length > own.length) warnIfUnmeasured(model);
      const expectations = expectationsNamedBy(criteria, context);
      const evidence = [...(context.evidence ?? []), ...expectations];
      const shown = expectations.length > 0 ? { ...context, evidence } : context;
      const verdict = verdictOf(criteria, await method.ask(criteria, shown, { signal, timeoutMs }));
      // Its reasons could give the right answer away, and a revision would only copy it.
      return expectations.length > 0 && verdict.status === 'FAIL' ? { ...verdict, onFail: 'reject' } : verdict;
    },
    {
      requires: ['output'],
      needsNoSignal: isChatModel(model) && 'hasOwnDeadline' in model.chat,
      cost: 'model',
      models: [model.id],
      fingerprint: fingerprintOf('model-judge', model.id, model.fingerprint, method.settings, identified),
      incremental:
        marked.length > 0 && marked.length < own.length
          ? () => ({ beginning: modelJudge(model, { ...options, criteria: marked }), whole: judge })
          : marked.length > 0 || undefined,
    },
  );
  allowSampling(
    judge,
    method.as === 'chat'
      ? (sampling) => modelJudge(sampleOf(model as ChatModel, sampling), { ...options, criteria: own })
      : model,
  );
  return judge;
}

/** What a test expects is shown only to criteria that ask for it. Any other would be judged better than in production. */
function expectationsNamedBy(criteria: readonly Criterion[], { expected, expectedToolCalls }: Context): Evidence[] {
  const isNamed = (name: RegExp): boolean => criteria.some(({ text }) => name.test(text));
  const pieces: Evidence[] = [];
  if (expected !== undefined && isNamed(/\b(?:expected|reference) (?:answer|output|response)\b/i)) {
    pieces.push({ id: 'expected answer', text: expected });
  }
  if (expectedToolCalls && isNamed(/\bexpected tool/i)) {
    pieces.push({ id: 'expected tool calls', text: canonicalJson(expectedToolCalls) });
  }
  return pieces;
}

function checkOptions(options: ModelJudgeOptions): ModelJudgeOptions {
  requireKnownOptions('modelJudge()', options, OPTIONS);
  requireChoice('measured of modelJudge()', options.measured ?? false, [true, false]);
  requireChoice('explain of modelJudge()', options.explain ?? false, [true, false]);
  if (!Array.isArray(options.criteria ?? [])) throw new ConfigError('criteria must be a list, even of one.');
  return withoutAbsent(options);
}

function methodOf(model: Model, options: ModelJudgeOptions): Method {
  const { as = isDecisionModel(model) ? 'decision' : 'chat', promptVersion = LATEST_CRITERIA_PROMPT } = options;
  const prompt = CRITERIA_PROMPTS.get(promptVersion);
  if (!prompt) {
    const known = [...CRITERIA_PROMPTS.keys()].join(', ');
    throw new ConfigError(`There is no promptVersion ${JSON.stringify(promptVersion)}: use one of ${known}.`);
  }
  if (as === 'decision') {
    if (!isDecisionModel(model))
      throw new ConfigError(
        `${model.id} is no decision model: leave out as: "decision", or pass logprobsModel(model).`,
      );
    const cutoffs = toCutoffs(options);
    const explainer = options.explain ? explainerOf(model) : undefined;
    return {
      as,
      settings: { as, promptVersion, ...cutoffs },
      async ask(criteria, context, call) {
        const endsAt = performance.now() + (call.timeoutMs ?? Number.POSITIVE_INFINITY);
        const asked = await decisionChecks(model, prompt.decision(criteria, context, model), cutoffs, call);
        if (!explainer) return asked;
        const timeoutMs = endsAt - performance.now();
        return explainFailures(asked, { model: explainer, prompt, criteria, context, signal: call.signal, timeoutMs });
      },
    };
  }
  if (as !== 'chat') throw new ConfigError(`The option "as" must be chat or decision, not ${JSON.stringify(as)}.`);
  if (options.threshold !== undefined || options.failBelow !== undefined) {
    throw new ConfigError(
      `${model.id} judges as a chat model, with no probability: leave out threshold and failBelow.`,
    );
  }
  const chatModel = toChatModel(model, 'A judge with as: "chat"');
  return {
    as,
    settings: { as, promptVersion },
    ask(criteria, context, call) {
      const keys = criteria.map(({ key }) => key);
      return chatChecks(chatModel, prompt.chat(criteria, context), keys, call);
    },
  };
}

function explainerOf(model: Model): ChatModel {
  if (isChatModel(model)) return model;
  throw new ConfigError(`${model.id} writes no text: leave out explain, or use a model of both kinds, such as local.`);
}

function verdictOf(criteria: readonly KeyedCriterion[], asked: Asked<Verdict[]>): Verdict {
  const { failure, usage, model } = asked;
  // Each criterion has its check even when the whole call failed, so that counting by criterion has no special case.
  const checks = criteria.map(({ text, id, onFail }, index) => ({
    name: text,
    criterionId: id,
    onFail,
    ...(failure ? { ...failure, usage: undefined, model: undefined } : (asked.value[index] as Verdict)),
  }));
  if (failure) return { ...failure, checks };

  const status = overallStatus(checks);
  const deciding = checks.filter((check) => check.status === status);
  const reasoning =
    status === 'PASS'
      ? 'Every criterion is satisfied.'
      : deciding.map((check) => `"${check.name}": ${check.reasoning ?? check.status}`).join(' ');
  const probabilities = checks.flatMap((check) => check.probability ?? []);
  const probability = probabilities.length > 0 && status !== 'ERROR' ? Math.min(...probabilities) : undefined;
  const details = { reasoning, checks, usage, model, probability };
  if (status === 'ERROR' || status === 'ABSTAIN') return { status, ...details };
  const score: Score =
    probability === undefined
      ? { kind: 'boolean', value: status === 'PASS' }
      : { kind: 'numerical', value: probability, min: 0, max: 1 };
  return { status, score, ...details };
}
