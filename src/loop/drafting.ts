import { type Context, type Evidence, toContext } from '../core/context.js';
import { withDeadline } from '../core/deadline.js';
import { VeridictError } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { inSpan } from '../core/tracing.js';
import { addUsage } from '../core/usage.js';
import { asFeedback } from './decide.js';
import { readGeneration } from './generator.js';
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

/** Asks the generator for the next draft, and gives the context in which to judge it. */
export async function nextDraft({ settings, request, state, signal, emit }: Run): Promise<Context> {
  const attempt = ++state.attempts;
  emit({ type: 'attempt', attempt, maxAttempts: settings.maxAttempts });
  const { input, messages, metadata, workspace } = request;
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
  };
  const startedAt = new Date();
  const deadline = { what: 'The generator', signal };
  const generation = await inSpan(
    () => generationSpan(settings.generatorId),
    async () => readGeneration(await withDeadline((inner) => settings.generate({ signal: inner, ...given }), deadline)),
  );
  state.usage = addUsage(state.usage, generation.usage);
  state.evidence = merged(state.evidence, generation.evidence ?? []);
  state.toolCalls = Object.freeze([...state.toolCalls, ...(generation.toolCalls ?? [])]);
  state.callsUnknown ||= generation.toolCalls === null;
  emit({ type: 'draft', attempt, draft: generation.output });
  const timing = { startedAt: startedAt.toISOString(), durationMs: Date.now() - startedAt.getTime() };
  return toContext({
    ...request,
    output: generation.output,
    evidence: state.evidence,
    toolCalls: state.callsUnknown ? undefined : state.toolCalls,
    execution: { status: 'SUCCESS', ...timing, ...generation.execution },
  });
}

function merged(known: readonly Evidence[], found: readonly Evidence[]): readonly Evidence[] {
  if (found.length === 0) return known;
  const keyOf = (piece: Evidence): string => canonicalJson(typeof piece === 'string' ? piece : [piece.id, piece.text]);
  return Object.freeze([...new Map([...known, ...found].map((piece) => [keyOf(piece), piece])).values()]);
}
