// The file that `veridict fit` writes. Every later release must open it.
import { readFileSync } from 'node:fs';
import type { Context } from '../../core/context.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import type { Model } from '../../models/model.js';
import { onOneLine } from '../../text/normal.js';
import { isDefaultReader } from './readers.js';
import { GROUNDED_WEIGHTS } from './weights.js';

export const WEIGHTS_FORMAT = { format: 'veridict-weights', version: 1, promptVersion: 2 } as const;

/** The embedded grounding judge, fitted to your labels. It is plain JSON, and holds none of your text. */
export interface FittedWeights {
  readonly format: 'veridict-weights';
  readonly version: 1;
  /** The version of `grounded` whose features it weighs. */
  readonly promptVersion: 2;
  /** The checker that it was fitted with: `local` for the default ones. */
  readonly checker: string;
  /** What each feature adds to a claim's log odds of support: at first, and once the careful checker is asked. */
  readonly weights: Readonly<Record<'quick' | 'careful', Readonly<Record<string, number>>>>;
  /** A hash of each answer that the fit saw, so that calibration can refuse it. */
  readonly seen: readonly string[];
}

export function checkerName(model: Model): string {
  return isDefaultReader(model) ? 'local' : model.id;
}

/** What `seen` keeps of a row. Its id and its label may change, and it is still the same answer. */
export function rowKey({ input = '', output = '' }: Pick<Context, 'input' | 'output'>): string {
  return fingerprintOf(onOneLine(input).trim(), onOneLine(output).trim()).slice(0, 16);
}

/** Checks the weights, or those in the file at that path, against the model that is to use them. */
export function readFitted(given: string | FittedWeights, model: Model): FittedWeights {
  const subject = typeof given === 'string' ? `The file ${given}` : 'The option weights';
  const value = typeof given === 'string' ? parsed(given) : (given as unknown);
  const refuse = (problem: string): ConfigError => new ConfigError(`${subject} ${problem}.`);
  if (!isRecord(value) || value.format !== WEIGHTS_FORMAT.format) {
    throw refuse('holds no fitted weights: use what "veridict fit" wrote');
  }
  if (Number(value.version) > WEIGHTS_FORMAT.version || Number(value.promptVersion) > WEIGHTS_FORMAT.promptVersion) {
    throw refuse('is newer than this release: upgrade Veridict');
  }
  const { weights, seen, checker } = value;
  const isWhole = Object.entries(GROUNDED_WEIGHTS).every(([stage, defaults]) => {
    const own = isRecord(weights) ? weights[stage] : undefined;
    const names = Object.keys(defaults);
    return (
      isRecord(own) && Object.keys(own).length === names.length && names.every((name) => Number.isFinite(own[name]))
    );
  });
  if (!isWhole || !Array.isArray(seen) || !seen.every((key) => typeof key === 'string')) {
    throw refuse('is damaged: restore it, or run "veridict fit" again');
  }
  if (checker !== checkerName(model)) {
    throw refuse(`was fitted with ${messageOf(checker)}, not with ${model.id}: judge with that model, or fit again`);
  }
  return value as unknown as FittedWeights;
}

function parsed(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8').trimStart());
  } catch (thrown) {
    throw new ConfigError(`Cannot read the weights ${path} (${messageOf(thrown)}): write them with "veridict fit".`);
  }
}
