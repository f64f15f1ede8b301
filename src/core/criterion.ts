import { ConfigError } from './errors.js';
import { isRecord, withoutAbsent } from './record.js';

export const ON_FAIL = ['retry', 'reject', 'review'] as const;

/** What the loop does about a failure: ask for a revision, refuse the request, or hand it to a person. */
export type OnFail = (typeof ON_FAIL)[number];

/** One thing that an output must satisfy, in plain words. */
export interface Criterion {
  readonly text: string;
  readonly id?: string;
  readonly satisfiedWhen?: string;
  readonly notSatisfiedWhen?: string;
  readonly onFail?: OnFail;
  /** What follows cannot save a beginning that breaks it, so a stream judges it before it shows a sentence. */
  readonly incremental?: boolean;
}

export interface IdentifiedCriterion extends Criterion {
  readonly id: string;
}

const TEXT_FIELDS = ['text', 'id', 'satisfiedWhen', 'notSatisfiedWhen'];

/** Throws `ConfigError` unless `value` is absent or an `OnFail`. */
export function requireOnFail(value: unknown): void {
  if (value !== undefined && !ON_FAIL.includes(value as OnFail)) {
    throw new ConfigError(`onFail must be one of ${ON_FAIL.join(', ')}, not ${JSON.stringify(value)}.`);
  }
}

/** Checks criteria and gives an id to each that lacks one: `c` and its position, counted from 1. */
export function identifyCriteria(criteria: readonly (string | Criterion)[]): IdentifiedCriterion[] {
  const checked = criteria.map(checkCriterion);
  const taken = new Set<string>();
  for (const { id } of checked) {
    if (id === undefined) continue;
    if (taken.has(id)) throw new ConfigError(`Two criteria have the id "${id}": give each its own.`);
    taken.add(id);
  }
  return checked.map((criterion, index) => {
    let id = criterion.id ?? `c${index + 1}`;
    while (criterion.id === undefined && taken.has(id)) id += '_';
    return { ...criterion, id };
  });
}

function checkCriterion(given: string | Criterion, index: number): Criterion {
  const subject = `Criterion ${index + 1}`;
  const criterion: unknown = typeof given === 'string' ? { text: given } : isRecord(given) && withoutAbsent(given);
  if (!isRecord(criterion) || criterion.text === undefined) {
    throw new ConfigError(`${subject} must be a string or an object with a "text".`);
  }
  for (const [key, value] of Object.entries(criterion)) {
    if (key === 'onFail') requireOnFail(value);
    else if (key === 'incremental') {
      if (typeof value !== 'boolean') throw new ConfigError(`${subject} needs an "incremental" that is true or false.`);
    } else if (!TEXT_FIELDS.includes(key)) {
      throw new ConfigError(
        `${subject} has the unknown field "${key}": use ${TEXT_FIELDS.join(', ')}, incremental or onFail.`,
      );
    } else if (typeof value !== 'string' || value.trim() === '') {
      throw new ConfigError(`${subject} needs a "${key}" that is text and not blank.`);
    }
  }
  // It decides when a criterion is judged and not how, so it stays out of prompts and fingerprints.
  const { incremental: _, ...judged } = criterion;
  return judged as unknown as Criterion;
}
