import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import type { Row } from '../row.js';

export type Field = keyof Row;

/** Each field's other names, in lower case and without spaces, dashes or underscores. */
const OTHER_NAMES: Readonly<Record<Field, readonly string[]>> = {
  id: [],
  input: ['question', 'query', 'prompt', 'userinput'],
  output: ['answer', 'response', 'reply', 'completion', 'actualoutput'],
  evidence: ['context', 'contexts', 'retrievedcontexts', 'retrievalcontext', 'passages', 'availableinformation'],
  messages: [],
  criterion: ['criteria'],
  toolCalls: [],
  label: ['humanlabel'],
  group: [],
  drawn: [],
  recorded: [],
};

const FIELDS = Object.keys(OTHER_NAMES) as Field[];
const RECORDED = /^recorded\s*\.\s*(\S.*)$/i;

/** The keys under which a JSON or YAML document may hold its rows. */
export const LIST_NAMES: readonly string[] = ['rows', 'data', 'items', 'cases', 'examples', 'records', 'tests'];

/** What a column holds: a field, or one recorded score. */
export type Target = Field | `recorded.${string}`;

/** Gives columns their meanings. */
export interface Columns {
  fieldOf(name: string): Target | undefined;
  isRead(name: string): boolean;
  /** The columns that the user mapped and that are not among `names`. */
  missingFrom(names: Iterable<string>): string[];
}

/** `mapping` gives a field its column; an empty name leaves the field unread. */
export function columnsOf(mapping: Readonly<Record<string, string>> = {}): Columns {
  if (!isRecord(mapping)) throw new ConfigError('columns must be an object, such as { output: "Reply" }.');
  const targets = new Map<string, Target>();
  const mapped = new Set<Target>();
  for (const [given, column] of Object.entries(mapping)) {
    const target = FIELDS.find((field) => plain(field) === plain(given)) ?? recordedTarget(given);
    if (!target) throw new ConfigError(`There is no field "${given}": use ${FIELDS.join(', ')} or recorded.NAME.`);
    if (typeof column !== 'string') throw new ConfigError(`The column for ${target} must be given by its name.`);
    const taken = targets.get(plain(column));
    if (taken) throw new ConfigError(`The column "${column}" is mapped to both ${taken} and ${target}: keep one.`);
    if (column.trim() !== '') targets.set(plain(column), target);
    mapped.add(target);
  }
  for (const field of FIELDS.filter((unmapped) => !mapped.has(unmapped))) {
    for (const name of [plain(field), ...OTHER_NAMES[field]]) if (!targets.has(name)) targets.set(name, field);
  }
  function fieldOf(name: string): Target | undefined {
    const recorded = recordedTarget(name);
    return targets.get(plain(name)) ?? (recorded && !mapped.has(recorded) ? recorded : undefined);
  }
  return {
    fieldOf,
    isRead: (name) => fieldOf(name) !== undefined,
    missingFrom(names) {
      const present = new Set(['', ...Array.from(names, plain)]);
      return Object.values(mapping).filter((column) => !present.has(plain(column)));
    },
  };
}

function recordedTarget(name: string): Target | undefined {
  const score = RECORDED.exec(name.trim())?.[1];
  return score === undefined ? undefined : `recorded.${score}`;
}

function plain(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]/gu, '');
}
