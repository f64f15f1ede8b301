import type { OnFail } from './criterion.js';
import { addUsage, type Usage } from './usage.js';

export type Status = 'PASS' | 'FAIL' | 'ABSTAIN' | 'ERROR';

export type Score =
  | { readonly kind: 'boolean'; readonly value: boolean }
  | { readonly kind: 'numerical'; readonly value: number; readonly min: number; readonly max: number }
  | { readonly kind: 'categorical'; readonly value: string; readonly allowed: readonly string[] };

/** The fields of a judgment that only some judges fill. */
export interface JudgmentDetails {
  /** The criterion that this check answers. */
  readonly criterionId?: string;
  /** What a failure of this check asks of the loop. */
  readonly onFail?: OnFail;
  /** A stable word for the cause, such as `timeout`. Every `ERROR` has one. */
  readonly code?: string;
  /** The weight of this member in its jury. */
  readonly weight?: number;
  readonly durationMs?: number;
  /** The model version that answered. */
  readonly model?: string;
  /** All tokens spent on this judgment, its checks included. */
  readonly usage?: Usage;
  /** A decision model's probability of yes. Unlike a score, an abstention has it too. */
  readonly probability?: number;
  /** The part of the output that this check is about: `output.slice(start, end)`. */
  readonly span?: { readonly start: number; readonly end: number };
  /** The evidence that this check rests on. */
  readonly passage?: { readonly id?: string; readonly text: string };
}

type StatusAndScore =
  | { readonly status: 'PASS' | 'FAIL'; readonly score?: Score }
  | { readonly status: 'ABSTAIN' | 'ERROR'; readonly score?: undefined };

/** A judge's result, as plain JSON. "Could not judge" (`ABSTAIN`, `ERROR`) never carries a score. */
export type Judgment = StatusAndScore &
  JudgmentDetails & {
    readonly name: string;
    readonly reasoning: string;
    /** Members of a jury, criteria of a model judge, claims, sub-assertions. */
    readonly checks: readonly Judgment[];
  };

/** What a judge's function returns: a judgment, less what can be filled in. */
export type Verdict = StatusAndScore &
  JudgmentDetails & {
    readonly name?: string;
    readonly reasoning?: string;
    readonly checks?: readonly Verdict[];
  };

/** The status of parts that must all pass: `FAIL`, else `ERROR`, else `ABSTAIN`, else `PASS`. No parts is `ERROR`. */
export function overallStatus(parts: readonly { readonly status: Status }[]): Status {
  if (parts.length === 0) return 'ERROR';
  const worstFirst = ['FAIL', 'ERROR', 'ABSTAIN'] as const;
  return worstFirst.find((status) => parts.some((part) => part.status === status)) ?? 'PASS';
}

/** A judgment as 0..1: its numerical score scaled, else its probability, else 1 for a pass and 0 for the rest. */
export function unitScore(judgment: Judgment): number {
  const { score } = judgment;
  if (score?.kind === 'numerical') return (score.value - score.min) / (score.max - score.min);
  return judgment.probability ?? (judgment.status === 'PASS' ? 1 : 0);
}

/** All tokens that these judgments spent. */
export function usageOf(judgments: readonly Judgment[]): Usage {
  return judgments.reduce((sum, judgment) => addUsage(sum, judgment.usage ?? usageOf(judgment.checks)), addUsage());
}

/** The strongest `onFail` mark on a failed judgment or on the failed checks beneath it. */
export function failureMark(judgment: Judgment): OnFail | undefined {
  if (judgment.status !== 'FAIL') return undefined;
  const marks = [judgment.onFail, ...judgment.checks.map(failureMark)];
  return (['reject', 'review', 'retry'] as const).find((mark) => marks.includes(mark));
}
