import type { Verdict } from '../core/judgment.js';
import type { Usage } from '../core/usage.js';
import { judgmentOfThrow } from '../core/verdict.js';

/** What asking a model cost, and the version that answered, if any did. */
export interface Spent {
  readonly usage: Usage;
  readonly model?: string;
}

/**
 * A model's checked answer, or the `failure` that a judge can return as it is: `ERROR`, or `ABSTAIN` for text that
 * the model cannot read. It is returned, not thrown, so that the tokens spent on it are never lost.
 */
export type Asked<T> = Spent &
  ({ readonly value: T; readonly failure?: undefined } | { readonly value?: undefined; readonly failure: Verdict });

export function failedAsk(thrown: unknown, spent: Spent): Asked<never> {
  const { status, reasoning, code } = judgmentOfThrow('model', thrown);
  return { ...spent, failure: { status, reasoning, code, ...spent } };
}
