import { enclosingSignal, withDeadline } from '../core/deadline.js';
import type { Generation, Generator } from '../loop/generator.js';
import type { Approver } from '../loop/guard/approver.js';
import type { LoopOptions } from '../loop/settings.js';
import type { CallOptions, ChatModel, ChatRequest } from '../models/model.js';

/** What the audit trail needs of a run, and its outcome does not tell. */
export interface Trail {
  /** The generator's versions that answered. */
  readonly models: Set<string>;
  readonly submitted?: Generation;
  readonly approver: Approver;
}

// One assistant serves all runs, so a call is traced to its run by its signal.
const TRAIL = Symbol('trail');

interface RunSignal extends AbortSignal {
  [TRAIL]?: Trail;
}

function trailOf(signal: RunSignal | undefined): Trail | undefined {
  return signal && (signal[TRAIL] ?? trailOf(enclosingSignal(signal)));
}

const OF_THE_RUN: Approver = {
  hold: (request, options) => (trailOf(options.signal) as Trail).approver.hold(request, options),
  spend: (id, action, options) => (trailOf(options.signal) as Trail).approver.spend(id, action, options),
};

/** The same loop, whose generator and approver write to the trail of the run that calls them. */
export function leavingTrail(loop: LoopOptions<unknown>): LoopOptions<unknown> {
  const model = loop.generate as ChatModel;
  const chat: ChatModel['chat'] = async (request: ChatRequest, options?: CallOptions) => {
    const reply = await model.chat(request, options);
    trailOf(options?.signal)?.models.add(reply.model);
    return reply;
  };
  return {
    ...loop,
    ...(typeof model.chat === 'function' ? { generate: { ...model, chat } } : { approver: OF_THE_RUN }),
  };
}

/** Gives, as its draft, the answer that was submitted for the run that calls it. */
export const submittedAnswer: Generator = ({ signal }) => trailOf(signal)?.submitted as Generation;

/** Runs work that ends by itself when its signal aborts, and gives its result with its trail. */
export async function withTrail<T>(
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
  given: Pick<Trail, 'submitted' | 'approver'>,
): Promise<[T, Trail]> {
  const trail: Trail = { models: new Set(), ...given };
  let working: Promise<T> | undefined;
  const start = (signal: RunSignal): Promise<T> => {
    signal[TRAIL] = trail;
    working = work(signal);
    return working;
  };
  const result = await withDeadline(start, { what: 'The run', signal: outer }).catch(() => working ?? work(outer));
  return [result, trail];
}
