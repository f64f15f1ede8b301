import { AssertionError } from 'node:assert';
import type { Context, ToolCall } from '../core/context.js';
import type { Criterion } from '../core/criterion.js';
import { ConfigError } from '../core/errors.js';
import type { Judge } from '../core/judge.js';
import type { Judgment } from '../core/judgment.js';
import type { ModelLike } from '../models/to-model.js';
import { type Finding, judgeCriteria, judgeWhole, requireText, toJudge } from './expectation.js';
import { type Source, type Turn, toEvidence, toRequest } from './material.js';

/** An assertion in the making. Each step gives a new one, so a common start can be shared. */
export interface TextAssertion {
  /** The question that was asked, or the conversation so far. */
  given(request: string | readonly Turn[]): TextAssertion;
  /** Adds to what the text may rely on. */
  basedOn(...sources: readonly (Source | readonly Source[])[]): TextAssertion;
  /** Adds to the tool calls that were made. */
  withToolCalls(calls: readonly ToolCall[]): TextAssertion;
  /** Rejects with an `AssertionError` unless every criterion passes, or with a `JudgeError` if there is no verdict. */
  satisfies(...criteria: readonly (string | Criterion | readonly (string | Criterion)[])[]): Promise<Judgment>;
  /** The same, for a judge that needs no criteria, such as `grounded`. */
  passes(): Promise<Judgment>;
}

/**
 * Asserts things about a text in plain words, under any test runner. A model stands for its `modelJudge`.
 *
 * @example await assertThat(judge, answer).given(question).basedOn(sources).satisfies('names the 14-day limit');
 */
export function assertThat(judge: Judge | ModelLike, text: string): TextAssertion {
  const resolved = toJudge(judge);
  requireText(text);
  return chain(resolved, { output: text });
}

function chain(judge: Judge, context: Context): TextAssertion {
  const steps: TextAssertion = {
    given: (request) => chain(judge, { ...context, ...toRequest(request) }),
    basedOn: (...sources) =>
      chain(judge, { ...context, evidence: [...(context.evidence ?? []), ...toEvidence(sources)] }),
    withToolCalls: (calls) => chain(judge, { ...context, toolCalls: (context.toolCalls ?? []).concat(calls) }),
    satisfies: async (...criteria) => settle(await judgeCriteria(judge, context, criteria.flat(), 'PASS')),
    async passes(...extra: readonly unknown[]) {
      if (extra.length > 0) throw new ConfigError('passes() takes nothing: give criteria to satisfies().');
      return settle(await judgeWhole(judge, context, 'PASS'));
    },
  };
  const unfinished: PromiseLike<never>['then'] = (fulfil, reject) =>
    Promise.reject(new ConfigError('The assertion checks nothing: end it with satisfies(...) or passes().')).then(
      fulfil,
      reject,
    );
  return Object.defineProperty(steps, 'then', { value: unfinished });
}

function settle({ judgment, failure }: Finding): Judgment {
  if (failure === undefined) return judgment;
  const error = new AssertionError({ message: failure, operator: 'fail', stackStartFn: settle });
  throw Object.defineProperty(error, 'judgment', { value: judgment });
}
