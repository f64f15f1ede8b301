import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fingerprintOf } from '../core/fingerprint.js';
import { maskSensitive } from '../judges/rules/sensitive/find.js';
import { type Generator, modelIdOf } from '../loop/generator.js';
import type { LoopOptions } from '../loop/settings.js';
import type { Model } from '../models/model.js';
import type { Policy } from '../policy/load.js';
import type { PolicyVersion } from '../store/run.js';

const LENGTH = 12;

/**
 * Names a policy as it stands by all that can change its answers: its settings, its models and the files that it names.
 * Comments and the `service` section are no part of that.
 */
export async function versionOf(
  policy: string,
  { outline }: Policy,
  { generate, instructions }: LoopOptions<unknown>,
  fingerprint: string | undefined,
): Promise<PolicyVersion> {
  const { service: _, ...settings } = outline.settings;
  const generator = (generate as Model).id ?? modelIdOf(generate as Generator) ?? 'function';
  // A folder, such as that of the recordings, cannot be read and so counts only by its name.
  const files = await Promise.all(
    [...outline.files].map((path) =>
      readFile(path).then(
        (bytes) => hash('sha256', bytes),
        () => '',
      ),
    ),
  );
  const version = fingerprintOf(settings, files.sort(), outline.judges, fingerprint, generator, instructions).slice(
    0,
    LENGTH,
  );
  return { policy, version, fingerprint, generator, instructions };
}

/** Each generator that submits answers has figures of its own. Its name outlives its runs, so it is always masked. */
export function submittedVersion({ policy, version, fingerprint }: PolicyVersion, name = 'submitted'): PolicyVersion {
  const generator = maskSensitive(name);
  return {
    policy,
    version: fingerprintOf(version, generator).slice(0, LENGTH),
    policyVersion: version,
    fingerprint,
    generator,
  };
}
