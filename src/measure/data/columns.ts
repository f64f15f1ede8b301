import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import type { Row } from '../row.js';

export type Field = Exclude<keyof Row, 'conversation'>;

/** Names of equal standing, in lower case and without spaces, dashes or underscores. Two in one row are ambiguous. */
const NAMES: Readonly<Partial<Record<Field, readonly string[]>>> = {
  id: ['id'],
  input: ['input', 'question', 'query', 'prompt', 'userinput'],
  output: ['output', 'answer', 'response', 'reply', 'completion', 'actualoutput'],
  evidence: ['evidence', 'context', 'contexts', 'retrievedcontexts', 'passages', 'availableinformation'],
  messages: ['messages'],
  criterion: ['criterion', 'criteria'],
  toolCalls: ['toolcalls'],
  label: ['label', 'humanlabel'],
  group: ['group'],
  drawn: ['drawn'],
  recorded: ['recorded'],
};

/** Names that count only where a row has none of the above, the best first. */
const LESSER_NAMES: Readonly<Partial<Record<Field, readonly string[]>>> = {
  input: ['inputs', 'prompt.raw'],
  output: ['outputs', 'prediction', 'predictions'],
  messages: ['conversation', 'conversations', 'turns'],
  toolCalls: ['toolscalled'],
  expected: [
    ...['expected', 'expectedoutput', 'expectedanswer', 'expectedresponse', 'groundtruth', 'groundtruths'],
    ...['reference', 'referenceanswer', 'referenceoutput', 'referenceoutputs', 'ideal'],
  ],
  expectedToolCalls: ['expectedtoolcalls', 'expectedtools', 'referencetoolcalls'],
  tags: ['tags', 'tag', 'category'],
  metadata: ['metadata', 'additionalmetadata'],
};

const FIELDS = Object.keys({ ...NAMES, ...LESSER_NAMES }) as Field[];
const RANKS = { mapped: 0, retrieved: 1, usual: 2, nested: 3, lesser: 4 } as const;
const KEYED = /^(recorded|metadata)\s*\.\s*(\S.*)$/i;
// LangSmith writes inputs.question or input_question, Azure AI inputs.query, and promptfoo vars.question.
const NESTED = /^(inputs?|vars|conversation|outputs?|response|reference(?:[ _]?outputs)?)[._](.+)$/i;

/** The keys under which a JSON or YAML document may hold its rows. */
export const LIST_NAMES: readonly string[] = ['rows', 'data', 'items', 'cases', 'examples', 'records', 'tests'];

/** Where promptfoo and DeepEval keep theirs. */
const EXPORTED_LISTS: readonly string[] = ['results', 'testCases', 'test_cases', 'conversationalTestCases', 'goldens'];

/** What a column holds: a field, one recorded score, or one key of the metadata. */
export type Target = Field | `${'recorded' | 'metadata'}.${string}`;

export interface Meaning {
  readonly target: Target;
  /** Of several columns for one target, the lowest is read. */
  readonly rank: number;
  /** The name is a common word, so a value that does not fit the field is no fault: the column means something else. */
  readonly isGuess: boolean;
}

/** Gives columns their meanings. */
export interface Columns {
  meaningOf(name: string): Meaning | undefined;
  fieldOf(name: string): Target | undefined;
  isRead(name: string): boolean;
  /** The paths that the user mapped within a column, such as `question` within `inputs`. */
  pathsIn(name: string): { readonly name: string; readonly path: string }[];
  /** The columns that the user mapped and that are not among `names`. */
  missingFrom(names: Iterable<string>): string[];
}

/** `mapping` gives a field its column; an empty name leaves the field unread. */
export function columnsOf(mapping: Readonly<Record<string, string>> = {}): Columns {
  if (!isRecord(mapping)) throw new ConfigError('columns must be an object, such as { output: "Reply" }.');
  const chosen = new Map<string, Target>();
  const mapped = new Set<Target>();
  for (const [given, column] of Object.entries(mapping)) {
    const target = FIELDS.find((field) => plain(field) === plain(given)) ?? keyedTarget(given);
    if (!target) {
      throw new ConfigError(`There is no field "${given}": use ${FIELDS.join(', ')}, recorded.NAME or metadata.NAME.`);
    }
    if (typeof column !== 'string') throw new ConfigError(`The column for ${target} must be given by its name.`);
    const taken = chosen.get(plain(column));
    if (taken) throw new ConfigError(`The column "${column}" is mapped to both ${taken} and ${target}: keep one.`);
    if (column.trim() !== '') chosen.set(plain(column), target);
    mapped.add(target);
  }
  function meaningOf(name: string): Meaning | undefined {
    const target = chosen.get(plain(name));
    if (target) return { target, rank: RANKS.mapped, isGuess: false };
    const meaning = usualMeaning(name) ?? nestedMeaning(name);
    return meaning && !mapped.has(meaning.target) ? meaning : undefined;
  }
  const paths = Object.values(mapping).flatMap((name) =>
    Array.from(name.matchAll(/[.[]/g), ({ index }) => ({
      name,
      root: plain(name.slice(0, index)),
      path: name.slice(index),
    })),
  );
  const pathsIn: Columns['pathsIn'] = (name) =>
    paths.length > 0 ? paths.filter(({ root }) => root === plain(name)) : [];
  return {
    meaningOf,
    pathsIn,
    fieldOf: (name) => meaningOf(name)?.target,
    isRead: (name) => meaningOf(name) !== undefined || pathsIn(name).length > 0,
    missingFrom(names) {
      const present = new Set(['', ...Array.from(names, plain)]);
      return Object.values(mapping).filter((column) => !present.has(plain(column)));
    },
  };
}

/** The path to the rows of another tool's export. A document that has a request or an answer is itself a row. */
export function exportedRows(document: Record<string, unknown>, columns: Columns): string[] | undefined {
  if (Object.keys(document).some((name) => /^(?:input|output|messages)$/.test(columns.fieldOf(name) ?? '')))
    return undefined;
  const holdsRows = (value: unknown): boolean => Array.isArray(value) && isRecord(value[0]);
  const key = EXPORTED_LISTS.find((name) => holdsRows(document[name]));
  if (key) return [key];
  return isRecord(document.results) && holdsRows(document.results.results) ? ['results', 'results'] : undefined;
}

function usualMeaning(name: string): Meaning | undefined {
  // In promptfoo's tests, __expected holds an assertion and not an answer.
  if (name.startsWith('__expected')) return undefined;
  const word = plain(name);
  // DeepEval writes both: `context` is what should have been retrieved, and this is what was.
  if (word === 'retrievalcontext') return { target: 'evidence', rank: RANKS.retrieved, isGuess: false };
  const target = keyedTarget(name) ?? FIELDS.find((field) => NAMES[field]?.includes(word));
  if (target) return { target, rank: RANKS.usual, isGuess: false };
  const field = FIELDS.find((candidate) => LESSER_NAMES[candidate]?.includes(word));
  if (!field) return undefined;
  const rank = RANKS.lesser + (LESSER_NAMES[field]?.indexOf(word) ?? 0);
  return { target: field, rank, isGuess: field !== 'expectedToolCalls' && field !== 'toolCalls' };
}

function nestedMeaning(name: string): Meaning | undefined {
  const [, outer = '', inner = ''] = NESTED.exec(name.trim()) ?? [];
  const own = /^(?:chat)?history$/.test(plain(inner)) ? 'messages' : usualMeaning(inner)?.target;
  const isAnswer = own === 'output' || own === 'messages';
  let target: Target | undefined;
  if (/^reference/i.test(outer)) target = own === 'output' ? 'expected' : undefined;
  else if (/^(?:output|response)/i.test(outer)) target = isAnswer ? 'output' : own === 'input' ? undefined : own;
  else target = own;
  if (!target || !/^(?:input|output|evidence|messages|toolCalls|expected.*)$/.test(target)) return undefined;
  // A field under its own name goes before one that shares its container with others, as an agent's whole state does.
  return { target, rank: RANKS.nested + (own === target ? 0 : 0.5), isGuess: true };
}

function keyedTarget(name: string): Target | undefined {
  const [, field, key] = KEYED.exec(name.trim()) ?? [];
  return field === undefined ? undefined : (`${field.toLowerCase()}.${key}` as Target);
}

function plain(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]/gu, '');
}
