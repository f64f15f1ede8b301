import type { Status } from '../../core/judgment.js';
import { contextOf } from '../finding.js';
import type { Row, RowResult } from '../row.js';
import { type Rate, rateOf } from '../statistics/rate.js';
import { answerIn, FAULTS, HARMLESS } from './seeds.js';

/** A row made from one that passed, labelled by the kind of its change. */
export interface SeededRow extends Row {
  readonly kind: string;
  readonly original: Row;
}

/** A seeded row that got the wrong verdict. */
export interface Miss {
  readonly id: string;
  readonly kind: string;
  readonly status: Status;
  readonly original?: string;
  readonly output?: string;
  readonly reasoning: string;
}

export interface ProbeResult {
  /** For each kind of fault, the share that failed or went to a person. An error is not a catch. */
  readonly kinds: Readonly<Record<string, Rate>>;
  /** For each kind of harmless change, the share that still passed. */
  readonly harmless: Readonly<Record<string, Rate>>;
  /** The faults that passed. */
  readonly slipped: readonly Miss[];
  /** The harmless changes that failed or went to a person. */
  readonly refused: readonly Miss[];
}

/** Each change that a row has a place for. The same rows always give the same changes. */
export function seededRows(passed: readonly Row[]): SeededRow[] {
  return passed.flatMap((original, turn) => {
    const answer = answerIn(contextOf(original), turn);
    const { id, recorded, ...request } = original;
    return Object.entries({ ...FAULTS, ...HARMLESS }).flatMap(([kind, change]): SeededRow[] => {
      const output = change(answer);
      if (output === undefined || output === answer.text) return [];
      const label = kind in FAULTS ? 'fail' : 'pass';
      return [
        {
          ...request,
          id: `${id}/${kind}`,
          output,
          label,
          group: original.group ?? id,
          drawn: 'seeded',
          kind,
          original,
        },
      ];
    });
  });
}

/** `results` follows the order of `rows`. */
export function probeResult(rows: readonly SeededRow[], results: readonly RowResult[]): ProbeResult {
  const all = rows.map(({ kind, original, output }, at): Miss => {
    const { status, reasoning } = results[at] as RowResult;
    return { id: original.id, kind, status, original: original.output, output, reasoning };
  });
  const isHeld = ({ status }: Miss): boolean => status === 'FAIL' || status === 'ABSTAIN';
  const passes = ({ status }: Miss): boolean => status === 'PASS';
  const rates = (changes: object, isRight: (row: Miss) => boolean): Record<string, Rate> =>
    Object.fromEntries(
      Object.keys(changes).map((kind) => {
        const own = all.filter((row) => row.kind === kind);
        return [kind, rateOf(own.filter(isRight).length, own.length)];
      }),
    );
  return {
    kinds: rates(FAULTS, isHeld),
    harmless: rates(HARMLESS, passes),
    slipped: all.filter((row) => row.kind in FAULTS && passes(row)),
    refused: all.filter((row) => row.kind in HARMLESS && isHeld(row)),
  };
}
