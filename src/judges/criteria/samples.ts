import { ConfigError, messageOf, requireWholeNumber } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import { isRecord } from '../../core/record.js';
import { type ChatModel, isChatModel, type Model } from '../../models/model.js';
import { modelTraits } from '../../models/wrap.js';
import type { Member } from '../jury/seats.js';

export interface SamplingOptions {
  /** How many times each member is asked, from 1 to 100. Above 1, each must be a `modelJudge` of a chat model. */
  readonly samples?: number;
  /** Of the samples: above 0 and up to 2. Default: 0.7. */
  readonly temperature?: number;
}

interface Sampling {
  readonly sample: number;
  readonly temperature: number;
}

type Sampler = (sampling: Sampling) => Judge;

const MOST_SAMPLES = 100;
const SAMPLER = Symbol('sampler');

interface SampledJudge extends Judge {
  readonly [SAMPLER]?: Sampler | Model;
}

/** Records how to make a sample of a judge or, where that is pointless, the decision model that it asks. */
export function allowSampling(judge: Judge, sampler: Sampler | Model): void {
  // Not enumerable: a user's copy may judge otherwise, and a sample would bypass that.
  Object.defineProperty(judge, SAMPLER, { value: sampler });
}

/** The model, with every request made at this temperature and under this sample's number. */
export function sampleOf(model: ChatModel, sampling: Sampling): ChatModel {
  return {
    ...modelTraits(model),
    fingerprint: fingerprintOf('sample', model.fingerprint, sampling),
    chat: (request, options) => model.chat({ ...request, ...sampling }, options),
  };
}

/**
 * The members, each `samples` times. Equal chat judges become samples even unasked: at temperature 0, or from a cache,
 * they would cast one opinion as several votes.
 */
export function withSamples(members: readonly Member[], options: SamplingOptions): Member[] {
  const { samples = 1, temperature = 0.7 } = options;
  requireWholeNumber('samples', samples, 1);
  if (samples > MOST_SAMPLES) throw new ConfigError(`samples must be at most ${MOST_SAMPLES}, not ${samples}.`);
  if (typeof temperature !== 'number' || !(temperature > 0 && temperature <= 2)) {
    throw new ConfigError(
      `temperature must be above 0, so that samples differ, and at most 2, not ${messageOf(temperature)}.`,
    );
  }
  const fingerprints = members.map((member) => judgeOf(member).fingerprint);
  const drawn = new Map<string | undefined, number>();
  const sampled = members.flatMap((member): Member[] => {
    const judge = judgeOf(member);
    const { fingerprint } = judge;
    const sampler = judge[SAMPLER];
    if (typeof sampler !== 'function') {
      if (samples > 1) throw cannotSample(judge, sampler);
      return [member];
    }
    if (samples === 1 && fingerprints.indexOf(fingerprint) === fingerprints.lastIndexOf(fingerprint)) return [member];
    const earlier = drawn.get(fingerprint) ?? 0;
    drawn.set(fingerprint, earlier + samples);
    return Array.from({ length: samples }, (_, index) => ({
      ...(member !== judge && member),
      judge: sampler({ sample: earlier + index + 1, temperature }),
    }));
  });
  if (options.temperature !== undefined && drawn.size === 0) {
    throw new ConfigError('temperature is for samples, and the panel has none: set samples, such as samples: 5.');
  }
  return sampled;
}

function judgeOf(member: Member): SampledJudge {
  return (isRecord(member) && 'judge' in member ? member.judge : member) as Judge;
}

function cannotSample(judge: Judge, model: Model | undefined): ConfigError {
  if (!model) {
    return new ConfigError(
      `"${judge.name}" cannot be sampled: with samples, each member must be what modelJudge() returned, not renamed or wrapped.`,
    );
  }
  const remedy = isChatModel(model) ? 'give its judge as: "chat"' : 'leave out samples, or use a chat model';
  return new ConfigError(
    `Sampling ${model.id} is pointless, since a decision model gives the same probability each time: ${remedy}.`,
  );
}
