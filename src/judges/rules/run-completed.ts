import type { Execution } from '../../core/context.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { builtInJudge } from '../../core/names.js';

const PROBLEMS: Readonly<Partial<Record<Execution['status'], string>>> = {
  FAILED: 'The run failed or was cut off before its end. Give a complete answer, a shorter one if need be.',
  TIMEOUT: 'The run did not finish in time.',
  CANCELLED: 'The run was cancelled before its end.',
  REFUSED: 'The model refused to answer.',
};

/** Whether the run is known to have stopped short, so that nothing it made may pass. */
export function stoppedShort(execution: Execution | undefined): boolean {
  return execution !== undefined && PROBLEMS[execution.status] !== undefined;
}

/** Passes if the run that made the output succeeded, and abstains if that is unknown. */
export function runCompleted(): Judge {
  return builtInJudge(
    'run-completed',
    ({ execution: { status, problem: cause } }) => {
      if (status === 'SUCCESS') return { status: 'PASS', reasoning: 'The run completed.' };
      const problem = PROBLEMS[status];
      if (problem) return { status: 'FAIL', reasoning: cause ? `${problem} ${cause}` : problem };
      return { status: 'ABSTAIN', reasoning: 'It is not known how the run ended.' };
    },
    { cost: 'free', requires: ['execution'], fingerprint: fingerprintOf('run-completed') },
  );
}
