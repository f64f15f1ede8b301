import { ConfigError } from '../../core/errors.js';
import { fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { type GivenContext, readLog } from '../../text/conversation/context.js';
import { readConversation } from '../../text/conversation/read.js';
import type { Row } from '../row.js';
import type { Columns, Field, Meaning, Target } from './columns.js';
import { type Entry, type Place, quoted } from './entry.js';
import { recordedError, unreadAnswer } from './exports.js';
import { messagesIn, READERS, scoreOf } from './values.js';

export interface RowReaderOptions {
  readonly columns: Columns;
  readonly groupBy?: 'evidence' | 'input';
  /** Every log is finished, so its last reply is judged whatever follows it. */
  readonly lastReply?: boolean;
  fault(place: Place, problem: string): Error;
}

type Fields = Record<string, unknown>;

/** A column that is read, by its index. */
interface Column extends Meaning {
  readonly at: number;
}

/** Gives a function that turns a data set's entries, in order, into rows. It gives nothing for an empty one. */
export function rowReader(options: RowReaderOptions): (entry: Entry) => Row | undefined {
  const { columns, groupBy, lastReply, fault } = options;
  const positions = new Map<string, number>();
  let known: { names: readonly string[]; read: Column[]; targets: (Target | undefined)[] } | undefined;

  function layoutOf({ names }: Entry): NonNullable<typeof known> {
    if (names.length === known?.names.length && names.every((name, at) => name === known?.names[at])) return known;
    const meanings = names.map(columns.meaningOf);
    const read = meanings.flatMap((meaning, at) => (meaning ? { ...meaning, at } : [])).sort((a, b) => a.rank - b.rank);
    known = { names, read, targets: meanings.map((meaning) => meaning?.target) };
    return known;
  }

  function fieldsOf(entry: Entry, read: readonly Column[]): Fields {
    const fields: Fields = { id: `#${positions.size + 1}` };
    const taken = new Map<Target, Column>();
    for (const column of read) {
      const { target, at, rank, isGuess } = column;
      const value = entry.values[at];
      if (value == null) continue;
      const first = taken.get(target);
      if (first?.rank === rank && (!isGuess || entry.names[at]?.includes('.'))) throw ambiguity(entry, first, column);
      // An export has a column for each kind of evidence, and leaves those that it does not use empty.
      if (first && !(target === 'evidence' && (fields.evidence as unknown[]).length === 0)) continue;
      try {
        addValue(fields, target, value, entry.isCells === true && typeof value === 'string');
        taken.set(target, column);
      } catch (thrown) {
        if (!(thrown instanceof ConfigError)) throw thrown;
        // An answer that cannot be read must not be replaced by a new draft.
        if (!isGuess || target === 'output') throw fault(entry.place(at), thrown.message);
      }
    }
    try {
      const isNested = entry.names[taken.get('messages')?.at ?? -1]?.includes('.') === true;
      return withLog(fields, lastReply, isNested);
    } catch (thrown) {
      throw thrown instanceof ConfigError ? fault(entry.place(taken.get('messages')?.at), thrown.message) : thrown;
    }
  }

  function ambiguity({ names, headerLine, place }: Entry, first: Column, { target, at }: Column): Error {
    const [one, other] = [names[first.at], names[at]];
    const remedy = one?.toLowerCase() === other?.toLowerCase() ? 'rename one' : `choose with --column ${target}=NAME`;
    return fault(
      headerLine ? { line: headerLine, column: at + 1 } : place(at),
      `Both ${quoted(one)} and ${quoted(other)} could be the ${target}: ${remedy}.`,
    );
  }

  return (entry) => {
    if (entry.values.every((value) => value == null)) return undefined;
    const { read, targets } = layoutOf(entry);
    if (isTotal(entry, targets)) throw fault(entry.place(), 'This looks like a row of totals: remove it.');
    const fields = fieldsOf(entry, read);
    const row = fields as unknown as Row;
    if (!columns.isLeftOut('output')) {
      const error = recordedError(entry, row.output);
      if (error !== undefined) Object.assign(fields, { output: '', error });
      const problem = row.recorded ? undefined : unreadAnswer(entry, row.output, columns);
      if (problem) throw fault(entry.place(), problem);
    }
    // An empty cell under "output" is an empty answer, but only in a row that holds something else.
    const hasOutput = entry.isCells && !row.label ? row.output?.trim() : row.output !== undefined;
    if (
      !hasOutput &&
      row.error === undefined &&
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

/** Takes the row's messages apart, whether they stand in their own column or in the place of the request or the reply. */
function withLog(fields: Fields, lastReply: boolean | undefined, isNested: boolean): Fields {
  const lists = ['messages', 'input', 'output'].filter((field) => Array.isArray(fields[field]));
  if (lists.length === 0) return fields;
  // An agent's final state repeats the messages that it was given.
  const isWhole = lists.includes('output') && readConversation(fields.output).turns.some(({ role }) => role === 'user');
  const messages = (isWhole ? ['output'] : lists).flatMap((field) => fields[field] as unknown[]);
  const { input, output, evidence, toolCalls } = fields;
  const given = { messages, evidence, toolCalls, input, output };
  for (const field of lists) if (field !== 'messages') Reflect.deleteProperty(given, field);
  // A question that stands apart from a reply's messages still belongs before them.
  if (isWhole) given.input = undefined;
  else if (lists.includes('output') && typeof input === 'string') {
    messages.splice(messages.length - (output as unknown[]).length, 0, { role: 'user', content: input });
  }
  const isSplit = isNested || lists.at(-1) !== 'messages';
  // A label is about a reply that someone has seen.
  const isOver = lastReply || fields.label !== undefined || lists.includes('output');
  const { context, conversation } = readLog(given as GivenContext, { lastReply: isOver, isSplit });
  for (const field of lists) delete fields[field];
  if (lists.includes('output')) fields.output = '';
  // It repeats the row's other fields, so it is left out when a row is printed or compared.
  return Object.defineProperty(Object.assign(fields, context), 'conversation', { value: conversation });
}

function addValue(fields: Fields, target: Target, given: unknown, isCell: boolean): void {
  if (target.startsWith('metadata')) {
    const key = target.slice('metadata.'.length);
    const added = key === '' ? READERS.metadata(given, isCell) : given === '' ? undefined : { [key]: given };
    if (added) fields.metadata = { ...(isRecord(fields.metadata) && fields.metadata), ...added };
    return;
  }
  const messages = (target === 'input' || target === 'output') && messagesIn(given, isCell);
  if (messages) {
    fields[target] = messages;
    return;
  }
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
