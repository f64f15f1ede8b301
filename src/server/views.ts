import { endedInFault } from '../loop/outcome.js';
import type { StoredAction } from '../store/actions.js';
import type { StoredDraft, StoredOutcome, StoredRun, RunSummary as Summary } from '../store/run.js';
import type { Action } from './schemas/actions.js';
import type { Reply } from './schemas/parts.js';
import type { Outcome, Run, RunSummary } from './schemas/runs.js';

/** All of a run that its caller may see: never a draft, a judgment or a reviewer's note. */
export function runView(run: StoredRun): Reply<typeof Run> {
  const { id, policy, outcome } = run;
  if (outcome) return outcomeView(run, outcome);
  return { id, policy, status: run.status === 'QUEUED' ? 'QUEUED' : 'RUNNING', response: null };
}

export function outcomeView({ id, policy }: StoredRun, outcome: StoredOutcome): Reply<typeof Outcome> {
  return { ...outcome, id, policy };
}

/** All of a checked call that its caller may see: no judgment, and nothing of who decided. */
export function actionView(stored: StoredAction): Reply<typeof Action> {
  const { owner: _owner, judgments: _judgments, heldFor: _heldFor, ...shown } = stored;
  return shown;
}

/** The first release did not mark preferred judges. One that objected to a draft which passed can be no other. */
export function draftView(draft: StoredDraft): StoredDraft {
  if (!draft.evaluation?.passed) return draft;
  const judgments = draft.judgments.map((judgment) =>
    judgment.status === 'FAIL' || judgment.status === 'ERROR' ? { ...judgment, preferred: true as const } : judgment,
  );
  return { ...draft, judgments };
}

/** A caller that knew which runs are audited could treat them differently. */
export function summaryView({ drawnAttempt: _, ...summary }: Summary): Reply<typeof RunSummary> {
  return summary;
}

/** A workflow that ran to its end is 200, whatever its status. An outage is 502, and a missed deadline 504. */
export function httpStatusOf(outcome: Pick<StoredOutcome, 'status' | 'reason' | 'code'>): 200 | 502 | 504 {
  if (!endedInFault(outcome)) return 200;
  return outcome.code === 'timeout' ? 504 : 502;
}
