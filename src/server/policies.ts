import { ConfigError } from '../core/errors.js';
import type { Judge } from '../core/judge.js';
import type { Gate } from '../loop/gate.js';
import { judgedOnce } from '../loop/once.js';
import { type Assistant, selfEvaluating } from '../loop/self-evaluating.js';
import { type LoopOptions, mandatoryGates } from '../loop/settings.js';
import { isEmbedded } from '../models/load-model.js';
import type { Model } from '../models/model.js';
import type { Policy } from '../policy/load.js';
import type { ServiceSettings } from '../policy/service-settings.js';
import type { PolicyVersion } from '../store/run.js';
import { createRunQueue, type RunQueue } from './run-queue.js';
import { leavingTrail, submittedAnswer } from './trail.js';
import { versionOf } from './version.js';
import { type Webhook, webhookOf } from './webhook.js';

/** A policy with its models loaded, ready for requests. */
export interface ServedPolicy {
  readonly name: string;
  readonly settings: ServiceSettings;
  readonly loop: LoopOptions<unknown>;
  readonly assistant: Assistant<unknown>;
  /** The same for an answer that is submitted: it is the only draft. */
  readonly judging: Assistant<unknown>;
  readonly version: PolicyVersion;
  /** The mandatory judges as one. Its fingerprint is the policy's. */
  readonly judge: Judge;
  /** The free mandatory rules. */
  readonly rules: readonly Gate[];
  readonly queue: RunQueue;
  readonly concurrency: number;
  readonly maxWaiting: number;
  readonly webhook?: Webhook;
}

/** By their policies' names. They outlast a reload, so that old and new runs together keep within the limit. */
type RunQueues = Map<string, RunQueue>;

const HOSTED = { concurrency: 1024, maxWaiting: 1024 };
// Ollama answers a few calls at a time, and the rest would wait with their deadlines running.
const OLLAMA = { concurrency: 4, maxWaiting: 100 };
const EMBEDDED = { concurrency: 1, maxWaiting: 100 };
const FEWEST_HOSTED_CALLS = 32;

/** Checks what can be checked at once, and gives a function that then fetches and loads the models. */
export function preparePolicies(
  policies: Readonly<Record<string, Policy>>,
  env: NodeJS.ProcessEnv,
): (queues: RunQueues) => Promise<ServedPolicy[]> {
  const named = Object.entries(policies).map(([name, policy]) => {
    requirePolicyName(name);
    if (typeof policy?.loop !== 'function') throw new ConfigError(`The policy "${name}" must come from loadPolicy().`);
    return { name, policy, webhook: policy.service.webhook && webhookOf(policy.service.webhook, env) };
  });
  if (named.length === 0) throw new ConfigError('The service needs a policy: give one from loadPolicy().');

  return async (queues) => {
    const served: ServedPolicy[] = [];
    for (const { name, policy, webhook } of named) {
      const loop = leavingTrail(await policy.loop((model) => callsAtOnce(model, policy.service)));
      const { generate, ...checks } = loop;
      const judge = judgedOnce('policy', checks);
      const asked = [judge, ...(loop.preferred ?? [])].flatMap(({ models = [] }) => models);
      const usual = limitsFor([(generate as Model).id ?? '', ...asked]);
      const settings = policy.service;
      const concurrency = settings.concurrency ?? usual.concurrency;
      // All embedded engines of a process take turns, so their policies share a queue.
      const queueName = usual === EMBEDDED && settings.concurrency === undefined ? '' : name;
      const queue = queues.get(queueName) ?? createRunQueue(concurrency);
      queues.set(queueName, queue);
      served.push({
        name,
        settings,
        loop,
        judge,
        webhook,
        assistant: selfEvaluating(loop),
        judging: selfEvaluating({ ...loop, generate: submittedAnswer, maxAttempts: 1 }),
        version: await versionOf(name, policy, loop, judge.fingerprint),
        rules: mandatoryGates(checks).filter(({ cost }) => cost === 'free'),
        queue,
        concurrency,
        maxWaiting: settings.maxWaiting ?? usual.maxWaiting,
      });
    }
    for (const { queue, concurrency } of served) queue.load.concurrency = concurrency;
    return served;
  };
}

function limitsFor(models: readonly string[]): typeof HOSTED {
  if (models.some(isEmbedded)) return EMBEDDED;
  return models.some((id) => id.startsWith('ollama')) ? OLLAMA : HOSTED;
}

/** A model takes as many calls as there are runs, since a wait for the model counts against a run's deadline. */
function callsAtOnce(model: string, { concurrency }: ServiceSettings): number {
  const usual = limitsFor([model]);
  // One run may ask a model several things at once, as a jury does.
  return Math.max(concurrency ?? usual.concurrency, usual === OLLAMA ? OLLAMA.concurrency : FEWEST_HOSTED_CALLS);
}

/** A name that is all digits would not keep its place among an object's keys, and the first policy is the default. */
export function requirePolicyName(name: string): void {
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u.test(name) || /^\d+$/.test(name)) {
    const rule = 'up to 64 letters, digits, ".", "-" and "_", and not digits alone';
    throw new ConfigError(`"${name}" cannot name a policy: use ${rule}, as in --policy billing=FILE.`);
  }
}
