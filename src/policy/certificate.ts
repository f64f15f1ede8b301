import { existsSync } from 'node:fs';
import { ConfigError, messageOf } from '../core/errors.js';
import { judgedOnce, loopOptionsOf } from '../loop/once.js';
import type { LoopOptions } from '../loop/settings.js';
import { type Certificate, toCertificate } from '../measure/calibration/certificate.js';
import { certifiedRequirements, coveredBy } from '../measure/calibration/certified.js';
import type { Resources } from './judge-type.js';
import { readTextFile } from './text-file.js';

type Options = Omit<LoopOptions<unknown>, 'generate'>;

/** The certificate that a policy names, with its absolute path. */
export interface NamedCertificate {
  readonly path: string;
  readonly certificate: Certificate;
}

export async function readCertificate(path: string): Promise<NamedCertificate> {
  if (!existsSync(path)) {
    throw new ConfigError(`The certificate ${path} does not exist: write it with "veridict calibrate" and --out.`);
  }
  const text = await readTextFile(path, 'The certificate');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (thrown) {
    throw new ConfigError(
      `The certificate ${path} is not JSON (${messageOf(thrown)}): restore it, or calibrate again.`,
    );
  }
  return { path, certificate: toCertificate(value, `The file ${path}`) };
}

/** A policy's options at its certificate's threshold. Throws unless its judges are the ones that were certified. */
export function underCertificate(options: Options, named: NamedCertificate, policyPath: string): Options {
  const { path, certificate } = named;
  const covered = coveredBy(certificate, judgedOnce('policy', options));
  if (covered) {
    return { ...options, mandatory: certifiedRequirements(loopOptionsOf(covered)?.mandatory ?? [], certificate) };
  }
  const flags = Object.entries({
    policy: policyPath,
    'max-false-accept': certificate.maxFalseAccept,
    'max-false-reject': certificate.maxFalseReject,
    confidence: certificate.confidence === 0.95 ? undefined : certificate.confidence,
    out: path,
  }).flatMap(([flag, value]) =>
    value === undefined ? [] : `--${flag} ${/\s/.test(`${value}`) ? `"${value}"` : value}`,
  );
  throw new ConfigError(
    "The judges' fingerprint differs from the certificate's, as a model, prompt, criterion or rule has changed, " +
      `in the policy or by a flag: undo that, or put it in the policy and run "veridict calibrate DATA ${flags.join(' ')}".`,
  );
}

/** Resources for judges that a certificate covers. Their models give no warning that they were never measured. */
export function measured(resources: Resources): Resources {
  return {
    ...resources,
    async model(name, job) {
      const model = await resources.model(name, job);
      return model.embedded ? { ...model, embedded: { ...model.embedded, isDefault: false } } : model;
    },
  };
}
