import { VeridictError } from '../../core/errors.js';
import { addUsage, type Usage } from '../../core/usage.js';
import { compileSchema } from '../../judges/rules/schema.js';
import { matchesSchema, validJson } from '../../judges/rules/structure.js';
import type { LoopEvent } from '../../loop/events.js';
import type { Requirement } from '../../loop/gate.js';
import type { Outcome } from '../../loop/outcome.js';
import type { ChatMessage, ChatModel, ChatReply, JsonSchema } from '../../models/model.js';
import type { ServedPolicy } from '../policies.js';
import { type RunOrder, runChecked } from '../run.js';
import type { Service } from '../service.js';
import { contextOf } from './conversation.js';
import { relayGenerator } from './generator.js';
import { type CallSettings, wantsJson } from './settings.js';

export interface Order extends Pick<RunOrder, 'owner' | 'policy' | 'signal'> {
  readonly turns: readonly ChatMessage[];
  readonly settings: CallSettings;
}

/** What came of one request. */
export interface Exchange {
  readonly outcome: Outcome<unknown>;
  /** The stored run. There is none if the generator called tools before it wrote any draft. */
  readonly runId?: string;
  /** The generator's last reply, unchecked. */
  readonly reply?: ChatReply;
  /** Unchecked, and for shadow mode alone. */
  readonly firstDraft?: string;
  readonly usage: Usage;
}

export function isShadow({ settings }: ServedPolicy): boolean {
  return settings.proxy?.mode === 'shadow';
}

/** Runs the loop on a conversation, and resolves once the run is stored. Tool calls end it without an answer. */
export async function exchange(service: Service, { owner, policy, signal, turns, settings }: Order): Promise<Exchange> {
  const calledOff = new AbortController();
  const hangUp = (): void => calledOff.abort(signal.reason);
  const models = new Set<string>();
  let reply: ChatReply | undefined;
  let firstDraft: string | undefined;

  function onReply(latest: ChatReply): void {
    reply = latest;
    models.add(latest.model);
    if (!latest.toolCalls) return;
    const why = new VeridictError('cancelled', 'The generator called tools, and the proxy passed the calls on.');
    calledOff.abort(why);
    throw why;
  }

  const context = contextOf(turns);
  const { mandatory, schema } = checksOf(policy);
  const model = policy.loop.generate as ChatModel;
  const order: RunOrder = {
    ...{ owner, policy, models, request: context, signal: calledOff.signal },
    kind: isShadow(policy) ? 'shadow' : 'proxy',
    loop: {
      generate: relayGenerator({ model, turns, context, settings, schema, onReply }),
      mandatory: wantsJson(settings) && !schema ? [...mandatory, validJson()] : mandatory,
      schema: undefined,
      ...(isShadow(policy) && {
        maxAttempts: 1,
        onEvent(event: LoopEvent) {
          if (event.type === 'draft') firstDraft = event.draft;
        },
      }),
    },
  };

  if (signal.aborted) hangUp();
  signal.addEventListener('abort', hangUp, { once: true });
  // A turn of tool calls alone has no draft and no verdict, and would count as a failed run. The calls are stored with
  // the answer that they lead to.
  const { run, outcome } = await runChecked(service, order, ({ history }) => !reply?.toolCalls || history.length > 0);
  const usage = addUsage(outcome.usage, reply?.toolCalls && reply.usage);
  return { outcome, reply, usage, firstDraft, runId: run?.id };
}

interface Checks {
  readonly mandatory: readonly Requirement[];
  readonly schema?: JsonSchema;
}

// Each request gets a loop of its own, which would compile the policy's schema again.
const compiled = new WeakMap<ServedPolicy, Checks>();

function checksOf(policy: ServedPolicy): Checks {
  const { mandatory = [], schema } = policy.loop;
  if (schema === undefined) return { mandatory };
  const checks = compiled.get(policy) ?? {
    mandatory: [...mandatory, matchesSchema(schema)],
    schema: compileSchema(schema).jsonSchema,
  };
  compiled.set(policy, checks);
  return checks;
}
