import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import { type Judge, named } from '../core/judge.js';
import { requireKnownOptions } from '../core/options.js';
import { verdictByCriterion } from '../judges/criteria/support-criteria.js';
import { isDefaultReader, readerIdentity, readersOf } from '../judges/grounding/readers.js';
import { judgeOf, type Traits, version1, versionFor, type Work } from '../judges/grounding/versions.js';
import {
  ANSWERABLE_WEIGHTS,
  CALL_WEIGHTS,
  COVERAGE_WEIGHTS,
  HONESTY_WEIGHTS,
  READERS,
  SUPPORT_WEIGHTS,
} from '../judges/grounding/weights.js';
import { maxLength, nonEmpty } from '../judges/rules/length.js';
import type { Requirement } from '../loop/gate.js';
import { loadModel } from '../models/load-model.js';
import { type DecisionModel, isDecisionModel, type Model } from '../models/model.js';
import { type ModelLike, toModel } from '../models/to-model.js';
import { CUTS, screenRequest, supportVerdict } from './support-embedded.js';
import { hostedFirstVersion, hostedScreen, hostedSupportJudge } from './support-hosted.js';

/** The generator's system prompt under the support preset. */
const SUPPORT_INSTRUCTIONS = `You are a customer support agent. Answer only from the information provided. \
Cover every part of the request, and say so if the information for a part is missing. Never invent an account detail, \
a policy or an action. Write only the reply to the customer.`;

/**
 * A small model heeds what it read last, and is right most often in the information's own words. Reminded here that it
 * may plead ignorance, it does so for half of what it is told, and that is harder to catch than an invented fact.
 */
const SUPPORT_REMINDER = 'Answer the customer in one or two sentences, in the words of the information.';

export interface SupportPresetOptions {
  readonly judge: ModelLike;
  /** Beside an embedded judge, the decision model for sentences and questions. Default: the best embedded ones. */
  readonly checker?: ModelLike;
  /** The version of the instructions, the criteria and the way in which they are judged. Default: 2. */
  readonly promptVersion?: number;
}

/** Options for `selfEvaluating`, less the generator. */
export interface SupportPreset {
  readonly instructions: string;
  readonly evidenceReminder?: string;
  /** Judges of the request, asked before any draft. */
  readonly request?: Requirement[];
  readonly mandatory: Requirement[];
  readonly maxAttempts: number;
}

/**
 * A support assistant that answers only from the supplied information.
 *
 * @example selfEvaluating({ generate: model, ...(await supportPreset({ judge: model })) })
 */
export async function supportPreset(options: SupportPresetOptions): Promise<SupportPreset> {
  requireKnownOptions('supportPreset()', options, ['judge', 'checker', 'promptVersion']);
  const model = toModel(options.judge);
  const isEmbedded = model.embedded !== undefined && isDecisionModel(model);
  const checker = isEmbedded && options.checker ? toDecisionModel(options.checker) : undefined;
  const isPinned = options.promptVersion !== undefined;
  const isFirst = versionFor(options.promptVersion, checker?.promptVersion ? checker : model) === 1;
  const { screen, judge } = isEmbedded
    ? await (isFirst ? embeddedFirstVersion(model, checker) : embeddedJudges(model, checker, isPinned))
    : hostedJudges(model, isFirst, isPinned);
  return {
    instructions: SUPPORT_INSTRUCTIONS,
    evidenceReminder: SUPPORT_REMINDER,
    ...(screen && { request: [named(screen, 'legitimate-request')] }),
    mandatory: [nonEmpty(), maxLength(5000), judge],
    maxAttempts: 3,
  };
}

/** The judge of the answer screens the request too, since finished text is judged with no loop. */
interface Judges {
  readonly screen?: Judge;
  readonly judge: Judge;
}

const NEEDS = { requires: ['input', 'output'] } as const;

function hostedJudges(model: Model, isFirst: boolean, isPinned: boolean): Judges {
  if (isFirst) return { judge: hostedFirstVersion(model) };
  const asFirstReleased = isPinned ? undefined : () => hostedFirstVersion(model);
  return { screen: hostedScreen(model), judge: hostedSupportJudge(model, { promptVersion: 2, asFirstReleased }) };
}

async function embeddedFirstVersion(model: DecisionModel, given: DecisionModel | undefined): Promise<Judges> {
  const load = async (): Promise<DecisionModel> =>
    (await (model.sibling ?? loadModel)('local:checker')) as DecisionModel;
  return { judge: firstVersion(model, given ?? (model.embedded?.engine === 't5' ? model : await load())) };
}

function firstVersion(model: DecisionModel, checker: DecisionModel): Judge {
  const screener = model.embedded?.engine === 't5' ? undefined : model;
  const models = screener ? [checker, screener] : [checker];
  const work: Work = async (inquiry, context) =>
    (await version1()).supportVerdict(inquiry, { checker, screener }, context);
  const fingerprint = fingerprintOf(
    'support',
    1,
    models.map(({ id, fingerprint }) => [id, fingerprint]),
  );
  return judgeOf('support', { promptVersion: 1, fingerprint, models: models.map(({ id }) => id), work }, NEEDS);
}

async function embeddedJudges(
  model: DecisionModel,
  given: DecisionModel | undefined,
  isPinned: boolean,
): Promise<Judges> {
  // A chat model is a poor checker, unless the user names it as one.
  const checker =
    given ??
    (model.embedded?.engine === 'llama' && !isDefaultReader(model)
      ? ((await (model.sibling ?? loadModel)('local:entailment')) as DecisionModel)
      : model);
  const readers = await readersOf(checker);
  const fitted = [READERS, SUPPORT_WEIGHTS, COVERAGE_WEIGHTS, ANSWERABLE_WEIGHTS, CALL_WEIGHTS, HONESTY_WEIGHTS, CUTS];
  const fingerprint = fingerprintOf('support', 2, readerIdentity(checker), fitted);
  const make = (name: string, work: Work, traits: Traits, first?: () => Judge): Judge =>
    judgeOf(
      name,
      { promptVersion: 2, fingerprint: fingerprintOf(name, fingerprint), models: [readerIdentity(checker)[0]], work },
      traits,
      first,
    );
  const screen: Work = async (inquiry, { output = '' }) => {
    const screened = await screenRequest({ ...readers, inquiry }, output);
    const { checks = [], ...verdict } = verdictByCriterion([['legitimate-request', screened]], false);
    return { ...verdict, reasoning: screened.reasoning, checks: checks.slice(0, 1) };
  };
  const judge: Work = async (inquiry, context, isBeginning) =>
    supportVerdict({ ...readers, inquiry }, context, isBeginning);
  const firstChecker = given ?? (model.embedded?.engine === 't5' ? model : laterChecker(model));
  return {
    screen: make('screen', screen, { requires: ['output'] }),
    judge: make(
      'support',
      judge,
      { ...NEEDS, incremental: true },
      isPinned ? undefined : () => firstVersion(model, firstChecker),
    ),
  };
}

/** `local:checker`, loaded only if it is asked. A certificate of the first release knows it by this fingerprint. */
function laterChecker({ sibling = loadModel }: Model): DecisionModel {
  let loading: Promise<Model> | undefined;
  return {
    id: 'local:checker',
    fingerprint: 'cee6838d18f12f9e48cb72361e6f835aca93374e643389beb0b4dac74da15a2a',
    embedded: { engine: 't5', isDefault: true },
    async decide(request, options) {
      loading ??= sibling('local:checker');
      return ((await loading) as DecisionModel).decide(request, options);
    },
  };
}

function toDecisionModel(given: ModelLike): DecisionModel {
  const model = toModel(given);
  if (isDecisionModel(model)) return model;
  throw new ConfigError(
    `The checker must be a decision model, and ${model.id} is none: use one such as local:checker.`,
  );
}
