import { addUsage, type Usage } from '../core/usage.js';
import { type Comparison, compareResults, partnersOf } from './baseline.js';
import type { Preference } from './preference.js';
import type { StoredResult } from './result-file.js';
import { answerOf, questionOf, type RowResult } from './row.js';
import { pairedTest } from './statistics/paired.js';
import { type Summary, summarize } from './summary.js';

/** One result's figures. All but `cost`, which is the whole run's, are over the rows that both have. */
export interface Side extends Pick<Summary, 'counts' | 'passRate' | 'balancedAccuracy' | 'usage' | 'latency'> {
  readonly name: string;
  readonly generator?: string;
  readonly cost?: number;
}

export type SideOfRow = Pick<RowResult, 'output' | 'label' | 'status' | 'score' | 'reasoning' | 'usage' | 'durationMs'>;

export interface RowPair {
  readonly id: string;
  readonly input?: string;
  readonly expected?: string;
  readonly a: SideOfRow;
  readonly b: SideOfRow;
  readonly preference?: Preference;
}

/** Two results, row by row. `better` and `worse` are of B against A. */
export interface SideBySide extends Comparison {
  readonly a: Side;
  readonly b: Side;
  /** How often a judge preferred each side, and the chance of so uneven a count if neither were better. */
  readonly preferences?: Readonly<Record<Preference['preferred'] | 'pValue', number>> & { readonly usage: Usage };
  readonly rows: readonly RowPair[];
}

export type NamedResult = StoredResult & { readonly name: string };

/** The rows that two results share, in B's order. */
export function pairsOf(a: StoredResult, b: StoredResult): [RowResult, RowResult][] {
  const partners = partnersOf(a.results, b.results);
  return b.results.flatMap((now) => {
    const then = partners.get(now);
    return then ? [[then, now]] : [];
  });
}

/** `preferences` follows the order of `pairsOf`, with a gap for each pair that lacks an answer. */
export function sideBySide(
  a: NamedResult,
  b: NamedResult,
  preferences?: readonly (Preference | undefined)[],
): SideBySide {
  const pairs = pairsOf(a, b);
  const sideOf = ({ name, generator, cost }: NamedResult, at: 0 | 1): Side => {
    const { counts, passRate, balancedAccuracy, usage, latency } = summarize(pairs.map((pair) => pair[at]));
    return { name, generator, counts, passRate, balancedAccuracy, usage, cost, latency };
  };
  const rows = pairs.map(([first, second], at) => ({
    id: second.id,
    input: questionOf(second) ?? questionOf(first),
    expected: second.context?.expected,
    a: sideOfRow(first),
    b: sideOfRow(second),
    preference: preferences?.[at],
  }));
  const asked = pairs.flatMap(([, { group }], at) => (preferences?.[at] ? { group, ...preferences[at] } : []));
  return {
    a: sideOf(a, 0),
    b: sideOf(b, 1),
    ...compareResults(a.results, b.results),
    preferences: preferences && tally(asked),
    rows,
  };
}

function sideOfRow(result: RowResult): SideOfRow {
  const { label, status, score, reasoning, usage, durationMs } = result;
  return { output: answerOf(result), label, status, score, reasoning, usage, durationMs };
}

function tally(asked: readonly (Preference & { readonly group?: string })[]): SideBySide['preferences'] {
  const count = (wanted: string): number => asked.filter(({ preferred }) => preferred === wanted).length;
  const { pValue } = pairedTest(
    asked.map(({ group, preferred }) => ({ group, before: preferred === 'a', after: preferred === 'b' })),
  );
  const usage = asked.reduce((sum, each) => addUsage(sum, each.usage), addUsage());
  return { a: count('a'), b: count('b'), tie: count('tie'), error: count('error'), pValue, usage };
}

/** Rows whose verdicts differ come first, then those with a preferred answer, then those whose answers differ. */
export function mostDifferent(rows: readonly RowPair[]): RowPair[] {
  return rows.toSorted((first, second) => differenceOf(second) - differenceOf(first));
}

/** 0 for a row that is the same on both sides. */
export function differenceOf({ a, b, preference }: RowPair): number {
  if (a.status !== b.status) return 3;
  return preference && preference.preferred !== 'tie' ? 2 : Number(a.output !== b.output);
}
