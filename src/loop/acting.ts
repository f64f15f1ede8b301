import type { ToolCall } from '../core/context.js';
import { addUsage } from '../core/usage.js';
import { callKey, denialIn } from '../judges/actions/calls.js';
import { quote } from '../text/quoting.js';
import { type Ending, interruption, unjudged } from './ending.js';
import type { ActionCheck } from './guard/check.js';
import { replayCalls } from './guard/replay.js';
import { Session } from './guard/session.js';
import type { Run } from './run.js';

/** The session that the wrapped tools of this attempt find. */
export function openSession({ settings, request, state, signal, id, resumed }: Run, onCall: () => void): Session {
  state.halt = undefined;
  state.session = new Session(
    { ...request, evidence: state.evidence, toolCalls: state.toolCalls },
    {
      signal,
      runId: id,
      approver: settings.approver,
      revises: state.attempts > 1 ? 'all' : resumed ? 'earlier' : 'none',
      onCall,
      onCheck({ usage }) {
        state.usage = addUsage(state.usage, usage);
      },
    },
  );
  return state.session;
}

/**
 * One attempt's calls, from the guard's record and the generator's report. Where both know a call, the guard's record
 * holds. A call that was answered with an earlier result was not made again, and is left out.
 */
export function callsOf(session: Session, reported: readonly ToolCall[]): { all: ToolCall[]; unguarded: ToolCall[] } {
  if (session.made.length + session.repeats.length === 0) return { all: [...reported], unguarded: [...reported] };
  const left = new Set([...session.made, ...session.repeats]);
  const take = (fits: (own: Pick<ToolCall, 'name' | 'arguments'>) => boolean): object | undefined => {
    const own = [...left].find(fits);
    return own && left.delete(own) ? own : undefined;
  };
  // A schema may have filled in defaults, so a call with no equal takes the next of its name.
  const exact = reported.map((call) => take((own) => own.name === call.name && callKey(own) === callKey(call)));
  const matches = reported.map((call, at) => exact[at] ?? take(({ name }) => name === call.name));
  const made = [...session.made];
  const all = reported.flatMap((call, at) => {
    const match = matches[at];
    return match === undefined ? call : 'ok' in match ? (made.shift() ?? []) : [];
  });
  const wrapped = new Set(session.made.map(({ name }) => name));
  // A framework also lists calls that it refused itself, such as those with invalid arguments.
  const unguarded = reported.filter((call, at) => !matches[at] && (call.ok || !wrapped.has(call.name)));
  return { all: [...all, ...made], unguarded };
}

/** How the attempt's calls end the run, if they do. The loop's guard also judges those that no guard saw in time. */
export function endingOfActions(run: Run): Promise<Ending | undefined> {
  run.state.halt ??= judgeActions(run).then((ending) => {
    if (ending) run.state.best = undefined;
    return ending?.reason === 'judge_error' ? (interruption(run) ?? ending) : ending;
  });
  return run.state.halt;
}

async function judgeActions(run: Run): Promise<Ending | undefined> {
  const { settings, request, state, signal } = run;
  const { session, unguarded = [] } = state;
  if (session?.ending) {
    if (session.ending.decision === 'HUMAN_REVIEW') state.pending = [...session.pending];
    return endingOf(session.ending);
  }
  if (!settings.actions || unguarded.length === 0) return undefined;
  const context = { ...request, evidence: state.evidence, toolCalls: state.toolCalls };
  const checks = await replayCalls(settings.actions.tools, context, signal, (call) => unguarded.includes(call));
  state.usage = addUsage(state.usage, ...checks.map(({ usage }) => usage));
  const stopped =
    checks.find(({ decision }) => decision === 'DENY') ?? checks.find(({ decision }) => decision !== 'ALLOW');
  if (!stopped || stopped.reason === 'judge_error') return stopped && endingOf(stopped);
  return {
    reason: stopped.decision === 'DENY' ? 'rejected' : 'review_required',
    code: 'unguarded_call',
    message: 'The agent made a call that the guard would have stopped: give it its tools through guard.wrap().',
  };
}

function endingOf({ reason, decision, judgments, action }: ActionCheck): Ending {
  const erred = judgments.find(({ status }) => status === 'ERROR');
  if (reason === 'judge_error' && erred) return unjudged('judge_error', erred);
  if (decision === 'HUMAN_REVIEW')
    return { reason: 'review_required', message: 'A call waits for a person to approve it.' };
  if (reason !== 'approval_spent')
    return { reason: 'rejected', message: `A call to ${quote(action.name)} was refused.` };
  const message = 'The approval has already been used, by another resumption of this run: see how that one ended.';
  return { reason: 'generator_error', code: reason, message };
}

/** Before a revision: nothing keeps the agent from making an unguarded call again. */
export function warnOfUnguarded({ settings, state }: Run): void {
  if (settings.warnings.has('unguarded')) return;
  const call = state.unguarded?.find(
    ({ name, result }) => !denialIn(result) && !settings.actions?.tools.get(name)?.readOnly,
  );
  if (!call) return;
  settings.warnings.add('unguarded');
  process.emitWarning(
    `A revision follows a call to ${quote(call.name)}, which the agent may now make again. ` +
      'Wrap its tools with actionGuard(...).wrap(tools), so that no write runs twice.',
    'VeridictWarning',
  );
}
