import { ConfigError } from '../../core/errors.js';

/** The most characters in one row. */
export const MAX_ROW_LENGTH = 8 * 2 ** 20;
export const ROW_TOO_LONG = 'The row is longer than 8 MiB: shorten it, or look for a quote that is never closed.';

export interface Place {
  readonly line: number;
  /** Counted from 1: a cell in a table, else a character. */
  readonly column?: number;
}

/** A row as its format gives it, before any column has a meaning. */
export interface Entry {
  readonly names: readonly string[];
  readonly values: readonly unknown[];
  /** Every value is a table's cell, and so is text even where a list is meant. */
  readonly isCells?: boolean;
  /** The file holds it column by column, so it stands in no one place. */
  readonly isScattered?: boolean;
  /** Where a value stands, or with no index, the row. */
  place(index?: number): Place;
  /** Where a table's header stands. */
  readonly headerLine?: number;
}

/** A fault in a data set, with its place. */
export function dataError(file: string, { line, column }: Place, problem: string): ConfigError {
  return new ConfigError(`${file}, line ${line}${column === undefined ? '' : `, column ${column}`}: ${problem}`);
}

/** A user's value, short enough for a message. */
export function quoted(value: unknown): string {
  const text = JSON.stringify(value) ?? String(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
