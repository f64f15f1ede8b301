import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import type { Row } from '../row.js';
import type { Columns, Field, Target } from './columns.js';
import { type Entry, type Place, quoted } from './entry.js';
import { READERS, scoreOf } from './values.js';

export interface RowReaderOptions {
  readonly columns: Columns;
  readonly groupBy?: 'evidence' | 'input';
  fault(place: Place, problem: string): Error;
}

/** Gives a function that turns a data set's entries, in order, into rows. It gives nothing for an empty one. */
export function rowReader({ columns, groupBy, fault }: RowReaderOptions): (entry: Entry) => Row | undefined {
  const positions = new Map<string, number>();
  let known: { names: readonly string[]; targets: (Target | undefined)[] } = { names: [], targets: [] };

  function targetsOf({ names, headerLine, place }: Entry): (Target | undefined)[] {
    if (names.length === known.names.length && names.every((name, at) => name === known.names[at]))
      return known.targets;
    const targets = names.map(columns.fieldOf);
    for (const [at, target] of targets.entries()) {
      if (!target || targets.indexOf(target) === at) continue;
      const first = names[targets.indexOf(target)];
      const remedy =
        first?.toLowerCase() === names[at]?.toLowerCase() ? 'rename one' : `choose with --column ${target}=NAME`;
      throw fault(
        headerLine ? { line: headerLine, column: at + 1 } : place(at),
        `Both ${quoted(first)} and ${quoted(names[at])} could be the ${target}: ${remedy}.`,
      );
    }
    known = { names, targets };
    return targets;
  }

  return (entry) => {
    if (entry.values.every((value) => value == null)) return undefined;
    const targets = targetsOf(entry);
    if (isTotal(entry, targets)) throw fault(entry.place(), 'This looks like a row of totals: remove it.');
    const fields: Record<string, unknown> = { id: `#${positions.size + 1}` };
    for (const [at, target] of targets.entries()) {
      if (!target || entry.values[at] == null) continue;
      try {
        addValue(fields, target, entry.values[at], entry.isCells === true);
      } catch (thrown) {
        throw thrown instanceof ConfigError ? fault(entry.place(at), thrown.message) : thrown;
      }
    }
    const row = fields as unknown as Row;
    // An empty cell under "output" is an empty answer, but only in a row that holds something else.
    const hasOutput = entry.isCells && !row.label ? row.output?.trim() : row.output !== undefined;
    if (
      !hasOutput &&
      !row.input?.trim() &&
      !row.messages?.length &&
      !row.recorded &&
      !(row.label && hasScores(targets))
    ) {
      throw fault(
        entry.place(),
        `The row has no input, output or recorded score among ${quoted(entry.names)}: fill or remove it, or map a column with --column output=NAME.`,
      );
    }
    const earlier = positions.get(row.id);
    if (earlier !== undefined) {
      throw fault(
        entry.place(targets.indexOf('id')),
        `Row ${earlier} has the id ${quoted(row.id)} too: give each row its own, or ignore ids with --column id=.`,
      );
    }
    positions.set(row.id, positions.size + 1);
    if (groupBy && row.group === undefined && row[groupBy]?.length)
      fields.group = fingerprintOf(row[groupBy]).slice(0, 12);
    return row;
  };
}

/** A spreadsheet's last line: a word such as Total, then only figures, and none of them an output. */
function isTotal({ isCells, values }: Entry, targets: readonly (Target | undefined)[]): boolean {
  if (!isCells) return false;
  const [first, ...others] = values.flatMap((cell, at) =>
    String(cell).trim() ? { text: String(cell).trim(), at } : [],
  );
  if (!/^(?:(?:grand |sub)?totals?|sum|average|mean):?$/i.test(first?.text ?? '') || others.length === 0) return false;
  return others.every(({ text, at }) => targets[at] !== 'output' && /^-?[\d.,\s]+%?$/.test(text));
}

function hasScores(targets: readonly (Target | undefined)[]): boolean {
  return targets.some((target) => target?.startsWith('recorded'));
}

function addValue(fields: Record<string, unknown>, target: Target, given: unknown, isCell: boolean): void {
  if (!target.startsWith('recorded')) {
    const value = READERS[target as Field](given, isCell);
    if (value !== undefined) fields[target] = value;
    return;
  }
  const scores =
    target === 'recorded' ? READERS.recorded(given, isCell) : { [target.slice('recorded.'.length)]: scoreOf(given) };
  for (const [name, score] of Object.entries(scores ?? {})) {
    if (score === undefined) continue;
    fields.recorded ??= {};
    if (Object.hasOwn(fields.recorded as object, name))
      throw new ConfigError(`The score ${quoted(name)} is given twice: keep one.`);
    (fields.recorded as Record<string, number>)[name] = score;
  }
}
