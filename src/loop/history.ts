import type { Judgment } from '../core/judgment.js';
import { publicIssues } from './disclosure.js';
import type { Evaluation } from './evaluation.js';
import type { Ruling } from './ruling.js';

export interface PublicHistoryEntry {
  readonly attempt: number;
  /** `null` if a judge erred. */
  readonly score: number | null;
  /** What the mandatory model judges found. */
  readonly evaluationIssues: readonly string[];
  /** What all other mandatory judges found. */
  readonly validationIssues: readonly string[];
  /** What the preferred judges found, if anything. */
  readonly preferredIssues?: readonly string[];
}

/** One attempt. Its JSON leaves out the draft, the evaluation and the judgments, and its issues there are names alone. */
export interface HistoryEntry extends PublicHistoryEntry {
  readonly draft: string;
  /** Absent if the judges reached no decision. */
  readonly evaluation?: Evaluation;
  readonly judgments: readonly Judgment[];
}

/** A draft with all that was said of it. */
export interface JudgedDraft {
  readonly draft: string;
  readonly mandatory: readonly Ruling[];
  readonly preferred: readonly Ruling[];
  readonly evaluation?: Evaluation;
}

export function historyEntry(attempt: number, { draft, mandatory, preferred, evaluation }: JudgedDraft): HistoryEntry {
  const judgments = [...mandatory, ...preferred].map(({ judgment }) => judgment);
  const erred = judgments.some(({ status }) => status === 'ERROR');
  const preferredIssues = messagesOf(preferred);
  const entry: HistoryEntry = {
    attempt,
    score: evaluation && !erred ? evaluation.score : null,
    evaluationIssues: messagesOf(mandatory.filter(({ byModel }) => byModel)),
    validationIssues: messagesOf(mandatory.filter(({ byModel }) => !byModel)),
    ...(preferredIssues.length > 0 && { preferredIssues }),
    draft,
    ...(evaluation && { evaluation }),
    judgments,
  };
  const shown = (rulings: readonly Ruling[]): string[] =>
    rulings.flatMap(({ judgment }) => publicIssues(judgment, draft));
  const toJSON = (): PublicHistoryEntry => ({
    attempt,
    score: entry.score,
    evaluationIssues: shown(mandatory.filter(({ byModel }) => byModel)),
    validationIssues: shown(mandatory.filter(({ byModel }) => !byModel)),
    ...(entry.preferredIssues && { preferredIssues: shown(preferred) }),
  });
  // On each entry as well as on the outcome, so that `{ ...outcome }` and `outcome.history` are safe to send too.
  return Object.defineProperty(entry, 'toJSON', { value: toJSON });
}

export function publicEntry(entry: HistoryEntry): PublicHistoryEntry {
  return (entry as HistoryEntry & { toJSON(): PublicHistoryEntry }).toJSON();
}

function messagesOf(rulings: readonly Ruling[]): string[] {
  return rulings.flatMap(({ issues }) => issues.map(({ message }) => message));
}
