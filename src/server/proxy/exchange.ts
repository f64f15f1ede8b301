import type { Context } from '../../core/context.js';
import { withDeadline } from '../../core/deadline.js';
import { toMilliseconds } from '../../core/duration.js';
import { VeridictError } from '../../core/errors.js';
import { addUsage, type Usage } from '../../core/usage.js';
import { askingModel, type GenerationRequest, generationOf } from '../../loop/generator.js';
import type { PublicOutcome } from '../../loop/outcome.js';
import type { ChatMessage, ChatReply } from '../../models/model.js';
import type { StoredAction } from '../../store/actions.js';
import type { Completion } from '../../store/run.js';
import { runLoop } from '../run.js';
import type { Service } from '../service.js';
import { isShadow, type Order } from './order.js';
import { completionOf, type Ending, type Round } from './rounds.js';
import { type Checked, checkCalls, type Denials, denialsOf, recalled, spendApprovals } from './tool-calls.js';

/** What came of one request. */
export interface Exchange {
  readonly completion: Completion;
  /** The turn of tool calls that the caller may have. */
  readonly handedOver?: ChatReply;
  /** The generator's version that answered last. */
  readonly model?: string;
}

export interface Conduct {
  /** Asks the generator. */
  write(request: GenerationRequest, denials: readonly ChatMessage[]): Promise<ChatReply>;
  /** Hears each sentence of a verified stream, and the round that it belongs to. */
  onText?(text: string, round: number): void;
  /** What people decided of the calls that this request proposed before. */
  readonly earlier?: readonly StoredAction[];
}

const CALLED_TOOLS = 'tool_calls';

/**
 * Runs the loop on a conversation. Tool calls end a round of it. If the guard denies them, the next round starts
 * with the reasons, and with what is left of the attempts, the tokens and the time.
 */
export async function exchange(service: Service, order: Order, conduct: Conduct): Promise<Exchange> {
  const { loop } = order.policy;
  const { earlier = [] } = conduct;
  const { approved, refused } = recalled(earlier, order);
  const deadline = performance.now() + toMilliseconds(loop.timeout ?? '24h');
  const left: Budget = {
    attempts: isShadow(order.policy) ? 1 : (loop.maxAttempts ?? 3),
    tokens: loop.tokenBudget ?? Number.MAX_SAFE_INTEGER,
    ms: () => Math.max(1, Math.round(deadline - performance.now())),
  };
  const rounds: Round[] = [];
  const denials: Denials[] = refused ? [refused] : [];
  const done = (ending?: Ending, handedOver?: ChatReply): Exchange => ({
    completion: completionOf(order, rounds, ending),
    model: rounds.findLast(({ reply }) => reply)?.reply?.model,
    handedOver,
  });

  for (let context = order.context; ; ) {
    const toolCalls = [...(order.context.toolCalls ?? []), ...denials.flatMap(({ calls }) => calls)];
    const turns = denials.flatMap((denial) => denial.turns);
    const round = await runRound(order, { ...context, toolCalls }, left, rounds.length, {
      onText: conduct.onText,
      // What a person approved is not left to the generator, which might word it otherwise this time.
      write: async (request) => (rounds.length === 0 && approved) || conduct.write(request, turns),
    });
    const { outcome, request } = round.completion;
    const proposed = outcome.code === CALLED_TOOLS ? round.reply : undefined;
    context = { ...(request ?? context), toolCalls };
    rounds.push(round);
    if (!proposed?.toolCalls) return done();

    const revision = rounds.some(({ completion }) => completion.outcome.history.length > 0);
    const { toolCalls: calls } = proposed;
    const check = (signal: AbortSignal): Promise<Checked[]> =>
      checkCalls(order, calls, context, { signal, revision, earlier });
    let checked: Checked[];
    try {
      checked = await withDeadline(check, { what: 'The run', timeoutMs: left.ms(), signal: order.signal });
    } catch (thrown) {
      if (!(thrown instanceof VeridictError && ['timeout', 'cancelled'].includes(thrown.code))) throw thrown;
      return done({ reason: thrown.code as 'timeout' | 'cancelled', code: thrown.code, message: thrown.message });
    }
    const isAllowed = checked.every(({ check }) => check.decision === 'ALLOW');
    if (isAllowed) checked = await spendApprovals(service, order, checked);
    rounds[rounds.length - 1] = {
      ...round,
      checked,
      spent: addUsage(proposed.usage, ...checked.map(({ check }) => check.usage)),
    };

    // An approval that was spent is not given up because another request took its neighbour's.
    const allowed = calls.filter((call) => !checked.some((one) => one.call === call && one.check.decision !== 'ALLOW'));
    if (isAllowed && allowed.length > 0)
      return done({ reason: CALLED_TOOLS, calls: allowed }, { ...proposed, toolCalls: allowed });
    left.attempts -= outcome.attempts;
    left.tokens -= tokensIn(addUsage(outcome.usage, rounds.at(-1)?.spent));
    const ending = endingOf(checked, left);
    if (ending) return done(ending);
    denials.push(denialsOf(checked, proposed));
  }
}

/** The run with facts about it that the loop could not know. */
export function amended(completion: Completion, facts: { durationMs?: number; released?: string }): Completion {
  const { outcome } = completion;
  const toJSON = (): PublicOutcome => ({ ...outcome.toJSON(), ...facts });
  return { ...completion, outcome: { ...outcome, ...facts, requestJudgments: outcome.requestJudgments, toJSON } };
}

interface Budget {
  attempts: number;
  tokens: number;
  ms(): number;
}

/** One run of the loop, up to its end or to the generator's first tool calls. */
async function runRound(
  { id, policy, rules, relay, signal }: Order,
  request: Context,
  left: Budget,
  index: number,
  { write, onText }: Pick<Conduct, 'onText'> & { write(request: GenerationRequest): Promise<ChatReply> },
): Promise<Round> {
  let reply: ChatReply | undefined;
  const generate = askingModel(relay.model.id, async (asked) => {
    reply = await write(asked);
    if (!reply.toolCalls) return generationOf(reply);
    throw new VeridictError(CALLED_TOOLS, 'It called tools, which the proxy checks and passes on.');
  });
  const loop = {
    generate,
    mandatory: [...(policy.loop.mandatory ?? []), ...rules],
    ...{ schema: undefined, actions: undefined },
    ...{ maxAttempts: left.attempts, tokenBudget: left.tokens },
    ...(index > 0 && { request: undefined, retrieve: undefined, timeout: left.ms() }),
  };
  const hearing = onText && ((text: string) => onText(text, index));
  const completion = await runLoop({ policy, request, signal, loop, onText: hearing }, id);
  return { completion, reply };
}

/** Why calls that were not all allowed end the run, unless the generator should try again. */
function endingOf(checked: readonly Checked[], left: Budget): Ending | undefined {
  const first = (reason: string): Checked | undefined => checked.find(({ check }) => check.reason === reason);
  if (first('rejected')) return { reason: 'rejected' };
  const erred = first('judge_error')?.check;
  if (erred)
    return {
      reason: 'judge_error',
      message: erred.feedback,
      code: erred.judgments.find(({ status }) => status === 'ERROR')?.code,
    };
  if (checked.every(({ check }) => check.decision !== 'DENY')) {
    return {
      reason: first('judge_unsure') && !first('review_required') ? 'judge_unsure' : 'review_required',
      holds: true,
    };
  }
  if (left.attempts <= 0) return { reason: 'attempts_exhausted' };
  return left.tokens <= 0 ? { reason: 'budget_exhausted' } : undefined;
}

function tokensIn({ inputTokens, outputTokens }: Usage): number {
  return inputTokens + outputTokens;
}
