import { withDeadline } from '../../core/deadline.js';
import type { Verdict } from '../../core/judgment.js';
import { addUsage, NO_USAGE, type Usage } from '../../core/usage.js';
import { judgmentOfThrow } from '../../core/verdict.js';
import type { CallOptions } from '../model.js';
import { ProviderError } from '../provider-error.js';

export interface AskOptions extends CallOptions {
  /** For all calls together. Unlike a judge's own time-out, it keeps the count of the tokens spent before it. */
  readonly timeoutMs?: number;
}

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

/** Runs `work`, which passes each of a model's replies to `count`, and adds up their tokens however it ends. */
export async function tallied<T>(
  modelId: string,
  { signal, timeoutMs }: AskOptions,
  work: (count: (reply: Spent) => void, signal: AbortSignal | undefined) => Promise<T>,
): Promise<Asked<T>> {
  let spent: Spent = { usage: NO_USAGE };
  const count = (reply: Spent | undefined): void => {
    spent = { usage: addUsage(spent.usage, reply?.usage), model: reply?.model ?? spent.model };
  };
  try {
    const value = await (timeoutMs === undefined
      ? work(count, signal)
      : withDeadline((inner) => work(count, inner), { what: `The judge model ${modelId}`, timeoutMs, signal }));
    return { value, ...spent };
  } catch (thrown) {
    if (thrown instanceof ProviderError) count({ usage: thrown.details.usage ?? NO_USAGE });
    const { status, reasoning, code } = judgmentOfThrow(modelId, thrown);
    return { ...spent, failure: { status, reasoning, code, ...spent } };
  }
}
