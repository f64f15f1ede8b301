import { ConfigError } from '../../core/errors.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { requireKnownOptions } from '../../core/options.js';
import { isRecord } from '../../core/record.js';
import type { ModelLike } from '../../models/to-model.js';
import { readAnswer } from '../grounding/by-embedded.js';
import { sentencesToJudge, verdictOfAll } from '../grounding/inquiry.js';
import { methodOf, type NarrowJudgeOptions } from '../grounding/options.js';
import { readersOf } from '../grounding/readers.js';
import { identityOf, judgeOf, type Work } from '../grounding/versions.js';
import { CALL_WEIGHTS } from '../grounding/weights.js';
import { toTexts } from '../rules/rule.js';
import { actionsByPattern } from '../v1/actions/actions-verified.js';
import { type ActionClaim, checkOfClaim, type ToolHints } from './claim.js';
import { claimsByCapable } from './claims-by-capable.js';
import { actsOf, claimByEmbedded } from './claims-by-embedded.js';

export interface ActionsVerifiedOptions extends Omit<NarrowJudgeOptions, 'promptVersion'> {
  /** Finds the claims in any wording, and matches them to calls by meaning. With none, patterns read English. */
  readonly model?: ModelLike;
  /**
   * Further tools that bear out a claim. With no model, a key is a built-in action or a verb in the past tense.
   *
   * @example { refund: ['cancel_reservation'], whitelisted: 'firewall_allow' }
   */
  readonly tools?: Readonly<Record<string, string | readonly string[]>>;
}

/**
 * Passes when each claim of action ("I have refunded you") has a matching tool call that succeeded. Promises, offers
 * and past events that the sources report need none. Absent `toolCalls` count as no calls.
 *
 * @example actionsVerified({ model: await loadModel('local:entailment') })
 */
export function actionsVerified(options: ActionsVerifiedOptions = {}): Judge {
  requireKnownOptions('actionsVerified()', options, ['model', 'tools', 'as', 'threshold', 'timeout']);
  const { model, tools, ...asking } = options;
  if (model == null) {
    const [unused] = Object.entries(asking).find(([, value]) => value != null) ?? [];
    if (unused) throw new ConfigError(`${unused} of actionsVerified() needs a model: name one, or leave it out.`);
    return actionsByPattern(tools ?? {});
  }
  const method = methodOf('actionsVerified()', model, asking);
  const hints = hintsOf(tools ?? {});
  const isEmbedded = method.as === 'decision' && method.model.embedded !== undefined;
  const work: Work = async (inquiry, context) => {
    const sentences = await sentencesToJudge(inquiry, context);
    const claims: ActionClaim[] = isEmbedded ? [] : await claimsByCapable(inquiry, method, sentences, context, hints);
    if (isEmbedded) {
      const reading = { ...(await readersOf(method.model)), inquiry };
      const answer = await readAnswer(reading, sentences, context);
      for (const statement of answer.statements) {
        for (const claim of (await actsOf(reading, statement)).claims) {
          claims.push(await claimByEmbedded(answer, statement, claim, { threshold: method.threshold, hints }));
        }
      }
    }
    const checks: Verdict[] = [];
    for (const claim of claims) checks.push(await checkOfClaim(inquiry, claim, context));
    if (checks.length > 0) return verdictOfAll(checks, 'Every claim of action is borne out.');
    return { status: 'PASS', reasoning: 'The output claims no action.', score: { kind: 'boolean', value: true } };
  };
  const [fingerprint, id] = identityOf('actions-verified', method, hints, CALL_WEIGHTS);
  const traits = { requires: ['output'], timeout: options.timeout, incremental: true } as const;
  return judgeOf('actions-verified', { promptVersion: 2, fingerprint, models: [id], work }, traits);
}

function hintsOf(tools: unknown): ToolHints {
  const what = 'tools of actionsVerified()';
  if (!isRecord(tools)) throw new ConfigError(`${what} must map claims to tools, as in { refund: ['pay_back'] }.`);
  const hints = new Map<string, string[]>();
  for (const [does, names] of Object.entries(tools).sort(([a], [b]) => (a < b ? -1 : 1))) {
    for (const name of toTexts(`"${does}" in ${what}`, names as string[]))
      hints.set(name, [...(hints.get(name) ?? []), does]);
  }
  return hints;
}
