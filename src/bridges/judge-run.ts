import { askJudge, type EvaluateOptions, type Judge, requireJudge } from '../core/judge.js';
import type { Judgment } from '../core/judgment.js';
import { runCompleted } from '../judges/rules/run-completed.js';
import type { AgentRun } from './agent-run.js';

/**
 * Asks the judge only if the run completed. Otherwise the judgment is `runCompleted`'s, with the cause.
 *
 * @example const judgment = await judgeRun(toolCalled('refund'), await bridge.run('Refund order 7.'));
 */
export async function judgeRun(judge: Judge, run: AgentRun, options?: EvaluateOptions): Promise<Judgment> {
  requireJudge(judge, 'The first argument of judgeRun()');
  const completed = await runCompleted().evaluate(run, options);
  return completed.status === 'PASS' ? askJudge(judge, run, options) : completed;
}
