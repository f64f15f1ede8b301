import { vi } from 'vitest';
import { defineJudge } from '../../src/core/judge.js';
import { selfEvaluating } from '../../src/loop/self-evaluating.js';
import type { NewRun, Store, StoredRun } from '../../src/store/index.js';

const TASTE = defineJudge(
  'taste',
  ({ output }) => {
    const status = /^(bad|hold|refuse)/.test(output) ? 'FAIL' : 'PASS';
    const onFail = output.startsWith('hold') ? 'review' : output.startsWith('refuse') ? 'reject' : undefined;
    const check = { name: 'Is tasteful.', criterionId: 'c1', status, reasoning: `It says: ${output}`, onFail } as const;
    return { status, model: 'judge-1', usage: { inputTokens: 10, outputTokens: 2 }, checks: [check] };
  },
  { requires: ['output'], cost: 'model' },
);

/** The real loop over these drafts: one that starts with `bad` is retried, `hold` held and `refuse` rejected. */
export async function ended(...drafts: string[]) {
  const generate = ({ attempt }: { attempt: number }) => drafts[attempt - 1] ?? '';
  const assistant = selfEvaluating({ generate, mandatory: [TASTE], maxAttempts: drafts.length });
  return { outcome: await assistant.run({ input: 'Why?' }) };
}

export function newRun<More extends object>(more?: More): NewRun & More {
  return { owner: 'shop', policy: 'support', fingerprint: 'f1', request: { input: 'Why?' }, ...(more as More) };
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** These runs, once each has an outcome. */
export async function finished(store: Store, ids: readonly string[]) {
  const runs: StoredRun[] = [];
  for (const id of ids) {
    const withOutcome = () => store.getRun(id).then((run) => run?.outcome && run);
    runs.push(await vi.waitUntil(withOutcome, { timeout: 90_000, interval: 100 }));
  }
  return runs;
}
