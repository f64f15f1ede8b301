import { type Context, type Evidence, type ToolCall, toContext } from '../core/context.js';
import { withDeadline } from '../core/deadline.js';
import { VeridictError } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { inSpan } from '../core/tracing.js';
import { addUsage } from '../core/usage.js';
import { stoppedShort } from '../judges/rules/run-completed.js';
import { callsOf, endingOfActions, openSession } from './acting.js';
import { asFeedback } from './decide.js';
import { type Generation, type GenerationRequest, generate } from './generator.js';
import type { Run } from './run.js';
import { generationSpan } from './spans.js';

/** Adds what the user's `retrieve` finds to the run's evidence. */
export async function retrieve({ settings: { retrieve: fetchEvidence }, request, state, signal }: Run): Promise<void> {
  if (!fetchEvidence) return;
  const found = await withDeadline((inner) => fetchEvidence({ ...request, signal: inner }), {
    what: 'retrieve',
    signal,
  });
  const { evidence } = toContext({ evidence: found });
  if (!evidence) throw new VeridictError('invalid_evidence', 'It returned nothing: return a list, even an empty one.');
  state.evidence = merged(state.evidence, evidence);
}

/** What a streamed attempt adds to the generator's request, and how it reads the reply. */
export interface Streaming extends Pick<GenerationRequest, 'released' | 'onText'> {
  /** The whole answer, given the generator's part of it. */
  wholeText(output: string, isComplete: boolean): string;
}

/** Asks the generator for the next draft, and gives the context in which to judge it. */
export async function nextDraft(run: Run, streaming?: Streaming): Promise<Context> {
  const { settings, request, state, signal, emit } = run;
  const attempt = ++state.attempts;
  emit({ type: 'attempt', attempt, maxAttempts: settings.maxAttempts });
  const { input, messages, metadata, workspace } = request;
  const before = state.toolCalls;
  const reported: ToolCall[] = [];
  const noteCalls = (): void => {
    const { all, unguarded } = callsOf(session, reported);
    state.toolCalls = Object.freeze([...before, ...all]);
    state.unguarded = unguarded;
    if (all.length > 0) state.best = undefined;
  };
  const session = openSession(run, noteCalls);
  const given = {
    input,
    messages,
    metadata,
    workspace,
    attempt,
    instructions: settings.instructions,
    evidenceReminder: settings.evidenceReminder,
    evidence: state.evidence,
    priorToolCalls: state.toolCalls,
    previous: state.history.at(-1)?.draft,
    feedback: attempt > 1 ? asFeedback([...state.points]) : undefined,
    ...(run.resumed && attempt === 1 && { resumed: run.resumed }),
    ...(settings.actions && { guard: settings.actions }),
    ...(streaming && {
      released: streaming.released,
      // Once a call has ended the run, what the agent says of it will not be served.
      onText: (text: string) => void (session.ending ?? streaming.onText?.(text)),
    }),
  };
  const startedAt = new Date();
  const deadline = { what: 'The generator', signal };
  const note = (report: Generation): void => {
    state.usage = addUsage(state.usage, report.usage);
    state.evidence = merged(state.evidence, report.evidence ?? []);
    for (const call of report.toolCalls ?? []) reported.push(call);
    noteCalls();
    state.callsUnknown ||= report.toolCalls === null;
  };
  const write = (): Promise<Generation> =>
    withDeadline((inner) => generate(settings.generate, { signal: inner, ...given }, note), deadline);
  const generation = await inSpan(
    () => generationSpan(settings.generatorId),
    // A model calls no tools, and is spared what finding the session costs every promise in the process.
    () => (settings.needsRequest ? write() : session.enter(write)),
  ).finally(() => {
    session.close();
    noteCalls();
  });
  note(generation);
  if (await endingOfActions(run)) throw new VeridictError('stopped_by_guard', 'A call has ended the run.');
  const draft = streaming?.wholeText(generation.output, !stoppedShort(generation.execution)) ?? generation.output;
  emit({ type: 'draft', attempt, draft });
  const timing = { startedAt: startedAt.toISOString(), durationMs: Date.now() - startedAt.getTime() };
  return draftContext(run, draft, { execution: { status: 'SUCCESS', ...timing, ...generation.execution } });
}

/** The context in which to judge a text, with all that the run has gathered so far. */
export function draftContext({ request, state }: Run, output: string, more: Context): Context {
  const toolCalls = state.callsUnknown ? undefined : state.toolCalls;
  return toContext({ ...request, output, evidence: state.evidence, toolCalls, ...more });
}

function merged(known: readonly Evidence[], found: readonly Evidence[]): readonly Evidence[] {
  if (found.length === 0) return known;
  const keyOf = (piece: Evidence): string => canonicalJson(typeof piece === 'string' ? piece : [piece.id, piece.text]);
  return Object.freeze([...new Map([...known, ...found].map((piece) => [keyOf(piece), piece])).values()]);
}
