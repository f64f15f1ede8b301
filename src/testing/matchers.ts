import type { Context } from '../core/context.js';
import type { Criterion } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import type { Judge } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { isRecord } from '../core/record.js';
import type { ModelLike } from '../models/to-model.js';
import { type Finding, judgeCriteria, judgeWhole, requireText, toJudge, type Wanted } from './expectation.js';
import { type Source, type Turn, toEvidence, toRequest } from './material.js';

/** What the judge sees beside the text. */
export interface MatcherContext extends Omit<Context, 'output' | 'evidence' | 'messages' | 'failedRules'> {
  readonly evidence?: Source | readonly Source[];
  readonly messages?: readonly Turn[];
}

type Criteria = string | Criterion | readonly (string | Criterion)[];

/** The matchers as `expect(text)` offers them. Each must be awaited. */
export interface VeridictMatchers {
  /** Every criterion must pass. Under `.not`, every one must fail. */
  toSatisfyCriteria(
    judge: Judge | ModelLike,
    criteria: Criteria,
    context?: Omit<MatcherContext, 'criteria'>,
  ): Promise<void>;
  /** The judgment must be `PASS`. Under `.not`, it must be `FAIL`. */
  toPassJudge(judge: Judge, context?: MatcherContext): Promise<void>;
}

interface MatcherState {
  readonly isNot?: boolean;
  /** @internal Vitest's running test. */
  readonly task?: unknown;
}

interface MatcherResult {
  readonly pass: boolean;
  message(): string;
}

const FIELDS = ['input', 'evidence', 'messages', 'toolCalls', 'workspace', 'execution', 'metadata'];

/** For `expect.extend`, in any runner that has it. */
export const matchers = {
  toSatisfyCriteria(
    this: MatcherState,
    text: unknown,
    judge: Judge | ModelLike,
    criteria: Criteria,
    context?: Omit<MatcherContext, 'criteria'>,
  ): Promise<MatcherResult> {
    return match(this, (wanted) => {
      if (context !== undefined && (!isRecord(context) || 'text' in context)) {
        throw new ConfigError('toSatisfyCriteria takes several criteria as one list: (judge, [a, b], context).');
      }
      return judgeCriteria(toJudge(judge), contextOf(text, context, FIELDS), [criteria ?? []].flat(), wanted);
    });
  },
  toPassJudge(this: MatcherState, text: unknown, judge: Judge, context?: MatcherContext): Promise<MatcherResult> {
    return match(this, (wanted) =>
      judgeWhole(toJudge(judge), contextOf(text, context, [...FIELDS, 'criteria']), wanted),
    );
  },
};

function match(
  { isNot = false, task }: MatcherState,
  find: (wanted: Wanted) => Promise<Finding>,
): Promise<MatcherResult> {
  const result = (async () => {
    const { failure } = await find(isNot ? 'FAIL' : 'PASS');
    // The runner turns `pass` round under `.not`, so a miss must be reported as whichever value fails there.
    return { pass: (failure === undefined) !== isNot, message: () => failure ?? '' };
  })();
  failIfLeftPending(task, result);
  // An asymmetric matcher reads `pass` without waiting, and its negation would take `undefined` for a success.
  return Object.defineProperty(result, 'pass', {
    get() {
      result.catch(() => {});
      throw new ConfigError('A judge cannot be an asymmetric matcher: use await expect(text) with it.');
    },
  });
}

function contextOf(output: unknown, given: MatcherContext = {}, fields: readonly string[]): Context {
  requireText(output);
  requireKnownOptions("The matcher's context", given, fields);
  const { evidence, messages, input, ...rest } = given;
  const request = messages == null ? {} : toRequest(messages);
  return {
    ...request,
    ...rest,
    input: input ?? request.input,
    evidence: evidence == null ? undefined : toEvidence(evidence),
    output,
  };
}

/** Fails a Vitest test that ends before its verdict. The runner would pass it, and exit without waiting. */
function failIfLeftPending(task: unknown, verdict: Promise<unknown>): void {
  if (!isRecord(task) || isConcurrent(task)) return;
  const { onTestFinished } = Object(task.context) as { readonly onTestFinished?: unknown };
  if (typeof onTestFinished !== 'function') return;
  let pending = true;
  const settle = (): void => {
    pending = false;
  };
  verdict.then(settle, settle);
  onTestFinished(() => {
    if (pending)
      throw new ConfigError("The test ended before its judge did: await the matcher, or raise the test's time-out.");
  });
}

// Among concurrent tests, the global `expect` may name another test than its caller.
function isConcurrent(task: unknown): boolean {
  return isRecord(task) && (task.concurrent === true || isConcurrent(task.suite));
}
