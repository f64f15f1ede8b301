import { ConfigError } from '../core/errors.js';
import { fingerprintOf } from '../core/fingerprint.js';
import type { Judge } from '../core/judge.js';
import type { Assistant } from '../loop/self-evaluating.js';
import { isEmbedded } from '../models/load-model.js';
import type { DataSet } from './data/data-set.js';
import { findName, judgeRow, recordedFinding, runRow } from './finding.js';
import type { Method } from './judge-rows.js';

export function byJudge(judge: Judge): Method {
  return {
    // A judge's name is in its findings, though not in its fingerprint.
    fingerprint: judge.fingerprint && fingerprintOf('judge', judge.name, judge.fingerprint),
    find: (row, signal) => judgeRow(judge, row, signal),
  };
}

export function byLoop(assistant: Assistant<unknown>, fingerprint: string | undefined): Method {
  return {
    fingerprint: fingerprint && fingerprintOf('loop', fingerprint),
    find: (row, signal) => runRow(assistant, row, signal),
  };
}

export function byRecordedScore(name: string, threshold = 0.5): Method {
  return { find: (row) => recordedFinding(row, name, threshold) };
}

/** A score that no row has is a misspelt name, and not a fault of every row. */
export function requireRecorded({ name, recorded }: DataSet, wanted: string): void {
  if (findName(recorded, wanted) !== undefined) return;
  const remedy = recorded.length > 0 ? `use one of ${recorded.join(', ')}` : `add the column recorded.${wanted}`;
  throw new ConfigError(`No row of ${name} has the recorded score "${wanted}": ${remedy}.`);
}

/** Rows at once. An embedded model serves one call at a time, and the wait would count against a row's deadline. */
export function defaultConcurrency(judges: readonly Judge[], generators: readonly string[] = []): number {
  const models = [...judges.flatMap((judge) => judge.models ?? []), ...generators];
  return models.some(isEmbedded) || judges.some(({ cost }) => cost === 'compute') ? 1 : 4;
}
