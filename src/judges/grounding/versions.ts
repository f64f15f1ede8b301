// The one place that picks between the versions of the judges that read language.
import type { Context } from '../../core/context.js';
import type { Duration } from '../../core/duration.js';
import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Judge } from '../../core/judge.js';
import type { Verdict } from '../../core/judgment.js';
import { builtInJudge } from '../../core/names.js';
import { LATEST_VERSION, type Model } from '../../models/model.js';
import { type Inquiry, inquire } from './inquiry.js';
import type { Method } from './options.js';
import { readerIdentity } from './readers.js';
import { READERS } from './weights.js';

/** Gives a verdict. `isBeginning` says that the output is a stream's text so far. */
export type Work = (inquiry: Inquiry, context: Context, isBeginning: boolean) => Promise<Verdict>;

/** One version of a judge. */
export interface Version {
  readonly promptVersion: 1 | 2;
  readonly fingerprint: string;
  readonly models: readonly string[];
  readonly work: Work;
}

export interface Traits {
  readonly requires: readonly (keyof Context)[];
  readonly timeout?: Duration;
  /** A stream asks it about each beginning. */
  readonly incremental?: boolean;
  readonly fittedRows?: readonly string[];
}

/** Version 1's reading of English is large, and loaded only by those who need it. */
export function version1(): Promise<typeof import('../v1/index.js')> {
  return import('../v1/index.js');
}

/** The version that is asked for, else that of the model's recordings, else the latest. */
export function versionFor(pinned: unknown, model?: Model): 1 | 2 {
  const version = pinned ?? model?.promptVersion ?? LATEST_VERSION;
  if (version === 1 || version === 2) return version;
  throw new ConfigError(`There is no promptVersion ${JSON.stringify(version)}: use 1 or ${LATEST_VERSION}.`);
}

/** A judge of one model in the version that fits. `settings` and `fitted` are what else decides its verdicts. */
export function versionedJudge(
  name: string,
  { model, ...method }: Method,
  judge: Traits & {
    readonly promptVersion?: number;
    readonly settings?: unknown;
    readonly fitted: unknown;
    readonly first: Work;
    readonly second: Work;
  },
): Judge {
  const identity = [model.id, model.fingerprint, method, judge.settings];
  const first = (): Judge => {
    const fingerprint = fingerprintOf(name, 1, ...identity);
    const traits = { requires: judge.requires, timeout: judge.timeout };
    return judgeOf(name, { promptVersion: 1, fingerprint, models: [model.id], work: judge.first }, traits);
  };
  if (versionFor(judge.promptVersion, model) === 1) return first();
  const [fingerprint, id] = identityOf(name, { model, ...method } as Method, judge.settings, judge.fitted);
  const second = { promptVersion: 2, fingerprint, models: [id], work: judge.second } as const;
  return judgeOf(name, second, judge, judge.promptVersion === undefined ? first : undefined);
}

/** A version 2 judge's fingerprint, and the model that it asks. `fitted` counts only for the embedded readers. */
export function identityOf(
  name: string,
  { model, ...method }: Method,
  settings: unknown,
  fitted: unknown,
): [string, string] {
  const isEmbedded = model.embedded !== undefined && method.as === 'decision';
  const [id, weights] = isEmbedded ? readerIdentity(model) : [model.id, model.fingerprint];
  return [fingerprintOf(name, 2, id, weights, method, settings, isEmbedded && [READERS, fitted]), id];
}

export function judgeOf(
  name: string,
  { work, promptVersion, ...identity }: Version,
  { requires, timeout, incremental, fittedRows }: Traits,
  asFirstReleased?: () => Judge,
): Judge {
  const traits = { ...identity, requires, timeout: timeout ?? undefined, cost: 'model' } as const;
  const make = (isBeginning: boolean, memory?: Map<string, unknown>, more?: object): Judge =>
    builtInJudge(
      name,
      (context, { signal }) => inquire(signal, (inquiry) => work(inquiry, context, isBeginning), memory),
      { ...traits, ...more },
    );
  const forStream = (): { beginning: Judge; whole: Judge } => {
    const memory = new Map<string, unknown>();
    return { beginning: make(true, memory), whole: make(false, memory) };
  };
  return make(false, undefined, {
    lineage: { promptVersion, asFirstReleased, fittedRows },
    incremental: incremental ? forStream : undefined,
  });
}
