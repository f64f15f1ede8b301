import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import type { Row } from '../row.js';

export type Field = Exclude<keyof Row, 'conversation' | 'error'>;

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
    ...['correctanswer', 'goldanswer', 'idealanswer', 'expectedresult'],
  ],
  expectedToolCalls: ['expectedtoolcalls', 'expectedtools', 'referencetoolcalls'],
  tags: ['tags', 'tag', 'category'],
  metadata: ['metadata', 'additionalmetadata'],
};

const FIELDS = Object.keys({ ...NAMES, ...LESSER_NAMES }) as Field[];
const RANKS = { mapped: 0, retrieved: 1, usual: 2, nested: 3, lesser: 4 } as const;
const KEYED = /^(recorded|metadata)\s*\.\s*(\S.*)$/i;
// LangSmith writes inputs.question or input_question, Azure AI inputs.query, and promptfoo vars.question.
const NESTED =
  /^(inputs?|vars|conversation|outputs?|response|reference(?:[ _]?outputs)?|(?:item|request)(?=\.))[._](.+)$/i;
/** Words that mean a field only among a run's outputs, where LangChain's chains and agents put them. */
const OUTPUT_NAMES: Readonly<Partial<Record<Field, readonly string[]>>> = {
  output: ['result', 'text', 'content', 'message', 'generation', 'outputtext', 'finalanswer', 'finaloutput'],
  evidence: ['documents', 'sourcedocuments', 'docs'],
};
// promptfoo heads a column of answers with the provider and the prompt.
const PROVIDER_COLUMN = /^\[[^\]]*[:/][^\]]*\] \S|^\[(?:echo|https?)\] \S/;

/** The keys under which a JSON or YAML document may hold its rows. */
export const LIST_NAMES: readonly string[] = ['rows', 'data', 'items', 'cases', 'examples', 'records', 'tests'];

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
  /** Whether the user said that no column holds this field. */
  isLeftOut(field: Field): boolean;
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
    isLeftOut: (field) => mapped.has(field) && ![...chosen.values()].includes(field),
    missingFrom(names) {
      const present = new Set(['', ...Array.from(names, plain)]);
      return Object.values(mapping).filter((column) => !present.has(plain(column)));
    },
  };
}

function usualMeaning(name: string): Meaning | undefined {
  // In promptfoo's tests, __expected holds an assertion and not an answer.
  if (name.startsWith('__expected')) return undefined;
  if (PROVIDER_COLUMN.test(name)) return { target: 'output', rank: RANKS.nested, isGuess: false };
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
  const lesser = FIELDS.find((field) => OUTPUT_NAMES[field]?.includes(plain(inner)));
  const guess = (target: Target | undefined, step: number): Meaning | undefined =>
    target && /^(?:input|output|evidence|messages|toolCalls|expected.*)$/.test(target)
      ? { target, rank: RANKS.nested + step / 10, isGuess: true }
      : undefined;
  if (/^reference/i.test(outer)) return (own ?? lesser) === 'output' ? guess('expected', own ? 1 : 2) : undefined;
  // What a run gave goes before a field of the same name among what it was given.
  if (!/^(?:output|response)/i.test(outer)) return guess(own, own === 'expected' ? 0 : 4);
  // An agent's whole state holds its answer among other messages.
  if (own === 'messages') return guess('output', 3);
  return own === 'input' ? undefined : guess(own ?? lesser, own ? 1 : 2);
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
