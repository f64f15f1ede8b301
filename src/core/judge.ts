import { type Context, toContext } from './context.js';
import { type Bounded, withLazyDeadline } from './deadline.js';
import { type Duration, toMilliseconds } from './duration.js';
import { ConfigError, VeridictError } from './errors.js';
import type { Judgment, Verdict } from './judgment.js';
import { judgmentSpan } from './judgment-span.js';
import { requireKnownOptions } from './options.js';
import { isRecord, withoutAbsent } from './record.js';
import { inSpan, telemetry } from './tracing.js';
import { judgmentOfThrow, readVerdict } from './verdict.js';

export const COSTS = ['free', 'compute', 'model'] as const;

/** The order in which the loop asks. `compute` judges run one after another. */
export type Cost = (typeof COSTS)[number];

export interface EvaluateOptions {
  readonly signal?: AbortSignal;
}

/** What a judge says of itself. */
export interface JudgeTraits {
  readonly description?: string;
  /** Default: `free`. */
  readonly cost?: Cost;
  /** A hash of all that decides the verdicts. Without one, a judge cannot be certified. */
  readonly fingerprint?: string;
  /** The ids of the models that it asks, so that the loop can tell when a model judges its own work. */
  readonly models?: readonly string[];
  /**
   * `true` if a beginning that it fails cannot be saved by what follows, so that a stream asks it before it shows a
   * sentence. A function is called once for each stream, and its judges may remember earlier sentences.
   */
  readonly incremental?: boolean | (() => StreamJudges);
  /** `true` if a beginning that it passes cannot be spoilt by what follows, which makes its negation incremental. */
  readonly passIsFinal?: boolean;
  /** @internal */
  readonly lineage?: Lineage;
}

/** @internal What a certificate must know of a judge beside its fingerprint. */
export interface Lineage {
  /** The version of its reading of language, if it has one. */
  readonly promptVersion?: number;
  /** The judge that the same call made in the first release, if that was another. Those certificates are for it. */
  readonly asFirstReleased?: () => Judge;
  /** The keys of the rows that its weights were fitted to, on which it cannot be measured. */
  readonly fittedRows?: readonly string[];
}

/** What stands for a judge during one stream. */
export interface StreamJudges {
  /** Judges all the text so far, each time that it grows. */
  readonly beginning: Judge;
  /** Judges the finished text. Leave it out if `beginning` checks everything. */
  readonly whole?: Judge;
}

/** A length check, a build, a model and a jury are all a `Judge`. */
export interface Judge extends JudgeTraits {
  readonly name: string;
  /** Never rejects: a fault is an `ERROR` judgment. */
  evaluate(context: Context, options?: EvaluateOptions): Promise<Judgment>;
}

export interface JudgeOptions<Needed extends keyof Context = never> extends JudgeTraits {
  readonly timeout?: Duration;
  /** Fields of the context without which the judge gives `ERROR`. */
  readonly requires?: readonly Needed[];
  /** @internal Its function can do without a signal that nothing could abort, which is slow to make. */
  readonly needsNoSignal?: boolean;
}

export type JudgeFunction<Needed extends keyof Context = never> = (
  context: Context & Required<Pick<Context, Needed>>,
  options: { readonly signal: AbortSignal },
) => boolean | Verdict | PromiseLike<boolean | Verdict>;

const NO_SIGNAL = Object.freeze({}) as Bounded;

const STANDS_IN_FOR = Symbol('standsInFor');

interface JudgeSignal extends AbortSignal {
  /** The `evaluate` for which the judge that owns this signal only stands in. The two share one span. */
  [STANDS_IN_FOR]?: Judge['evaluate'];
}

/** With what `defineJudge` made it for. Under that name and cost, it needs no wrapper to keep its promises. */
type Evaluate = Judge['evaluate'] & { readonly definedAs?: Pick<Judge, 'name' | 'cost'> };

/**
 * Makes a judge of a function. A throw, an invalid return value or a missed deadline becomes an `ERROR` judgment.
 *
 * @example defineJudge('signed', ({ output }) => output.endsWith('Acme'), { requires: ['output'] })
 */
export function defineJudge<Needed extends keyof Context = never>(
  name: string,
  fn: JudgeFunction<Needed>,
  options: JudgeOptions<Needed> = {},
): Judge {
  if (typeof name !== 'string' || name.trim() === '') throw new ConfigError('A judge needs a name that is not blank.');
  if (typeof fn !== 'function') throw new ConfigError(`The judge "${name}" needs a function that gives its verdict.`);
  requireKnownOptions(`The judge "${name}"`, options, [
    'description',
    'cost',
    'fingerprint',
    'models',
    'incremental',
    'passIsFinal',
    'lineage',
    'timeout',
    'requires',
    'needsNoSignal',
  ]);
  if (options.cost !== undefined && !COSTS.includes(options.cost)) {
    throw new ConfigError(`The cost of "${name}" must be one of ${COSTS.join(', ')}.`);
  }
  if (!['undefined', 'boolean', 'function'].includes(typeof options.incremental)) {
    throw new ConfigError(`incremental of "${name}" must be true, false or a function.`);
  }
  const { requires = [], timeout } = options;
  const timeoutMs = timeout === undefined ? undefined : toMilliseconds(timeout, `The timeout of "${name}"`);
  const what = `The judge "${name}"`;

  function evaluate(given: Context, evaluateOptions?: EvaluateOptions): Promise<Judgment> {
    const signal: JudgeSignal | undefined = evaluateOptions?.signal;
    if (signal?.[STANDS_IN_FOR] === evaluate) return judge(given, signal);
    return inSpan(
      () => judgmentSpan(name, options.cost ?? 'free'),
      () => judge(given, signal),
    );
  }

  async function judge(given: Context, outer?: AbortSignal): Promise<Judgment> {
    const started = performance.now();
    const elapsed = (): number => Math.round((performance.now() - started) * 100) / 100;
    try {
      const context = toContext(given);
      requireFields(name, context, requires);
      const deadline = { what, timeoutMs, signal: outer };
      const returned = await withLazyDeadline(
        (bounded) =>
          fn(context, outer || timeout !== undefined || !options.needsNoSignal ? optionsOf(bounded) : NO_SIGNAL),
        deadline,
      );
      return readVerdict(name, returned, elapsed());
    } catch (thrown) {
      return judgmentOfThrow(name, thrown, elapsed());
    }
  }
  evaluate.definedAs = { name, cost: options.cost };
  return { name, ...traitsOf(options), evaluate };
}

/** The same judge under another name. */
export function named(judge: Judge, name: string, description?: string): Judge {
  requireJudge(judge, 'The first argument of named()');
  const ask: JudgeFunction = (context, options) => {
    if (telemetry()) (options.signal as JudgeSignal)[STANDS_IN_FOR] = judge.evaluate;
    return judge.evaluate(context, options);
  };
  return defineJudge(name, ask, {
    ...traitsOf(judge),
    description: description ?? judge.description,
    lineage: judge.lineage && lineageOf([judge], (first) => named(first(judge), name, description)),
  });
}

/** @internal The lineage of a judge that is made of `members`. `remake` makes it again, of their first versions. */
export function lineageOf(
  members: readonly Judge[],
  remake: (first: (member: Judge) => Judge) => Judge,
): Lineage | undefined {
  const all = members.flatMap(({ lineage }) => lineage ?? []);
  if (all.length === 0) return undefined;
  const versions = all.flatMap(({ promptVersion }) => promptVersion ?? []);
  return {
    promptVersion: versions.length > 0 ? Math.max(...versions) : undefined,
    asFirstReleased: all.some((one) => one.asFirstReleased) ? () => remake(asFirstReleased) : undefined,
    fittedRows: all.flatMap(({ fittedRows }) => fittedRows ?? []),
  };
}

/** @internal */
export function asFirstReleased(judge: Judge): Judge {
  return judge.lineage?.asFirstReleased?.() ?? judge;
}

/** Asks a judge that may not keep the interface's promises: a rejection, a hang or a malformed result is `ERROR`. */
export function askJudge(judge: Judge, context: Context, options?: EvaluateOptions): Promise<Judgment> {
  const own = (judge.evaluate as Evaluate).definedAs;
  const isSound = own !== undefined && own.name === judge.name && own.cost === judge.cost;
  return (isSound ? judge : named(judge, judge.name)).evaluate(context, options);
}

/** Throws `ConfigError` unless `value` is a judge. `what` says where it was given. */
export function requireJudge(value: unknown, what: string): asserts value is Judge {
  if (isRecord(value) && typeof value.evaluate === 'function' && typeof value.name === 'string' && value.name.trim()) {
    if (value.cost === undefined || COSTS.includes(value.cost as Cost)) return;
    throw new ConfigError(`The cost of "${value.name}" must be one of ${COSTS.join(', ')}.`);
  }
  const remedy = typeof value === 'function' ? 'call the function, or wrap it in defineJudge()' : 'see defineJudge()';
  throw new ConfigError(`${what} is not a judge, which has a name and evaluate(): ${remedy}.`);
}

/** A plain object, so that a judge's function can pass it on in a spread. */
function optionsOf(bounded: Bounded): Bounded {
  return {
    get signal() {
      return bounded.signal;
    },
  };
}

function traitsOf(traits: JudgeTraits): JudgeTraits {
  const { description, cost, fingerprint, models, incremental, passIsFinal, lineage } = traits;
  return withoutAbsent({ description, cost, fingerprint, models, incremental, passIsFinal, lineage });
}

function requireFields<Needed extends keyof Context>(
  name: string,
  context: Context,
  fields: readonly Needed[],
): asserts context is Context & Required<Pick<Context, Needed>> {
  const missing = fields.find((field) => context[field] === undefined);
  if (missing) throw new VeridictError('missing_context', `The judge "${name}" needs context.${missing}: supply it.`);
}
