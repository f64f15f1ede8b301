import type { Context } from '../core/context.js';
import type { Status } from '../core/judgment.js';
import type { Usage } from '../core/usage.js';
import type { OutcomeStatus, Reason } from '../loop/outcome.js';
import type { Conversation } from '../text/conversation/read.js';

/** What a person said of an output. */
export type Label = 'pass' | 'fail';

export const DRAWS = ['random', 'audit', 'review', 'seeded'] as const;

/**
 * Where a row came from: a random draw from all drafts, a draw from accepted runs only, the review queue, or
 * `probe`, which made it. */
export type Drawn = (typeof DRAWS)[number];

/** What is known about a row, and never shown to a judge. */
export interface RowFacts {
  /** Unique in its data set. A row that has none is `#` and its position, counted from 1. */
  readonly id: string;
  readonly label?: Label;
  /** Rows that share a source. Splits and resampling keep them together. */
  readonly group?: string;
  readonly drawn?: Drawn;
}

/** One row of a data set. */
export interface Row
  extends RowFacts,
    Pick<Context, 'input' | 'output' | 'evidence' | 'messages' | 'toolCalls'>,
    Pick<Context, 'expected' | 'expectedToolCalls' | 'tags' | 'metadata'> {
  /** @internal The log that the row was read from, with each call in its place. */
  readonly conversation?: Conversation;
  /** @internal The error that an export records in place of the answer. The row is an `ERROR`, and no judge sees it. */
  readonly error?: string;
  /** Given to the judges as `context.criteria`. */
  readonly criterion?: string | Context['criteria'];
  /** Scores from other judges, by name. */
  readonly recorded?: Readonly<Record<string, number>>;
}

/** What one member judge, or one of its criteria, said of a row. */
export interface PartResult {
  /** The judge's name. A jury's member is `jury > member`. */
  readonly judge: string;
  /** The criterion's text, if this part is one. */
  readonly criterion?: string;
  readonly status: Status;
  readonly score?: number;
}

/** How the loop went, on a row with no output. */
export interface RunResult {
  readonly status: OutcomeStatus;
  readonly reason: Reason;
  /** The tokens and time of each attempt, judging included. */
  readonly attempts: readonly { readonly usage: Usage; readonly durationMs: number }[];
  /** In an accepted run, the first attempt that passed. Later ones only sought to please the preferred judges. */
  readonly passedAt?: number;
  /** The accepted text. */
  readonly response?: string;
  /** The last draft of a run that was not accepted. It is unverified. */
  readonly draft?: string;
}

/** What judging a row gave. */
export interface Finding {
  /** For the loop: `PASS` if accepted, `ABSTAIN` if sent to a person, `ERROR` after a fault, else `FAIL`. */
  readonly status: Status;
  /**
   * From 0 to 1, higher is better; a recorded score keeps its own scale. An `ERROR` has none, and an `ABSTAIN` has
   * one only if a probability lay in the doubtful band.
   */
  readonly score?: number;
  readonly reasoning: string;
  /** A stable word for an error's cause. */
  readonly code?: string;
  /** The model versions that answered, sorted. */
  readonly models: readonly string[];
  readonly parts: readonly PartResult[];
  readonly usage: Usage;
  readonly durationMs: number;
  readonly run?: RunResult;
  /** @internal What the generator or `retrieve` added to the row's own evidence and calls. */
  readonly gathered?: Pick<Context, 'evidence' | 'toolCalls'>;
}

/** A row's result. */
export interface RowResult extends RowFacts, Finding {
  /** A hash of all that the judge was shown. */
  readonly hash: string;
  /** A hash of the request alone, by which a row is found again when its output has changed. */
  readonly requestHash: string;
  readonly tags?: readonly string[];
  /** The row's own text, kept only under `keepText`. */
  readonly input?: string;
  readonly output?: string;
  /** All else that the judge was shown, such as the evidence and the expected answer. Kept only under `keepText`. */
  readonly context?: Omit<Context, 'input' | 'output' | 'tags'>;
}

/** The row's last question, if its text was kept. */
export function questionOf({ input, context }: Pick<RowResult, 'input' | 'context'>): string | undefined {
  return input ?? context?.messages?.findLast(({ role }) => role === 'user')?.content;
}

/** The text that was judged, if it was kept. */
export function answerOf({ output, run }: Pick<RowResult, 'output' | 'run'>): string | undefined {
  return output ?? run?.response ?? run?.draft;
}
