import { isRecord } from '../../core/record.js';
import { isMessage } from '../../text/conversation/protocols.js';
import { valueAt } from '../../text/path.js';
import type { Columns } from './columns.js';
import type { Entry } from './entry.js';
import { messagesIn, parsedCell } from './values.js';

/** Columns that other tools' exports fill with an object of fields. */
const CONTAINER = /^(?:inputs|outputs|vars|item|request|conversation|reference[ _]?outputs)$/i;
/** Where the reply stands in a whole response of OpenAI's, or of a model of LangChain's. */
const REPLY_PATHS = ['choices.0.message', 'generations.0.0.message', 'generations.0.0.text', 'generations.0.text'];

/** The same entry with a column, such as `inputs.question`, for each nested field. */
export function unnested(entry: Entry, columns: Columns): Entry {
  const found = entry.names.map((name, at) => fieldsIn(name, entry.values[at], entry.isCells === true, columns));
  if (found.every((fields) => fields === undefined)) return entry;
  const all = found.flatMap((fields, at) =>
    (fields ?? [[entry.names[at] as string, entry.values[at]] as const]).map(([name, value]) => ({ name, value, at })),
  );
  return {
    ...entry,
    names: all.map(({ name }) => name),
    values: all.map(({ value }) => value),
    place: (index) => entry.place(index === undefined ? undefined : all[index]?.at),
    headerLine: undefined,
  };
}

type Named = readonly [name: string, value: unknown];

function fieldsIn(name: string, given: unknown, isCell: boolean, columns: Columns): Named[] | undefined {
  const paths = columns.pathsIn(name);
  if (isCell && given === 'null' && CONTAINER.test(name)) return [];
  const mayBePrinted = paths.length > 0 || (isCell && CONTAINER.test(name));
  const value = mayBePrinted && typeof given === 'string' ? (parsedCell(given) ?? given) : given;
  if (typeof value !== 'object' || value === null) return undefined;
  const mapped = paths.flatMap(({ name: whole, path }): Named[] => {
    const inner = valueAt(value, path);
    return inner === undefined ? [] : [[whole, inner]];
  });
  const isChosen = columns.meaningOf(name)?.rank === 0;
  // promptfoo's `response` and `prompt` are objects too.
  const isContainer = CONTAINER.test(name) || name === 'response' || name === 'prompt';
  if (isChosen || !isContainer || !isRecord(value) || isMessage(value)) {
    return mapped.length === 0 ? undefined : isChosen || name === 'metadata' ? [[name, value], ...mapped] : mapped;
  }
  const reply = REPLY_PATHS.map((path) => valueAt(value, path)).find((found) => found != null);
  const inner = Object.entries(reply === undefined ? value : { output: reply })
    .map(([key, field]): Named => [`${name}.${key}`, textual(`${name}.${key}`, field, columns)])
    .filter(([path]) => !mapped.some(([whole]) => whole === path));
  if (mapped.length > 0 || inner.some(([path]) => columns.isRead(path) || path === 'response.error')) {
    return [...mapped, ...inner];
  }
  if (!CONTAINER.test(name)) return undefined;
  // A container of one field holds the request or the answer, whatever that field is called.
  const [only] = inner;
  return only && inner.length === 1 && columns.isRead(name) ? [[name, textual(name, only[1], columns)]] : inner;
}

/** promptfoo writes a chat prompt as JSON text, and exports hold a structured answer as an object. */
function textual(name: string, value: unknown, columns: Columns): unknown {
  if (name === 'prompt.raw' && typeof value === 'string') return messagesIn(value, true) ?? value;
  const isStructured = typeof value === 'object' && value !== null && !name.endsWith('messages');
  return isStructured && columns.fieldOf(name) === 'output' && !messagesIn(value, false)
    ? JSON.stringify(value)
    : value;
}
