import type { Context } from '../core/context.js';
import type { Duration } from '../core/duration.js';
import type { Judgment } from '../core/judgment.js';
import type { Usage } from '../core/usage.js';
import type { EvaluationFields } from '../loop/evaluation.js';
import type { Outcome, OutcomeStatus, PublicOutcome, Reason } from '../loop/outcome.js';
import type { NewAction } from './actions.js';
import type { Review } from './review.js';

export const RUN_STATUSES = [
  'QUEUED',
  'RUNNING',
  'ACCEPTED',
  'REJECTED',
  'HUMAN_REVIEW',
  'FAILED',
  'TOOL_CALLS',
] as const;

/** `TOOL_CALLS` is a turn of calls that the proxy handed over. It has no answer, and so is not `ACCEPTED`. */
export type RunStatus = (typeof RUN_STATUSES)[number];

/** How the run was asked for. A `shadow` run's draft was served whatever its verdict, so it is never held. */
export type RunKind = 'run' | 'support' | 'proxy' | 'shadow' | 'submitted' | 'action';

export interface NewRun {
  /** Up to 64 letters, digits, `-` and `_`. Default: the outcome's id in `save`, else a new UUID. */
  readonly id?: string;
  /** The name of the caller's key. */
  readonly owner: string;
  readonly policy: string;
  readonly fingerprint?: string;
  /** Default: `run`. */
  readonly kind?: RunKind;
  readonly request: Context;
  /** Whether card numbers and keys are masked in all of this run's text, its reviews included. Default: true. */
  readonly mask?: boolean;
  /** Each draft's chance of being drawn for labelling, from 0 (the default) to 1. See `ReviewItem`. */
  readonly drawShare?: number;
  /** For a submitted answer: what its caller says wrote it. */
  readonly generator?: string;
  readonly instructions?: string;
}

/** The holder of a key, who did something to a run. */
export interface Actor {
  readonly by: string;
  readonly role: 'caller' | 'reviewer';
}

/** Whose runs a call may touch. Any other is as if it did not exist. */
export interface RunScope {
  readonly owner?: string;
  readonly policies?: readonly string[];
}

/** A policy as it stood for some time, with what wrote its answers. */
export interface PolicyVersion {
  readonly policy: string;
  readonly version: string;
  /** For submitted answers, which have a version for each generator: that of the policy which judged them. */
  readonly policyVersion?: string;
  readonly fingerprint?: string;
  readonly generator: string;
  readonly instructions?: string;
}

/** What the customer really got. */
export interface Served {
  readonly text: string;
  /** Absent for a reviewer's edit. */
  readonly attempt?: number;
  /** `shadow` says that it was sent whatever the verdict. */
  readonly by: 'judges' | 'reviewer' | 'shadow';
}

export interface PendingRun extends NewRun {
  /** The same owner, key, policy, kind and request give the first run again. Another request is `key_reused`. */
  readonly idempotencyKey?: string;
}

export interface BeginOptions {
  /** A run with no outcome after this long has lost its process, and `tidy` ends it as `FAILED`. Default: 15m. */
  readonly timeout?: Duration;
}

export interface Begun {
  readonly run: StoredRun;
  /** The idempotency key was known: `run` is the earlier run, finished or not, and must not be run again. */
  readonly replayed: boolean;
}

/**
 * Makes a webhook's body, as JSON, of the run as it now stands. `undefined` sends nothing. It is called inside a
 * transaction that may yet fail and be tried again, so it should do nothing else.
 */
export type Notify = (run: StoredRun) => unknown;

export interface Completion {
  readonly outcome: Outcome<unknown>;
  /** The fingerprint of the policy that ran, in place of the one given at the start. */
  readonly fingerprint?: string;
  readonly version?: PolicyVersion;
  /** The judgments that came from preferred judges. */
  readonly preferred?: ReadonlySet<Judgment>;
  /** Model versions beyond those that the judgments name, such as the generator's. */
  readonly models?: readonly string[];
  /** The request as it was judged, with any retrieved evidence, in place of the one given at the start. */
  readonly request?: Context;
  /** Forgets the idempotency key, so that the caller's retry runs afresh: for an outage or a caller that hung up. */
  readonly freeKey?: boolean;
  /** The tool calls that were checked. Those that are held go before a person, in place of the run's draft. */
  readonly actions?: readonly NewAction[];
  readonly notify?: Notify;
}

/** One attempt, for reviewers only. Spans in its judgments point into `draft` as stored. */
export interface StoredDraft {
  readonly attempt: number;
  readonly draft: string;
  /** Masking changed `draft`, so it is not the text that was judged. */
  readonly masked: boolean;
  readonly score: number | null;
  readonly evaluation?: Required<EvaluationFields>;
  /** A `preferred` one could not have blocked the draft. */
  readonly judgments: readonly (Judgment & { readonly preferred?: true })[];
}

/** Holds no refused draft. `responseMasked` says that `response` is not exactly the text that was accepted. */
export type StoredOutcome = PublicOutcome & { readonly responseMasked?: true };

export interface RunSummary {
  readonly id: string;
  readonly owner: string;
  readonly policy: string;
  readonly fingerprint?: string;
  readonly version?: string;
  readonly generator?: string;
  readonly kind: RunKind;
  /** As it stands now, after any review. */
  readonly status: RunStatus;
  readonly reason?: Reason;
  readonly acceptedBy?: 'judges' | 'reviewer';
  /** The start of the question. */
  readonly preview: string;
  readonly createdAt: string;
  readonly finishedAt?: string;
  readonly attempts?: number;
  readonly durationMs?: number;
  readonly usage?: Usage;
  /** The attempt that was drawn for labelling, if one was. */
  readonly drawnAttempt?: number;
}

/** Of a run's text, only `request` and `outcome` may be shown to its caller. */
export interface StoredRun extends RunSummary {
  readonly request: Context;
  /** Masking changed `request`. A queued run is answered and judged on the masked request, as no other is kept. */
  readonly requestMasked: boolean;
  /** As it stands now, after any review, under the run's id. Absent while `QUEUED` or `RUNNING`. */
  readonly outcome?: StoredOutcome;
  /** What the judges decided. A review never changes it. */
  readonly verdict?: { readonly status: OutcomeStatus; readonly reason: Reason; readonly message?: string };
  /** What the `request` judges found, if they stopped the run. */
  readonly requestJudgments?: readonly Judgment[];
  readonly drafts: readonly StoredDraft[];
  /** Absent if the customer got no answer. */
  readonly served?: Served;
  /** Those that came with a submitted answer. */
  readonly instructions?: string;
  readonly models: readonly string[];
  /** People's decisions, the oldest first. */
  readonly reviews: readonly Review[];
  /** How often a worker has started it. */
  readonly tries: number;
}

export interface PageQuery {
  /** From 1 to 200. Default: 50. */
  readonly limit?: number;
  /** The `next` of the page before. */
  readonly cursor?: string;
}

export interface Page<Item> {
  readonly items: readonly Item[];
  /** Absent on the last page. */
  readonly next?: string;
}

export interface RunQuery extends PageQuery, RunScope {
  /** Words of the question or the answer. Without `owner`, those of a last draft that was not served count too. */
  readonly q?: string;
  /** Values that the request's metadata must have, by their dotted names. */
  readonly metadata?: Readonly<Record<string, string>>;
  /** Both ends are included. */
  readonly since?: Date;
  readonly until?: Date;
  readonly version?: string;
  readonly status?: RunStatus;
  readonly policy?: string;
}
