import { type Context, evidenceTexts } from '../../core/context.js';
import type { Judge } from '../../core/judge.js';
import type { ChatModel } from '../../models/model.js';
import type { ServedPolicy } from '../policies.js';
import { Refusal } from '../refusal.js';
import { contextOf, sentEvidence, turnsOf } from './conversation.js';
import { formatOf } from './format.js';
import type { Relay } from './generator.js';
import type { CompletionRequest } from './protocols/chat-request.js';
import { settingsOf } from './settings.js';

/** One request, read and checked. */
export interface Order {
  /** The id of its run. */
  readonly id: string;
  /** The principal's `owner`. */
  readonly owner: string;
  readonly policy: ServedPolicy;
  /** The conversation as the judges see it. */
  readonly context: Context;
  readonly relay: Relay;
  /** The rules for the answer's shape. */
  readonly rules: readonly Judge[];
  /** Aborts when the caller hangs up. */
  readonly signal: AbortSignal;
}

export function orderOf(request: CompletionRequest, given: Pick<Order, 'id' | 'owner' | 'policy' | 'signal'>): Order {
  const { policy } = given;
  const model = policy.loop.generate as ChatModel;
  if (typeof model === 'function') {
    const remedy = 'send the request to POST /v1/runs, or give the policy a model as its generator';
    throw new Refusal(400, `The policy's generator is a module or an address, which takes no such request: ${remedy}.`);
  }
  const turns = turnsOf(request.messages, policy.settings.proxy);
  if (model.embedded && turns.some(({ images }) => images)) {
    throw new Refusal(400, "The policy's generator is an embedded model, which cannot see images: send text alone.");
  }
  const settings = settingsOf(request, policy);
  const { rules, schema } = formatOf(policy, settings);
  const context = contextOf(request, policy.settings.proxy, policy.loop.actions?.tools);
  const unseen = evidenceTexts(sentEvidence(request)).filter(
    (text) => !turns.some(({ content }) => content.includes(text)),
  );
  const inTurns = new Set(evidenceTexts(context.evidence));
  for (const text of unseen) inTurns.delete(text);
  return { ...given, context, rules, relay: { model, turns, inTurns, settings, schema } };
}

export function isShadow({ settings }: ServedPolicy): boolean {
  return settings.proxy?.mode === 'shadow';
}
