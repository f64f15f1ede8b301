import { messageOf } from '../core/errors.js';
import type { Judgment } from '../core/judgment.js';
import type { Evaluation } from './evaluation.js';
import type { Outcome } from './outcome.js';

export type Step =
  | { readonly type: 'attempt'; readonly attempt: number; readonly maxAttempts: number }
  | { readonly type: 'draft'; readonly attempt: number; readonly draft: string }
  | { readonly type: 'judgment'; readonly attempt: number; readonly mandatory: boolean; readonly judgment: Judgment }
  | { readonly type: 'evaluation'; readonly attempt: number; readonly evaluation: Evaluation }
  | { readonly type: 'outcome'; readonly outcome: Outcome<unknown> };

/** One step of a run. Events hold unverified drafts: show them to operators, never to the person who asked. */
export type LoopEvent = Step & { readonly runId: string };

export type LoopListener = (event: LoopEvent) => unknown;

/** Tells the listeners of each step. A listener's fault is a warning, and changes nothing about the run. */
export function emitter(runId: string, listeners: readonly (LoopListener | undefined)[]): (step: Step) => void {
  return (step) => {
    for (const listener of listeners) {
      if (!listener) continue;
      (async () => listener({ ...step, runId }))().catch((thrown: unknown) =>
        process.emitWarning(`An onEvent listener threw: ${messageOf(thrown)}`, 'VeridictWarning'),
      );
    }
  };
}
