import { toContext } from '../core/context.js';
import { usageOf } from '../core/judgment.js';
import { addUsage } from '../core/usage.js';
import { decide } from './decide.js';
import { type Ending, explained, interruption } from './ending.js';
import type { Ruling } from './ruling.js';
import type { Run } from './run.js';
import { askInTiers } from './tiers.js';

/** Judges the request before anything is done for it. Gives no ending if it may be answered. */
export async function screen(run: Run): Promise<Ending | undefined> {
  const { settings, request, state, signal, emit } = run;
  if (settings.request.length === 0) return undefined;
  // The request's criteria concern the answer.
  const { criteria: _, execution: __, ...rest } = request;
  const last = request.messages?.findLast(({ role }) => role === 'user')?.content;
  const output = request.input?.trim() ? request.input : (last ?? request.input);
  const { rulings } = await askInTiers(settings.request, toContext({ ...rest, input: output, output }), {
    signal,
    shortCircuit: true,
    onRuling: ({ judgment }) => emit({ type: 'judgment', attempt: 0, mandatory: true, judgment }),
  });
  state.requestJudgments = rulings.map(({ judgment }) => judgment);
  state.usage = addUsage(state.usage, usageOf(state.requestJudgments));
  // No revision can mend a request.
  const row = decide(
    rulings.map((ruling): Ruling => (ruling.onFail === 'retry' ? { ...ruling, onFail: 'reject' } : ruling)),
  );
  if (row.decision === 'ACCEPT') return undefined;
  if (!row.decision || row.reason === 'judge_unsure') return interruption(run) ?? explained(row);
  const names = row.causes.map(({ judgment }) => `"${judgment.name}"`).join(', ');
  return { reason: row.reason, message: `The request did not pass ${names}.` };
}
