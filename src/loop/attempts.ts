import type { Context } from '../core/context.js';
import { usageOf } from '../core/judgment.js';
import { inSpan } from '../core/tracing.js';
import { addUsage } from '../core/usage.js';
import { endingOfActions, warnOfUnguarded } from './acting.js';
import { decide, evaluationOf, pointsOf, type Row } from './decide.js';
import { nextDraft, retrieve } from './drafting.js';
import { type Ending, explained, fault, interruption, outOfTokens } from './ending.js';
import type { Gate } from './gate.js';
import { historyEntry, type JudgedDraft } from './history.js';
import { type DraftMemory, draftMemory } from './progress.js';
import { withStatus } from './ruling.js';
import { canSpend, type Run } from './run.js';
import { screen } from './screening.js';
import { gatesOfNoAnswer } from './settings.js';
import { attemptSpan } from './spans.js';
import { streamAttempt } from './stream/attempt.js';
import { askInTiers, type TierResult } from './tiers.js';

/** Drafts, judges and revises until something ends the run. Never rejects, and returns at once on an abort. */
export async function runAttempts(run: Run): Promise<Ending> {
  const memory = draftMemory(run.signal);
  const refusal = run.resumed ? undefined : await screen(run);
  if (refusal) return refusal;
  try {
    if (!run.resumed) await retrieve(run);
  } catch (thrown) {
    return interruption(run) ?? fault('retrieve failed', thrown);
  }
  for (;;) {
    const stop = interruption(run) ?? (canSpend(run) ? undefined : outOfTokens(run));
    if (stop) return stop;
    const ending = await inSpan(
      () => attemptSpan(run),
      () => (run.stream?.early.length ? streamAttempt(run, run.stream) : attemptOnce(run, memory)),
    );
    const halt = await endingOfActions(run);
    if (halt ?? ending) return (halt ?? ending) as Ending;
    warnOfUnguarded(run);
  }
}

/** Gives no ending if another attempt should follow. */
async function attemptOnce(run: Run, memory: DraftMemory): Promise<Ending | undefined> {
  const { settings, state } = run;
  let context: Context;
  try {
    context = await nextDraft(run);
  } catch (thrown) {
    return interruption(run) ?? fault('The generator failed', thrown);
  }
  const changesWorld = state.toolCalls.length > 0 || state.callsUnknown || context.workspace !== undefined;
  if (changesWorld) state.best = undefined;

  const repeated = await memory.recall(context);
  if (repeated) {
    state.history.push(historyEntry(state.attempts, repeated));
    return { reason: 'no_progress' };
  }
  const { judged, row } = await judge(run, context);
  state.history.push(historyEntry(state.attempts, judged));
  if (!row) return outOfTokens(run);
  if (!row.decision) return interruption(run) ?? explained(row);

  if (row.decision === 'ACCEPT' && (!state.best || isBetter(judged, state.best))) state.best = judged;
  const missed = row.decision === 'ACCEPT' && !changesWorld && withStatus(judged.preferred, 'FAIL').length > 0;
  if ((row.decision !== 'RETRY' && !missed) || state.attempts >= settings.maxAttempts) return explained(row);
  for (const point of pointsOf([...judged.mandatory, ...judged.preferred])) state.points.add(point);
  await memory.remember(context, judged);
  return undefined;
}

/** The row is absent when the budget left mandatory judges unasked. */
async function judge(run: Run, context: Context): Promise<{ judged: JudgedDraft; row?: Row }> {
  const { settings, state, signal, emit } = run;
  const attempt = state.attempts;
  const ask = (gates: readonly Gate[], mandatory: boolean): Promise<TierResult> =>
    askInTiers(gates, context, {
      signal,
      shortCircuit: mandatory && settings.shortCircuit,
      canSpend: () => canSpend(run),
      onRuling({ judgment }) {
        state.usage = addUsage(state.usage, usageOf([judgment]));
        emit({ type: 'judgment', attempt, mandatory, judgment });
      },
    });
  const draft = context.output ?? '';
  const gates = gatesOfNoAnswer(settings, context) ?? settings.mandatory;
  const { rulings: mandatory, unpaid } = await ask(gates, true);
  if (unpaid) return { judged: { draft, mandatory, preferred: [] } };
  const row = decide(mandatory);
  const preferred = row.decision === 'ACCEPT' ? (await ask(settings.preferred, false)).rulings : [];
  const evaluation = row.decision && evaluationOf(row.decision, mandatory, preferred);
  if (evaluation) emit({ type: 'evaluation', attempt, evaluation });
  return { judged: { draft, mandatory, preferred, evaluation }, row };
}

function isBetter(draft: JudgedDraft, than: JudgedDraft): boolean {
  const passes = ({ preferred }: JudgedDraft): number => withStatus(preferred, 'PASS').length;
  return (passes(draft) - passes(than) || (draft.evaluation?.score ?? 0) - (than.evaluation?.score ?? 0)) > 0;
}
