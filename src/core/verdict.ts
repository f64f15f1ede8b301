import { ON_FAIL, type OnFail } from './criterion.js';
import { messageOf, UnreadableTextError, VeridictError } from './errors.js';
import type { Judgment, JudgmentDetails, Score, Status } from './judgment.js';
import { frozenCopy, isRecord } from './record.js';

const MAX_DEPTH = 100;
const DEFAULT_REASONING: Readonly<Record<Status, string>> = {
  PASS: 'The check passed.',
  FAIL: 'The check failed.',
  ABSTAIN: 'The judge could not decide.',
  ERROR: 'The judge reported an error.',
};

const isText = (value: unknown): boolean => typeof value === 'string';
const isAmount = (value: unknown): value is number => typeof value === 'number' && Number.isFinite(value) && value >= 0;

const DETAILS: Readonly<Record<keyof JudgmentDetails, (value: unknown) => boolean>> = {
  criterionId: isText,
  onFail: (value) => ON_FAIL.includes(value as OnFail),
  code: isText,
  weight: isAmount,
  durationMs: isAmount,
  model: isText,
  usage: (value) => isRecord(value) && isAmount(value.inputTokens) && isAmount(value.outputTokens),
  probability: (value) => isAmount(value) && value <= 1,
  span: (value) => isRecord(value) && isAmount(value.start) && isAmount(value.end) && value.start <= value.end,
  passage: (value) => isRecord(value) && isText(value.text),
};

const DETAIL_TESTS = Object.entries(DETAILS);
const NO_CHECKS: readonly Judgment[] = Object.freeze([]);

// Remembering what was read keeps deep juries linear, and exempts them from the limit on depth.
const alreadyRead = new WeakSet<object>();

/**
 * Checks what a judge returned and fills in the rest. Throws, with the code `invalid_verdict`, if it is no verdict.
 * A `durationMs` replaces the verdict's own.
 */
export function readVerdict(name: string, returned: unknown, durationMs?: number): Judgment {
  return read(name, returned, 0, durationMs);
}

function read(name: string, returned: unknown, depth: number, durationMs?: number): Judgment {
  const invalid = (problem: string): VeridictError =>
    new VeridictError('invalid_verdict', `The judge "${name}" returned ${problem}.`);
  const verdict =
    typeof returned === 'boolean'
      ? { status: returned ? 'PASS' : 'FAIL', score: { kind: 'boolean', value: returned } }
      : returned;
  if (!isRecord(verdict) || typeof verdict.status !== 'string' || !Object.hasOwn(DEFAULT_REASONING, verdict.status)) {
    throw invalid('no verdict: return true, false, or { status } with PASS, FAIL, ABSTAIN or ERROR');
  }
  if (depth > MAX_DEPTH) throw invalid(`checks nested more than ${MAX_DEPTH} deep`);
  const status = verdict.status as Status;
  const reasoning = verdict.reasoning ?? DEFAULT_REASONING[status];
  const checks = verdict.checks ?? NO_CHECKS;
  if (typeof reasoning !== 'string') throw invalid('a reasoning that is not a string');
  if (!Array.isArray(checks)) throw invalid('checks that are not a list');

  const judgment: Record<string, unknown> = { name, status, reasoning };
  if (verdict.score != null && (status === 'PASS' || status === 'FAIL')) {
    if (!isScore(verdict.score))
      throw invalid('a score that is not a boolean, a number in its range or an allowed label');
    judgment.score = frozenCopy(verdict.score);
  }
  judgment.checks =
    checks.length === 0
      ? NO_CHECKS
      : Object.freeze([...checks].map((check, index) => readCheck(check, name, index, depth + 1)));
  for (const [field, fits] of DETAIL_TESTS) {
    const given = verdict[field];
    if (given != null && !fits(given)) throw invalid(`an invalid ${field}`);
    const value = field === 'durationMs' ? (durationMs ?? given) : given;
    if (value != null) judgment[field] = frozenCopy(value);
  }
  if (status === 'ERROR') judgment.code ??= (judgment.checks as Judgment[]).find(isError)?.code ?? 'judge_error';
  alreadyRead.add(Object.freeze(judgment));
  return judgment as unknown as Judgment;
}

/** What a throw means: `ABSTAIN` for text that the model cannot read, else `ERROR`. */
export function judgmentOfThrow(name: string, thrown: unknown, durationMs?: number): Judgment {
  return readVerdict(name, {
    durationMs,
    status: thrown instanceof UnreadableTextError ? 'ABSTAIN' : 'ERROR',
    reasoning: messageOf(thrown),
    code: thrown instanceof VeridictError ? thrown.code : 'exception',
  });
}

function readCheck(check: unknown, parent: string, index: number, depth: number): Judgment {
  if (isRecord(check) && alreadyRead.has(check)) return check as unknown as Judgment;
  const name = isRecord(check) && typeof check.name === 'string' ? check.name : `${parent} ${index + 1}`;
  return read(name, check, depth);
}

function isError(judgment: Judgment): boolean {
  return judgment.status === 'ERROR';
}

function isScore(score: unknown): score is Score {
  if (!isRecord(score)) return false;
  const { kind, value, min, max, allowed } = score;
  if (kind === 'boolean') return typeof value === 'boolean';
  if (kind === 'categorical') return isText(value) && Array.isArray(allowed) && allowed.includes(value);
  if (kind !== 'numerical' || typeof value !== 'number' || typeof min !== 'number' || typeof max !== 'number') {
    return false;
  }
  return Number.isFinite(max - min) && min < max && value >= min && value <= max;
}
