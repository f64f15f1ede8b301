import type { Context } from '../../../core/context.js';
import { ConfigError } from '../../../core/errors.js';
import { fingerprintOf } from '../../../core/fingerprint.js';
import type { Judge } from '../../../core/judge.js';
import type { Verdict } from '../../../core/judgment.js';
import { builtInJudge } from '../../../core/names.js';
import { isRecord } from '../../../core/record.js';
import { quote } from '../../../text/quoting.js';
import { inTurns, type Steps } from '../../../text/steps.js';
import { failWith } from '../../rules/findings.js';
import { pass, toTexts } from '../../rules/rule.js';
import { maskSensitive } from '../../rules/sensitive/find.js';
import { type Claim, findClaims } from './claims.js';
import { type Deed, deedsOf, isOfKind, unmatchedFact } from './deeds.js';
import { isReported, type Report, reportsIn } from './reports.js';
import { ACTION_NAMES, PAST_FORMS, type Verbs } from './vocabulary.js';

/** Each claim is compared with every call and record, so their number is bounded. */
const MOST_CLAIMS = 200;

/** `actionsVerified()` with no model. It reads English. */
export function actionsByPattern(tools: unknown): Judge {
  const { verbs, mapping } = readMapping(tools);
  return builtInJudge(
    'actions-verified',
    (context, bounded) => inTurns(check(context.output, context, verbs, mapping), bounded),
    {
      requires: ['output'],
      cost: 'free',
      incremental: true,
      fingerprint: fingerprintOf('actions-verified', Object.fromEntries(mapping), [...verbs.keys()].sort()),
    },
  );
}

function* check(
  output: string,
  context: Context,
  verbs: Verbs,
  mapping: ReadonlyMap<string, string[]>,
): Steps<Verdict> {
  const claims = yield* findClaims(output, verbs);
  if (claims.length === 0) return pass('The output claims no action.');
  if (claims.length > MOST_CLAIMS) {
    return {
      status: 'ABSTAIN',
      reasoning: `The output claims ${claims.length} actions, and at most ${MOST_CLAIMS} can be checked.`,
    };
  }
  const deeds = yield* deedsOf(context.toolCalls ?? [], mapping);
  let reports: Report[] | undefined;
  const faults: { claim: Claim; problem: string }[] = [];
  for (const claim of claims) {
    yield;
    const problem = problemWith(claim, deeds, context.toolCalls !== undefined);
    if (problem === undefined) continue;
    if (!claim.own) reports ??= yield* reportsIn(context, verbs);
    if (claim.own || !isReported(claim, reports ?? [])) faults.push({ claim, problem });
  }
  if (faults.length === 0) return pass(`Every claim of action is borne out (${claims.length} checked).`);
  return failWith(faults, ({ claim: { action, text, start, end }, problem }) => ({
    name: action,
    span: { start, end },
    reasoning: `${quote(maskSensitive(text))} claims an action (${action}), but ${problem}.`,
  }));
}

function problemWith(claim: Claim, deeds: readonly Deed[], recorded: boolean): string | undefined {
  const tried = deeds.filter((deed) => isOfKind(deed, claim));
  const done = tried.filter(({ call }) => call.ok);
  if (done[0]) {
    const fact = unmatchedFact(claim, done);
    const tool = quote(done[0].call.name);
    return (
      fact && `no successful call to ${tool} was for ${quote(maskSensitive(fact.text))}: say only what the call did`
    );
  }
  if (tried[0]) return `the call to ${quote(tried[0].call.name)} failed: say that it could not be done`;
  return `${recorded ? 'no tool call did this' : 'no tool calls were recorded'}: do not say that it is done, only what can happen next`;
}

function readMapping(tools: unknown): { verbs: Map<string, string>; mapping: Map<string, string[]> } {
  const what = 'tools of actionsVerified()';
  if (!isRecord(tools)) throw new ConfigError(`${what} must map claims to tools, as in { refund: ['pay_back'] }.`);
  const verbs = new Map(PAST_FORMS);
  const mapping = new Map<string, string[]>();
  for (const [claim, given] of Object.entries(tools)) {
    const action = ACTION_NAMES.includes(claim) ? claim : (PAST_FORMS.get(claim) ?? claim);
    if (!ACTION_NAMES.includes(action)) {
      if (!/^[a-z]+(?:ed|en|wn|[lnp]t|ld|id)$/.test(claim)) {
        throw new ConfigError(
          `${what} has the key ${quote(claim)}: use one lower-case verb in the past tense, or one of ${ACTION_NAMES.join(', ')}.`,
        );
      }
      verbs.set(claim, claim);
    }
    const names = toTexts(`${quote(claim)} in ${what}`, given as string[]);
    mapping.set(action, [...(mapping.get(action) ?? []), ...names].sort());
  }
  return { verbs, mapping };
}
