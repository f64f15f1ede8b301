import type { JobQueue } from '../store/jobs/queue.js';
import type { StoredRun } from '../store/run.js';
import type { Store } from '../store/store.js';
import type { Access } from './access.js';
import type { ServedPolicy } from './policies.js';
import { Refusal } from './refusal.js';

/** Hears what the service does. A run holds customers' text, which must not reach a log. */
export interface Observer {
  /** A run has ended and is stored. */
  ran(run: StoredRun): void;
  /** A person's decision on the item `id` is stored. */
  reviewed(run: StoredRun, id: string, decision: 'approve' | 'reject'): void;
  /** Something was changed, such as a label or the policies. The fields hold no customer's text. */
  noted(what: string, fields: object): void;
  /** Something that an operator should know, such as a lost store or an abandoned webhook. */
  warn(message: string): void;
  /** A fault that was thrown. Its message may quote a request. */
  failed(what: string, thrown: unknown): void;
}

/** What routes and workers share. */
export interface Service {
  readonly store: Store;
  readonly jobs: JobQueue;
  /** The first is the default. A reload replaces them. */
  readonly policies: readonly ServedPolicy[];
  /** The names of those that are served too, but not to this request's key. */
  readonly withheld?: readonly string[];
  readonly access: Access;
  readonly observer: Observer;
  /** Requests that are in a queue or past it. A drain waits for them. */
  readonly underWay: Set<Promise<unknown>>;
  /** When each run began that holds an idempotency key and could not be stored. They are ended once the store is back. */
  readonly orphans: Map<string, number>;
  /** Looks at the outbox now, rather than at the next poll. */
  sendWebhooks(): void;
}

type Policies = Pick<Service, 'policies' | 'withheld'>;

/** A policy that the request's key may not use is refused with 403. */
export function findPolicy({ policies, withheld }: Policies, name: string): ServedPolicy | undefined {
  if (withheld?.includes(name)) {
    throw new Refusal(403, `This key may not use the policy "${name}": see GET /v1/policies for those that it may.`);
  }
  return policies.find((policy) => policy.name === name);
}

/** The policy that a request names, else the default. An unknown name is refused with 400. */
export function policyNamed(service: Policies, name?: string): ServedPolicy {
  const named = name === undefined ? undefined : findPolicy(service, name);
  const policy = named ?? ((name ?? 'default') === 'default' ? service.policies[0] : undefined);
  if (policy) return policy;
  if (service.policies.length === 0) {
    throw new Refusal(403, "None of this key's policies is served here: see VERIDICT_KEY_POLICIES.");
  }
  const names = service.policies.map((known) => known.name).join(', ');
  throw new Refusal(400, `There is no policy ${JSON.stringify(name?.slice(0, 64))}: name one of ${names}.`);
}

/** Does a request's work when it is its turn under this policy. A full queue is refused with 429. */
export async function inTurn<T>(
  { underWay }: Service,
  { queue, maxWaiting }: ServedPolicy,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  const working = queue.through({ signal, maxWaiting }, work);
  underWay.add(working);
  try {
    return await working;
  } finally {
    underWay.delete(working);
  }
}
