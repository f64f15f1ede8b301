import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../core/context.js';
import { abortError } from '../core/deadline.js';
import { toMilliseconds } from '../core/duration.js';
import { canonicalJson } from '../core/fingerprint.js';
import type { Judgment } from '../core/judgment.js';
import type { LoopEvent } from '../loop/events.js';
import { endedInFault, type Outcome } from '../loop/outcome.js';
import { selfEvaluating } from '../loop/self-evaluating.js';
import type { LoopOptions } from '../loop/settings.js';
import type { Completion, NewRun, RunKind, StoredOutcome, StoredRun } from '../store/run.js';
import { type Resumption, runApprover } from './held-calls.js';
import type { ServedPolicy } from './policies.js';
import { Refusal, retryAfter } from './refusal.js';
import { inTurn, type Service } from './service.js';
import { withTrail } from './trail.js';
import { submittedVersion } from './version.js';

export interface RunOrder {
  /** The principal's `owner`. */
  readonly owner: string;
  readonly policy: ServedPolicy;
  readonly kind: RunKind;
  /** Its `output`, if it has one, is judged in place of a draft. */
  readonly request: Context;
  /** With an `output`: what its caller says wrote it. */
  readonly generator?: string;
  readonly instructions?: string;
  /** Aborts when the caller hangs up. */
  readonly signal: AbortSignal;
  /** Streams the run: this hears each piece of text once it has passed, before the run is stored. */
  readonly onText?: (text: string) => void;
  /** In place of the policy's own options, such as another `generate`, or `maxAttempts: 1`. */
  readonly loop?: Partial<LoopOptions<unknown>>;
  /** Set if it goes on with a run that paused for a call. */
  readonly resumption?: Resumption;
}

export interface Ran {
  readonly run: StoredRun;
  /** Unmasked, with its drafts. Only its `toJSON()` is fit for the caller. */
  readonly outcome: Outcome<unknown>;
}

export interface Answered {
  readonly run: StoredRun;
  readonly outcome: StoredOutcome;
  /** The idempotency key was known, and this is the earlier run. */
  readonly replayed?: boolean;
}

const TIME_TO_STORE_MS = 30_000;
const FIRST_LOOK_MS = 20;
const SLOWEST_LOOK_MS = 1000;

/**
 * Takes a run through the service: its turn in the line, the loop, the random draw and the store. It resolves only
 * once the run is stored. Whatever it rejects with, `refusalOf` knows the answer.
 */
export function runChecked(service: Service, order: RunOrder): Promise<Ran> {
  return inTurn(service, order.policy, order.signal, async () => {
    await service.store.writable();
    const completion = await runLoop(order);
    const { outcome } = completion;
    const run = await service.store.save(newRun(order), completion);
    service.observer.ran(run);
    return { run, outcome };
  });
}

/** The same under an idempotency key. A duplicate of a run that is under way, in any process, waits for its outcome. */
export async function runOnce(service: Service, order: RunOrder, idempotencyKey: string): Promise<Answered> {
  const { store, observer } = service;
  const timeout = toMilliseconds(order.policy.loop.timeout ?? '15m') + TIME_TO_STORE_MS;
  const pending = { ...newRun(order), idempotencyKey };
  const replay = (run: StoredRun): Answered | undefined => run.outcome && { run, outcome: run.outcome, replayed: true };

  async function claimAndRun(): Promise<Answered | undefined> {
    await store.writable();
    const [id, startedAt] = [randomUUID(), Date.now()];
    // Even a claim that fails may have been committed.
    return runAs(id).catch((thrown: unknown) => {
      service.orphans.set(id, startedAt);
      throw thrown;
    });
  }

  async function runAs(id: string): Promise<Answered | undefined> {
    const begun = await store.begin({ ...pending, id }, { timeout });
    if (begun.replayed) return replay(begun.run);
    // The signal may have aborted during the claim. The loop then ends at once, and frees the key.
    const completion = await runLoop(order, id);
    const run = await store.complete(id, { ...completion, freeKey: endedInFault(completion.outcome) });
    if (!run) throw new Refusal(409, 'The run was deleted or given up before it ended: send it again.');
    observer.ran(run);
    return { run, outcome: completion.outcome.toJSON() };
  }

  const giveUpAt = performance.now() + timeout;
  for (let pause = FIRST_LOOK_MS; performance.now() < giveUpAt; pause = Math.min(2 * pause, SLOWEST_LOOK_MS)) {
    if (order.signal.aborted) throw abortError(order.signal);
    // A duplicate stays out of the line: it needs no model, and the run that it waits for may need the place.
    const earlier = await store.earlier(pending);
    const answered = earlier ? replay(earlier) : await inTurn(service, order.policy, order.signal, claimAndRun);
    if (answered) return answered;
    await sleep(pause);
  }
  throw new Refusal(409, 'The run with this idempotency key has not ended yet: ask again later.', retryAfter(5));
}

/** What the store needs to know of a run before it starts. The store draws, at the policy's share, as the run ends. */
export function newRun({ owner, policy, kind, request, generator, instructions }: Omit<RunOrder, 'signal'>): NewRun {
  const { mask, audit } = policy.settings;
  const { fingerprint } = policy.judge;
  return {
    owner,
    kind,
    request,
    generator,
    instructions,
    mask,
    fingerprint,
    policy: policy.name,
    drawShare: audit?.share,
  };
}

/** The loop alone, for a caller that holds a place in the line. `id` is that of a run which is already stored. */
export async function runLoop(order: Omit<RunOrder, 'owner' | 'kind'>, id: string = randomUUID()): Promise<Completion> {
  const { policy, loop, resumption } = order;
  const { output, execution, ...request } = order.request;
  const submitted = output === undefined ? undefined : { output, execution };
  const assistant = loop ? selfEvaluating({ ...policy.loop, ...loop }) : submitted ? policy.judging : policy.assistant;
  const preferred = new Set<Judgment>();
  const onEvent = (event: LoopEvent): void => {
    if (event.type === 'judgment' && !event.mandatory) preferred.add(event.judgment);
  };
  const run = (signal: AbortSignal): Promise<Outcome<unknown>> => {
    const options = { signal, id, onEvent, onText: order.onText };
    return resumption ? assistant.resume(resumption.checkpoint, options) : assistant.run(request, options);
  };
  const approver = runApprover(id, policy, resumption);
  const [outcome, trail] = await withTrail(order.signal, run, { submitted, approver });
  return {
    outcome,
    preferred,
    models: [...trail.models],
    request: withGathered(request, outcome) ?? (submitted && request),
    // The calls so far are what the reviewer decides by, and what the run goes on from.
    ...(outcome.checkpoint && { request: outcome.checkpoint.request, actions: approver.held }),
    fingerprint: policy.judge.fingerprint,
    version: submitted ? submittedVersion(policy.version, order.generator) : policy.version,
  };
}

/** The request with what a retriever or a bot added to it, if either did. A reviewer needs all that the judges saw. */
function withGathered(request: Context, { request: whole = {} }: Outcome<unknown>): Context | undefined {
  const grown = (['evidence', 'toolCalls'] as const).filter(
    (field) => whole[field]?.length && canonicalJson(whole[field]) !== canonicalJson(request[field] ?? []),
  );
  return grown.length > 0
    ? { ...request, ...Object.fromEntries(grown.map((field) => [field, whole[field]])) }
    : undefined;
}
