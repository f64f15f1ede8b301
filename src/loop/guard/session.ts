import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { type Action, type Context, type ToolCall, toContext } from '../../core/context.js';
import { messageOf } from '../../core/errors.js';
import { isRecord, withoutAbsent } from '../../core/record.js';
import { callKey, type Denial, mayHaveActed } from '../../judges/actions/calls.js';
import { parsedValue, UNANSWERED } from '../../text/conversation/results.js';
import { toAction } from './action.js';
import { type ApprovalOptions, withApproval } from './approval.js';
import type { PendingAction } from './approver.js';
import { type ActionCheck, checkOf, type GuardedTools, type JudgingOptions } from './check.js';

/** What a session needs of a guard. */
export interface Checker {
  readonly tools: GuardedTools;
  check(action: Action, context: Context, options: Partial<JudgingOptions & ApprovalOptions>): Promise<ActionCheck>;
  failed(call: ToolCall): boolean;
}

/** One call of a wrapped tool. */
export interface Invocation {
  readonly name: string;
  readonly arguments: unknown;
  readonly signal?: AbortSignal;
  /** Calls that the framework knows of, which include those to tools that are not wrapped. */
  readonly seen?: () => readonly ToolCall[];
  run(): Promise<unknown>;
  /** The result within what `run` gave, where a framework wraps it. */
  readonly resultIn?: (returned: unknown) => unknown;
}

/** What the tool returned, now or at an equal call; else an earlier result from the conversation; else a denial. */
export type Answer =
  | { readonly returned: unknown; readonly isRepeat?: boolean }
  | { readonly recalled: unknown }
  | { readonly denial: Denial };

/** What the loop adds to the session of one attempt. */
export interface AttemptTerms extends ApprovalOptions {
  /** The calls that a later one might be repeating in other words: none, those made before this attempt, or all. */
  readonly revises: 'none' | 'earlier' | 'all';
  readonly onCheck: (check: ActionCheck) => void;
  /** Told when `made` has changed. */
  readonly onCall: () => void;
}

interface Scope {
  readonly session: Session;
  /** The last call of each queue. A tool's own calls have queues of their own, or they would wait for it forever. */
  readonly queues: Map<string, Promise<unknown>>;
}

const scopes = new AsyncLocalStorage<Scope>();

const ENDS_RUN: readonly ActionCheck['reason'][] = ['rejected', 'judge_error', 'approval_spent'];
const NEXT_STEP = {
  DENY: 'Mend the call if you can. Otherwise tell the user that it was not done.',
  HUMAN_REVIEW: 'It waits for a person to approve it. Do not try another way: tell the user, and stop.',
  over: 'Make no further call: tell the user that it was not done, and stop.',
};

/** The guarded calls of one run, or of one attempt in the loop. Writes are judged and run one at a time. */
export class Session {
  /** The calls made in this session, denied ones included. One that is under way has no result yet. */
  readonly made: ToolCall[] = [];
  /** The calls that were answered with an earlier result. */
  readonly repeats: Action[] = [];
  readonly pending: PendingAction[] = [];
  /** The check that ends the loop's run. */
  ending: ActionCheck | undefined;
  readonly #returned = new Map<string, unknown>();
  readonly #queues = new Map<string, Promise<unknown>>();
  readonly #approved = new Set<string>();
  #isClosed = false;

  constructor(
    readonly context: Context,
    readonly terms?: AttemptTerms,
  ) {}

  /** The session in which the calling code runs. */
  static current(): Session | undefined {
    return scopes.getStore()?.session;
  }

  /** Runs `work` so that every wrapped tool which it calls finds this session. */
  enter<T>(work: () => T): T {
    return scopes.run({ session: this, queues: this.#queues }, work);
  }

  /** No call runs after this, so an agent that outlives its attempt can do no harm. */
  close(): void {
    this.#isClosed = true;
  }

  async call(guard: Checker, invocation: Invocation): Promise<Answer> {
    let action: Action;
    try {
      action = toAction({ name: invocation.name, arguments: invocation.arguments });
    } catch (thrown) {
      return this.#deny({ name: invocation.name }, `${messageOf(thrown)}\n${NEXT_STEP.DENY}`);
    }
    const tool = guard.tools.get(action.name);
    if (tool?.readOnly && tool.gates.length === 0) return this.#judgeAndRun(guard, action, invocation);
    // Each call is judged knowing the result of the one before, so that two cannot pass a limit together.
    const scope = scopes.getStore();
    const queues = scope?.session === this ? scope.queues : this.#queues;
    const queue = tool?.readOnly ? action.name : '';
    const turn = (): Promise<Answer> => this.#judgeAndRun(guard, action, invocation);
    const answer = (queues.get(queue) ?? Promise.resolve()).then(turn, turn);
    queues.set(queue, answer);
    return answer;
  }

  /** Puts the calls for which a framework has paused to the loop's approver. */
  async answerPause(calls: readonly Action[]): Promise<ActionCheck[]> {
    const checks: ActionCheck[] = [];
    for (const call of calls) {
      if (!this.terms || this.#isOver()) return [];
      const asked = checkOf(toAction(call), 'review_required', 'The agent asks for approval of this call.');
      const check = await withApproval(asked, this.#contextNow(), this.terms);
      if (check.decision === 'ALLOW') this.#approved.add(callKey(check.action));
      else this.#refuse(check);
      checks.push(check);
    }
    return checks;
  }

  /** Notes a check that ends or pauses the loop's run, and gives the denial for the agent. */
  #refuse(check: ActionCheck): { readonly denial: Denial } {
    const { action, decision, reason, feedback, expiresAt } = check;
    if (decision !== 'HUMAN_REVIEW') {
      if (this.terms && ENDS_RUN.includes(reason) && !this.#isOver()) this.ending = check;
      const isFinal = ENDS_RUN.includes(reason) || reason.startsWith('approval_');
      // Without its id, a call whose approval has expired is held anew.
      const approval = reason === 'approval_expired' ? undefined : check.id;
      return this.#deny(action, `${feedback}\n${isFinal ? NEXT_STEP.over : NEXT_STEP.DENY}`, { approval });
    }
    const id = check.id ?? randomUUID();
    if (!this.pending.some((held) => held.id === id)) this.pending.push(withoutAbsent({ id, ...action, expiresAt }));
    if (this.terms) this.ending ??= check;
    return this.#deny(action, `${feedback}\n${NEXT_STEP.HUMAN_REVIEW}`, { decision, approval: id });
  }

  #contextNow(seen: readonly ToolCall[] = []): Context {
    const wrapped = new Set([...this.made, ...this.repeats].map(({ name }) => name));
    const known = this.context.toolCalls ?? [];
    const listed = new Set(seen.length > 0 ? known.map(callKey) : []);
    const others = seen.filter((call) => !wrapped.has(call.name) && !listed.has(callKey(call)));
    return toContext({ ...this.context, toolCalls: [...known, ...others, ...this.made] });
  }

  async #judgeAndRun(guard: Checker, action: Action, invocation: Invocation): Promise<Answer> {
    const isStopped = (): boolean => this.#isOver() || invocation.signal?.aborted === true;
    if (isStopped()) return this.#deny(action, `The run has ended. ${NEXT_STEP.over}`);
    const { revises, onCheck, onCall: _, ...terms } = this.terms ?? { signal: invocation.signal };
    const context = this.#contextNow(invocation.seen?.());
    const revised = revises === 'all' ? context.toolCalls : revises === 'earlier' ? this.context.toolCalls : [];
    const key = callKey(action);
    const check = await guard.check(action, context, { ...terms, revised, isApproved: this.#approved.delete(key) });
    onCheck?.(check);

    if (check.reason === 'repeated') {
      this.repeats.push(action);
      return this.#returned.has(key)
        ? { returned: this.#returned.get(key), isRepeat: true }
        : { recalled: check.result };
    }
    if (check.decision !== 'ALLOW') return this.#refuse(check);
    if (isStopped()) return this.#deny(action, `The run has ended. ${NEXT_STEP.over}`);
    // What follows a held call often counts on it, or is a way around it. A spent approval must not go to waste.
    if (this.ending && check.reason !== 'approved' && !guard.tools.get(action.name)?.readOnly) {
      return this.#deny(action, `The run is paused until a person decides an earlier call. ${NEXT_STEP.over}`);
    }
    if (!isUnchanged(invocation, key)) return this.#deny(action, 'Its arguments changed while it was being checked.');
    return this.#run(guard, action, invocation, key);
  }

  async #run(guard: Checker, action: Action, invocation: Invocation, key: string): Promise<Answer> {
    const at = this.made.push({ ...action, result: UNANSWERED, ok: false }) - 1;
    try {
      const returned = await scopes.run({ session: this, queues: new Map() }, invocation.run);
      const result = parsedValue(invocation.resultIn ? invocation.resultIn(returned) : returned);
      const ok = !guard.failed({ ...action, result, ok: true });
      this.made[at] = {
        ...action,
        ...(result !== undefined && { result: result instanceof Error ? result.message : result }),
        ok,
      };
      if (ok && guard.tools.get(action.name)?.once) this.#returned.set(key, returned);
      return { returned };
    } catch (thrown) {
      // A tool that gave up waiting may have done its work all the same.
      const isOpen = invocation.signal?.aborted || this.terms?.signal.aborted || isLostReply(thrown);
      if (!isOpen) this.made[at] = { ...action, result: messageOf(thrown), ok: false };
      throw thrown;
    } finally {
      if (!this.#isClosed) this.terms?.onCall();
    }
  }

  #isOver(): boolean {
    return this.#isClosed || this.terms?.signal.aborted === true || this.ending?.decision === 'DENY';
  }

  #deny(action: Action, why: string, more: Partial<Denial> = {}): { readonly denial: Denial } {
    const denial = withoutAbsent<Denial>({ error: `This call was not made.\n${why}`, decision: 'DENY', ...more });
    this.made.push({ ...action, result: denial, ok: false });
    return { denial };
  }
}

function isUnchanged({ name, arguments: args }: Invocation, key: string): boolean {
  try {
    return callKey(toAction({ name, arguments: args })) === key;
  } catch {
    return false;
  }
}

function isLostReply(thrown: unknown): boolean {
  const { name, code, cause } = isRecord(thrown) ? thrown : ({} as Record<string, unknown>);
  const result = [name === 'AbortError' ? 'aborted' : name, code, isRecord(cause) && cause.code]
    .map(messageOf)
    .join(' ');
  return mayHaveActed({ name: '', ok: false, result });
}
