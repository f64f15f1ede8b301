import { type Context, fromDocument, toContext } from '../../core/context.js';
import { identifyCriteria } from '../../core/criterion.js';
import { ConfigError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { isMessage } from '../../text/conversation/protocols.js';
import { readCall, readExpectedCall } from '../../text/conversation/read.js';
import { readPython } from '../../text/python.js';
import { DRAWS, type Label, type Row } from '../row.js';
import type { Field } from './columns.js';
import { quoted } from './entry.js';

const MAX_DEPTH = 64;
const LABELS: Readonly<Record<Label, RegExp>> = {
  // With the words that German, French and Spanish spreadsheets write for true and false.
  pass: /^(?:pass(?:ed)?|y(?:es)?|true|good|correct|ok|accept(?:ed)?|👍|1(?:[.,]0+)?|wahr|vrai|verdadero)$/i,
  fail: /^(?:fail(?:ed)?|no?|false|bad|incorrect|wrong|reject(?:ed)?|👎|0(?:[.,]0+)?|falsch|faux|falso)$/i,
};
const NO_SCORE = /^(?:|-|#?n\/?a|nan|null|none)$/i;

/** Reads one value. It throws `ConfigError` with the problem alone: the caller knows the place. */
type Reader<F extends Field> = (value: unknown, isCell: boolean) => Row[F] | undefined;

export const READERS: { readonly [F in Field]-?: Reader<F> } = {
  id: (value) => textOf('id', value).trim() || undefined,
  group: (value) => textOf('group', value).trim() || undefined,
  input: (value, isCell) => (isCell && value === '' ? undefined : textOf('input', value)),
  output: (value) => textOf('output', value),
  label(value) {
    const word = textOf('label', value)
      .normalize('NFKC')
      .trim()
      .replace(/(?<=\p{L})[.!]$/u, '');
    const label = (['pass', 'fail'] as const).find((candidate) => LABELS[candidate].test(word));
    if (label || word === '') return label;
    throw new ConfigError(
      `${quoted(value)} is not a label: write pass or fail (or good/bad, yes/no, true/false, 1/0), or leave it empty.`,
    );
  },
  drawn(value) {
    const word = textOf('drawn', value).trim().toLowerCase();
    const drawn = DRAWS.find((candidate) => candidate === word);
    if (drawn || word === '') return drawn;
    throw new ConfigError(`drawn must be one of ${DRAWS.join(', ')}, not ${quoted(value)}.`);
  },
  evidence(value, isCell) {
    const pieces = isCell ? textOrJson('evidence', value as string) : value;
    if (isBlank(pieces)) return [];
    return checked('evidence', (Array.isArray(pieces) ? pieces : [pieces]).map(pieceOf));
  },
  criterion(value, isCell) {
    const given = isCell ? textOrJson('criterion', value as string) : value;
    if (isBlank(given)) return undefined;
    if (typeof given === 'string') return given.trim();
    const criteria = checked('criteria', Array.isArray(given) ? given : [given]) ?? [];
    return identifyCriteria(criteria).length > 0 ? criteria : undefined;
  },
  // They are read once the row's other fields are known.
  messages(value) {
    if (isBlank(value)) return undefined;
    const given = shallow('messages', jsonOf('messages', value));
    // LangChain logs a model's messages as a batch of one.
    const isBatch = Array.isArray(given) && given.length === 1 && Array.isArray(given[0]) && !isMessage(given[0]);
    const messages: unknown = isBatch ? given[0] : given;
    if (Array.isArray(messages) && messages.every((message) => typeof message === 'object')) return messages;
    throw new ConfigError('messages must be a list of { role, content }.');
  },
  toolCalls: (value) =>
    isBlank(value) ? undefined : checked('toolCalls', eachOf(jsonOf('toolCalls', value), readCall)),
  expected(given, isCell) {
    // Older versions of RAGAS write the right answer as a list of one.
    const list = isCell && (given as string).startsWith("['") ? parsedCell(given as string) : given;
    const only = Array.isArray(list) && list.length === 1 && typeof list[0] === 'string' ? list[0] : given;
    if (typeof only === 'object') return JSON.stringify(shallow('expected', only));
    return isBlank(only) ? undefined : textOf('expected', only);
  },
  expectedToolCalls(value) {
    if (isBlank(value)) return undefined;
    const isNames = typeof value === 'string' && /^[\w\s.,;-]+$/.test(value);
    const calls = isNames ? itemsOf(value) : [jsonOf('expectedToolCalls', value)].flat();
    return checked('expectedToolCalls', calls.map(readExpectedCall));
  },
  tags(value) {
    const given = typeof value === 'string' ? (parsedCell(value) ?? itemsOf(value)) : value;
    const tags = [given].flat().map((tag) => textOf('A tag', tag).trim());
    return tags.some(Boolean) ? [...new Set(tags.filter(Boolean))] : undefined;
  },
  metadata(value) {
    if (isBlank(value)) return undefined;
    const given = shallow('metadata', typeof value === 'string' ? (parsedCell(value) ?? value) : value);
    return isRecord(given) ? given : { value: given };
  },
  recorded(value) {
    if (isBlank(value)) return undefined;
    const scores = /^\s*\{/.test(typeof value === 'string' ? value : '{') ? jsonOf('recorded', value) : value;
    if (!isRecord(scores)) {
      throw new ConfigError(
        'recorded must hold scores by name, such as {"ragas": 0.8}; or name the column recorded.NAME.',
      );
    }
    const read = Object.entries(scores).map(([name, score]) => [name, scoreOf(score)] as const);
    return Object.fromEntries(read.filter((pair): pair is [string, number] => pair[1] !== undefined));
  },
};

/** A recorded score: a number, with a decimal point or comma, a percentage, or a verdict as 1 or 0. */
export function scoreOf(value: unknown): number | undefined {
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  const text = value === null ? '' : textOf('A recorded score', value).normalize('NFKC').trim().replace('−', '-');
  if (NO_SCORE.test(text)) return undefined;
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new ConfigError(
      `${quoted(text)} could be ${text.replace(',', '.')} or ${text.replace(',', '')}: write one of those.`,
    );
  }
  const [, digits, percent] = /^([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s?(%?)$/i.exec(ungrouped(text)) ?? [];
  const number = Number(digits?.replace(',', '.'));
  // Dividing would turn 70.7% into 0.7070000000000001.
  if (Number.isFinite(number)) return percent ? Number((number / 100).toPrecision(15)) : number;
  if (LABELS.pass.test(text) || LABELS.fail.test(text)) return Number(LABELS.pass.test(text));
  throw new ConfigError(`${quoted(value)} is not a score: write a number, or leave it empty.`);
}

/** Takes out thousands separators where they can be nothing else: 1,250.5, 1.250,5 or 1 250. */
function ungrouped(text: string): string {
  if (/^-?\d{1,3}(?:,\d{3})+\.\d+$/.test(text)) return text.replaceAll(',', '');
  if (/^-?\d{1,3}(?:\.\d{3})+,\d+$/.test(text)) return text.replaceAll('.', '');
  return text.replace(/(?<=\d)[\s'](?=\d{3}(?!\d))/g, '');
}

function isBlank(value: unknown): boolean {
  return typeof value === 'string' && value.trim() === '';
}

function textOf(what: string, value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new ConfigError(`${what} is a number too long to read exactly: put it in quotes.`);
  }
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw new ConfigError(
    `${what} must be text, not ${Array.isArray(value) ? 'a list' : 'an object'}: put it in quotes.`,
  );
}

function itemsOf(text: string): string[] {
  return text.split(/[,;\n]/).flatMap((item) => item.trim() || []);
}

function eachOf(list: unknown, read: (item: unknown) => unknown): unknown {
  return Array.isArray(list) ? list.map(read) : list;
}

/** The messages that stand where a text was expected, if they are such. */
export function messagesIn(value: unknown, isCell: boolean): unknown[] | undefined {
  const given = isCell && /^\s*\[\s*[{(\w]/.test(value as string) ? parsedCell(value as string) : value;
  if (typeof given !== 'object') return undefined;
  const list = Array.isArray(given) ? given : [given];
  return list.length > 0 && list.every(isMessage) ? (shallow('messages', list) as unknown[]) : undefined;
}

function pieceOf(given: unknown): unknown {
  const piece = fromDocument(given);
  if (typeof piece === 'number') return textOf('evidence', piece);
  if (!isRecord(piece)) return piece;
  const text = piece.text ?? piece.content;
  return piece.id == null ? { text } : { id: textOf("The evidence's id", piece.id), text };
}

/** A cell is a list only if it plainly opens as one: "[1] Refunds take 5 days" is text, and so is a JSON record. */
function textOrJson(field: string, cell: string): unknown {
  if (/^\s*\[\s*(?:\]\s*$|["']|\{\s*["'])/.test(cell)) return jsonOf(field, cell);
  if (/^\s*(?:\[\s*Document|array)\(/.test(cell)) return parsedCell(cell) ?? cell;
  return cell;
}

/** A list or an object in a cell, as JSON or as Python prints it. */
export function parsedCell(cell: string): unknown {
  if (!/^\s*(?:[[{]|array\()/.test(cell)) return undefined;
  try {
    return JSON.parse(cell);
  } catch {
    return readPython(cell)?.value;
  }
}

function jsonOf(field: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (value.trim() === 'null') return undefined;
  const parsed = parsedCell(value);
  if (parsed !== undefined) return parsed;
  throw new ConfigError(`${field} is not valid JSON, nor a value as Python prints it: mend ${quoted(value)}.`);
}

function checked<F extends keyof Context>(field: F, value: unknown): Context[F] {
  shallow(field, value);
  try {
    return toContext({ [field]: value })[field];
  } catch (thrown) {
    throw new ConfigError((thrown as Error).message.replace(/^context\./, ''));
  }
}

function shallow(field: string, value: unknown): unknown {
  if (isTooDeep(value, 0)) throw new ConfigError(`${field} is nested more than ${MAX_DEPTH} deep: flatten it.`);
  return value;
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > MAX_DEPTH || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
