import { isRecord } from '../../core/record.js';
import type { Columns } from './columns.js';
import { type Entry, quoted } from './entry.js';

// What the files of other tools, and of `eval --csv`, need beyond a meaning for each column.

/** Where promptfoo and DeepEval keep their rows. */
const LISTS: readonly string[] = ['results', 'testCases', 'test_cases', 'conversationalTestCases', 'goldens'];
const WRAPPERS: readonly string[] = ['results', 'testRunData'];
const NESTED_REQUEST = /^(?:inputs|vars|item|request)(?:\.|$)/i;

const isText = (columns: Columns) => (name: string) => /^(?:input|output|messages)$/.test(columns.fieldOf(name) ?? '');

/** The path to the rows of an export. A document that has a request or an answer is itself a row. */
export function exportedRows(document: Record<string, unknown>, columns: Columns): string[] | undefined {
  if (Object.keys(document).some(isText(columns))) return undefined;
  const listIn = (holder: unknown): string | undefined =>
    LISTS.find((name) => isRecord(holder) && Array.isArray(holder[name]) && isRecord(holder[name][0]));
  const own = listIn(document);
  if (own) return [own];
  const wrapper = WRAPPERS.find((name) => listIn(document[name]));
  return wrapper === undefined ? undefined : [wrapper, listIn(document[wrapper]) as string];
}

/** The rows' values, if a document holds a list for each column, or an object by row number as pandas writes it. */
export function transposed(document: Record<string, unknown>, columns: Columns): unknown[][] | undefined {
  const all = Object.values(document);
  if (all.length < 2 || !all.every((column) => typeof column === 'object' && column !== null)) return undefined;
  const [numbers = [], ...others] = all.map((column) => Object.keys(column));
  const isAligned = others.every((own) => own.join() === numbers.join()) && numbers.every((key) => /^\d+$/.test(key));
  // In a single row, a list of objects under such a name is a conversation.
  const holdsTexts = (name: string): boolean => typeof Object.values(document[name] as object)[0] === 'string';
  if (!isAligned || !Object.keys(document).filter(isText(columns)).some(holdsTexts)) return undefined;
  return numbers.map((number) => all.map((column) => (column as Record<string, unknown>)[number]));
}

/** The error that an export records in place of the row's answer. Neither a new draft nor an empty one may stand in. */
export function recordedError({ names, values }: Entry, output: string | undefined): string | undefined {
  const cell = (name: string): unknown => values[names.indexOf(name)];
  // promptfoo's table has the error's text where the answer would be.
  if (cell('Status') === 'ERROR' && names.includes('Grader Reason')) return output ?? '';
  if (output?.trim()) return undefined;
  if (cell('status') === 'ERROR' && names.includes('reasoning')) return String(cell('reasoning'));
  const error = names.some((name) => NESTED_REQUEST.test(name)) && (cell('error') || cell('response.error'));
  return error ? (typeof error === 'string' ? error : JSON.stringify(error)) : undefined;
}

/** What is wrong with an export's answer, if it was not found or cannot be told from its verdict. */
export function unreadAnswer(
  { names, values }: Entry,
  output: string | undefined,
  columns: Columns,
): string | undefined {
  if (output !== undefined) {
    const isMarked = /^\[(?:PASS|FAIL|ERROR)\] /.test(output) && names.some((name) => /^\[.+\] /.test(name));
    return isMarked ? "The answer's cell also holds promptfoo's verdict: export the results as JSON." : undefined;
  }
  if (names.includes('Grader Reason')) return "Name the column of promptfoo's answers with --column output=NAME.";
  if (!names.some((name) => NESTED_REQUEST.test(name))) return undefined;
  const filled = names.filter((name, at) => /^outputs\./i.test(name) && values[at] != null && values[at] !== '');
  if (filled.length === 0 || filled.some((name) => columns.fieldOf(name)?.startsWith('expected'))) return undefined;
  return `None of ${quoted(filled)} is known as the answer: name it with --column output=NAME, or leave it unread with --column output=.`;
}
