import type { Judgment, Status, Verdict } from '../../core/judgment.js';

/** A verdict whose score, where it can have one, only repeats its status. */
export function plainVerdict(status: Status, reasoning: string, code?: string): Verdict {
  if (status === 'ABSTAIN' || status === 'ERROR') return { status, reasoning, code };
  return { status, reasoning, code, score: { kind: 'boolean', value: status === 'PASS' } };
}

/** A summary, then the reasoning of each member that caused the verdict, so that a failure serves as feedback. */
export function withReasons(summary: string, causes: readonly Judgment[]): string {
  return [summary, ...causes.map(({ name, reasoning }) => `${name}: ${reasoning}`)].join('\n');
}

/** The verdict that these members caused. Its code is one of theirs, whatever their order. */
export function causedBy(status: Status, summary: string, causes: readonly Judgment[]): Verdict {
  const [code] = causes.flatMap((cause) => (cause.status === status && cause.code) || []).sort();
  return plainVerdict(status, withReasons(summary, causes), code);
}

/** The judgments that have this status. */
export function withStatus(judgments: readonly Judgment[], status: Status): Judgment[] {
  return judgments.filter((judgment) => judgment.status === status);
}
