import type { Context, ToolCall } from '../../core/context.js';
import { ConfigError } from '../../core/errors.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import { NO_USAGE } from '../../core/usage.js';
import { type ActionCheck, checkOf } from '../../loop/guard/check.js';
import type { ChatMessage, ChatReply, ChatToolCall } from '../../models/model.js';
import { mayCallTools, readToolCall } from '../../models/tools.js';
import type { StoredAction } from '../../store/actions.js';
import { maskIf } from '../../store/mask.js';
import { parsedValue } from '../../text/conversation/results.js';
import type { Service } from '../service.js';
import { isShadow, type Order } from './order.js';

/** A proposed call, and what became of it. */
export interface Checked {
  readonly call: ChatToolCall;
  readonly check: ActionCheck;
  /** The approval that must be spent before it is handed over. */
  readonly approval?: string;
}

const NOT_RUN =
  'This call was not made, since another of the same turn was refused. Make it again if it is still needed.';

/** The same for a request that is sent again, whatever its settings and trace ids. */
export function keyOf({ relay, context }: Order): string {
  const turns = relay.turns.map(({ role, content, images, answers }) => [
    role,
    content,
    images,
    answers?.name,
    answers?.arguments,
  ]);
  return fingerprintOf(turns, context.evidence, context.metadata?.user);
}

/** The calls that were held when this very request was sent before. */
export async function heldBefore({ store }: Service, order: Order): Promise<StoredAction[]> {
  const { owner, policy, relay } = order;
  if (!policy.loop.actions || isShadow(policy) || !mayCallTools(relay.settings)) return [];
  const all = await store.findActions({ owner, policy: policy.name, key: keyOf(order) });
  // A decision lapses with the time for it, or a job that sends one request each month could be approved only once.
  const found = all.filter(({ expiresAt }) => expiresAt === undefined || Date.parse(expiresAt) > Date.now());
  // Two copies of a request that arrive together both hold the call. It is still one call, so one approval counts.
  const isOpen = ({ state }: StoredAction): boolean => state === 'held' || state === 'approved';
  const ranked = [...found.filter(isOpen).reverse(), ...found.filter((action) => !isOpen(action))];
  return [...new Map(ranked.map((action) => [canonicalJson(action.action), action])).values()];
}

/** What people have decided, as the generator's turn of approved calls, and as the denials that it is told of. */
export function recalled(
  earlier: readonly StoredAction[],
  { relay }: Order,
): { approved?: ChatReply; refused?: Denials } {
  const { id } = relay.model;
  const callOf = ({ action }: StoredAction): ChatToolCall =>
    readToolCall({ id }, undefined, action.name, action.arguments);
  // The store does not have all of a masked call, so the generator must write that one again.
  const toolCalls = earlier.filter(({ state, masked }) => state === 'approved' && !masked).map(callOf);
  const refused = earlier
    .filter(({ decision }) => decision === 'DENY')
    .map((held) => ({ call: callOf(held), check: checkOf(held.action, 'approval_denied', held.feedback) }));
  return {
    approved: toolCalls.length > 0 ? { text: '', finish: 'stop', usage: NO_USAGE, model: id, toolCalls } : undefined,
    refused: refused.length > 0 ? denialsOf(refused, { text: '' }) : undefined,
  };
}

/** Checks the calls of one turn in order, each as if those before it had run, so that they cannot pass a limit together. */
export async function checkCalls(
  { policy }: Order,
  calls: readonly ChatToolCall[],
  context: Context,
  { earlier, ...options }: { signal: AbortSignal; revision: boolean; earlier: readonly StoredAction[] },
): Promise<Checked[]> {
  const guard = policy.loop.actions;
  if (!guard) return [];
  const checked: Checked[] = [];
  const made = [...(context.toolCalls ?? [])];
  for (const call of calls) {
    const { name } = call;
    const check = await guard
      .check({ name, arguments: call.arguments }, { ...context, toolCalls: made }, options)
      .catch((thrown: unknown) => {
        if (!(thrown instanceof ConfigError)) throw thrown;
        return checkOf({ name, arguments: call.arguments }, 'failed', thrown.message);
      });
    const decided = withDecision({ call, check }, earlier);
    checked.push(decided);
    if (decided.check.decision !== 'DENY') made.push({ ...check.action, ok: true });
  }
  return checked;
}

/** What a person decided overrules a doubt, and never a denial. */
function withDecision({ call, check }: Checked, earlier: readonly StoredAction[]): Checked {
  const held = earlier.find(
    ({ action, masked }) => canonicalJson(action) === canonicalJson(maskIf(masked, check.action).value),
  );
  if (!held || check.decision === 'DENY') return { call, check };
  if (held.state !== 'approved') return { call, check: overruled(check, held) };
  return { call, check: { ...check, decision: 'ALLOW', reason: 'approved', feedback: '' }, approval: held.id };
}

function overruled(check: ActionCheck, { feedback }: Pick<StoredAction, 'feedback'>): ActionCheck {
  return { ...check, decision: 'DENY', reason: 'approval_denied', feedback };
}

/** Uses up each approval. A call whose approval another request took first is denied. */
export async function spendApprovals(
  { store }: Service,
  { owner }: Order,
  checked: readonly Checked[],
): Promise<Checked[]> {
  const spent: Checked[] = [];
  for (const { call, check, approval } of checked) {
    const found = approval === undefined ? check : await store.spendAction(approval, check.action, { owner });
    const gone = { feedback: 'The approval of this call no longer exists. Do not make it.' };
    spent.push({ call, check: found?.decision === 'ALLOW' ? check : overruled(check, found ?? gone) });
  }
  return spent;
}

/** Calls that did not run, as the generator and the judges are told of them. */
export interface Denials {
  readonly turns: readonly ChatMessage[];
  readonly calls: readonly ToolCall[];
}

export function denialsOf(
  checked: readonly Checked[],
  { text, vendorFields }: Pick<ChatReply, 'text' | 'vendorFields'>,
): Denials {
  const results = checked.map(({ call, check }) => ({ call, result: resultOf(check) }));
  return {
    turns: [
      { role: 'assistant', content: text, toolCalls: checked.map(({ call }) => call), vendorFields },
      ...results.map(({ call, result }): ChatMessage => ({ role: 'user', content: result, answers: call })),
    ],
    calls: checked
      .filter(({ check }) => check.decision === 'DENY' && check.reason !== 'repeated')
      .map(({ call, check }) => ({
        name: call.name,
        arguments: parsedValue(call.arguments),
        result: resultOf(check),
        ok: false,
      })),
  };
}

function resultOf({ decision, reason, feedback, result }: ActionCheck): string {
  if (decision !== 'DENY') return NOT_RUN;
  if (reason !== 'repeated' || result === undefined) return `This call was refused, and did not run.\n${feedback}`;
  return `${feedback}\n${typeof result === 'string' ? result : JSON.stringify(result)}`;
}
