import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import type { Rate } from '../statistics/rate.js';

export const CERTIFICATE_FORMAT = { format: 'veridict-certificate', version: 1 } as const;

/**
 * The revision of the free rules, such as the reading of figures and secrets. It is beside the fingerprint, so that
 * mending a rule stops no policy. Raise it with any change to their verdicts.
 */
export const RULES_REVISION = 2;

/** Where judges cut a score by default. It also stands in for the threshold of a judge that showed no scores. */
export const USUAL_CUT = 0.5;

/** Mistakes among some rows, with the exact one-sided upper bound on their true rate. */
export interface Bounded {
  readonly count: number;
  readonly of: number;
  readonly bound: number;
}

/** What calibration proved about one judge. It is plain JSON, and every later release opens it. */
export interface Certificate {
  readonly format: 'veridict-certificate';
  readonly version: 1;
  readonly judge: string;
  readonly fingerprint: string;
  /** The version of the judges that read language, if any took part. A policy's judges keep to it. */
  readonly promptVersion?: number;
  /** The revision of the free rules. The first release stored none. */
  readonly rulesRevision?: number;
  /** The model versions that answered. */
  readonly models: readonly string[];
  /** A score at or above it is accepted. `null` for a judge with no scores, which is certified as it stands. */
  readonly threshold: number | null;
  /** A score below it fails. From here up to the threshold, a person decides. */
  readonly failBelow: number | null;
  readonly confidence: number;
  readonly maxFalseAccept: number;
  /** It takes the rows to be independent. */
  readonly falseAccept: Bounded;
  /** Given if `fail` rows share a group or are copies: the same with each group counted once. It may exceed the limit. */
  readonly falseAcceptByGroup?: Bounded;
  readonly maxFalseReject?: number;
  /** Given with `maxFalseReject`. */
  readonly falseReject?: Bounded;
  /** What the threshold costs: rows labelled `pass` that are not accepted. */
  readonly goodNotAccepted: Rate;
  readonly data: { readonly hash: string; readonly rows: number };
  /** A hash of each list of criteria that came with the rows, or `none`. */
  readonly criteria: readonly string[];
  /** What weakens the guarantee. */
  readonly warnings?: readonly string[];
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isTexts = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isCut = (value: unknown): boolean => value === null || Number.isFinite(value);
const isVersion = (value: unknown): boolean => value === undefined || Number.isInteger(value);

/** The fields that running under a certificate relies on. Others, known or not, are kept as they are. */
const SHAPES = {
  judge: isText,
  fingerprint: isText,
  promptVersion: isVersion,
  rulesRevision: isVersion,
  models: isTexts,
  threshold: isCut,
  failBelow: isCut,
  criteria: isTexts,
};

/** The version that a certificate selects for the judges that name none. */
export function versionUnder({ promptVersion, rulesRevision }: Certificate): number | undefined {
  return rulesRevision === undefined ? 1 : promptVersion;
}

/** Checks a parsed certificate of a judge. `subject` names it in errors. */
export function toCertificate(value: unknown, subject: string): Certificate {
  if (!isRecord(value) || value.format !== CERTIFICATE_FORMAT.format) {
    throw new ConfigError(`${subject} is not a certificate: use what "veridict calibrate" wrote.`);
  }
  if (typeof value.version === 'number' && value.version > CERTIFICATE_FORMAT.version) {
    throw new ConfigError(
      `${subject} has version ${value.version}, which is newer than this release: upgrade Veridict.`,
    );
  }
  const damaged = (field: string): ConfigError =>
    new ConfigError(`${subject} has no valid "${field}": calibrate again.`);
  if (value.version !== CERTIFICATE_FORMAT.version) throw damaged('version');
  for (const [field, fits] of Object.entries(SHAPES)) if (!fits(value[field])) throw damaged(field);
  const certificate = value as unknown as Certificate;
  const { judge, fingerprint, threshold, failBelow } = certificate;
  if (fingerprint.startsWith('recorded:')) {
    throw new ConfigError(
      `${subject} is for the recorded scores of ${judge}, not for a judge: calibrate without --recorded.`,
    );
  }
  if (threshold === null && failBelow === null) return certificate;
  if (threshold === null || threshold <= 0 || threshold > 1) throw damaged('threshold');
  if (failBelow === null || failBelow <= 0 || failBelow > threshold) throw damaged('failBelow');
  return certificate;
}
