import type { Context } from '../../core/context.js';
import { enclosingSignal, withDeadline } from '../../core/deadline.js';
import { askJudge, type Judge } from '../../core/judge.js';
import type { Judgment } from '../../core/judgment.js';
import { judgmentOfThrow } from '../../core/verdict.js';

interface Queue {
  last: Promise<unknown>;
}

// A jury of a build and a model costs `model`, so a cost does not tell whether a build is inside. The queue therefore
// follows the signal, which reaches every member at any depth, and belongs to the outermost work.
const QUEUE = Symbol('queue');

interface QueuedSignal extends AbortSignal {
  [QUEUE]?: Queue;
}

/** Asks a composite's member. A `compute` member waits until no other runs in the same evaluation. Never rejects. */
export async function askMember(judge: Judge, context: Context, signal: AbortSignal): Promise<Judgment> {
  // Each level of nesting starts on an empty stack.
  await Promise.resolve();
  if (judge.cost !== 'compute') return askJudge(judge, context, { signal });

  const queue = queueOf(signal);
  const earlier = queue.last;
  const deadline = { what: `The judge "${judge.name}"`, signal };
  const asked = withDeadline(async (turn: QueuedSignal) => {
    await earlier;
    // Its own members queue among themselves. Behind it, they would wait for ever.
    turn[QUEUE] = { last: Promise.resolve() };
    return askJudge(judge, context, { signal: turn });
  }, deadline).catch((thrown: unknown) => judgmentOfThrow(judge.name, thrown));
  // One that gives up waiting must not let the next one overtake.
  queue.last = earlier.then(() => asked).then(() => undefined);
  return asked;
}

function queueOf(signal: AbortSignal): Queue {
  let owner: QueuedSignal = signal;
  for (let outer = enclosingSignal(owner); outer && !owner[QUEUE]; outer = enclosingSignal(owner)) owner = outer;
  owner[QUEUE] ??= { last: Promise.resolve() };
  return owner[QUEUE];
}
