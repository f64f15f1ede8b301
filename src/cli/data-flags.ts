import { ConfigError } from '../core/errors.js';
import { type DataSet, type DataSetOptions, readDataSet } from '../measure/data/data-set.js';
import { MAX_CONCURRENCY } from '../measure/judge-rows.js';
import type { PolicyFlags } from './policy-flags.js';

/** The flags that `eval` and `calibrate` share. */
export interface DataFlags extends PolicyFlags {
  readonly criterion?: readonly string[];
  readonly recorded?: string;
  readonly threshold?: string;
  readonly column?: readonly string[];
  readonly format?: string;
  readonly groupBy?: string;
  readonly lastReply?: boolean;
  readonly concurrency?: string;
  readonly fresh?: boolean;
  readonly quiet?: boolean;
}

export function dataSetOf(path: string, flags: DataFlags, signal: AbortSignal): Promise<DataSet> {
  return readDataSet(path, { ...dataSetOptionsOf(flags), signal });
}

export function dataSetOptionsOf(flags: DataFlags): DataSetOptions {
  const columns = new Map<string, string>();
  for (const given of flags.column ?? []) {
    const [, field, name = ''] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
    if (!field) throw new ConfigError(`--column takes FIELD=NAME, such as output=Reply, not "${given}".`);
    if (columns.has(field.trim())) throw new ConfigError(`--column gives ${field} twice: keep one.`);
    columns.set(field.trim(), name);
  }
  const choices = {
    format: flags.format?.toLowerCase(),
    groupBy: flags.groupBy,
    lastReply: flags.lastReply,
  } as DataSetOptions;
  return { ...choices, columns: Object.fromEntries(columns) };
}

/** A flag's rate, written as 0.05 or 5%. */
export function rateFlag(flag: string, text: string): number {
  const [, digits, percent] = /^(\d+\.?\d*|\.\d+) ?(%?)$/.exec(text.trim()) ?? [];
  const rate = Number(percent ? `${digits}e-2` : digits);
  if (!(rate <= 1)) throw new ConfigError(`${flag} must be a rate from 0 to 1, such as 0.05 or 5%, not "${text}".`);
  return rate;
}

export function thresholdOf({ threshold, recorded }: DataFlags): number | undefined {
  if (threshold === undefined) return undefined;
  if (recorded === undefined) {
    throw new ConfigError("--threshold applies only to --recorded: set a judge's threshold in the policy file.");
  }
  if (threshold.trim() !== '' && Number.isFinite(Number(threshold))) return Number(threshold);
  throw new ConfigError(`--threshold must be a number, such as 0.5, not "${threshold}".`);
}

export function concurrencyOf({ concurrency }: DataFlags): number | undefined {
  if (concurrency === undefined) return undefined;
  if (/^[1-9]\d*$/.test(concurrency) && Number(concurrency) <= MAX_CONCURRENCY) return Number(concurrency);
  throw new ConfigError(`--concurrency must be a whole number from 1 to ${MAX_CONCURRENCY}, not "${concurrency}".`);
}
