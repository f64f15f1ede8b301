import { ConfigError } from '../core/errors.js';
import { isRecord } from '../core/record.js';

/** Fails a Vitest test that ends before its verdict. The runner would pass it, and exit without waiting. */
export function failIfLeftPending(task: unknown, verdict: Promise<unknown>): void {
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
