import type { Action } from '../../core/context.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { MAX_JSON_DEPTH, readJson } from '../../text/json.js';
import { quote } from '../../text/quoting.js';

/** A frozen copy of a proposed call, with its arguments as plain JSON. Throws `ConfigError` if it is malformed. */
export function toAction(given: unknown): Action {
  if (!isRecord(given) || typeof given.name !== 'string' || given.name.trim() === '') {
    throw new ConfigError("An action must be { name, arguments }, with a tool's name that is not blank.");
  }
  const unknown = Object.keys(given).find((key) => key !== 'name' && key !== 'arguments' && key !== 'id');
  if (unknown !== undefined) throw new ConfigError(`An action has no field ${quote(unknown)}: use name and arguments.`);
  try {
    const args = typeof given.arguments === 'string' ? parsed(given.arguments) : (given.arguments ?? {});
    if (!isRecord(args)) throw new Error('are not an object with named fields');
    return Object.freeze({ name: given.name, arguments: frozenJson(args, 0) });
  } catch (thrown) {
    throw new ConfigError(`The arguments of ${quote(given.name)} ${messageOf(thrown)}: give them as one JSON object.`);
  }
}

function parsed(text: string): unknown {
  if (text.trim() === '') return {};
  // With a key given twice, the tool might read another value than the judges did.
  const reading = readJson(text, { uniqueKeys: true });
  if ('value' in reading) return reading.value;
  throw new Error('are not valid JSON with each key once');
}

// JSON would show the judges null or nothing for NaN or a Map, while the tool got the real thing.
function frozenJson(value: unknown, depth: number): unknown {
  if (value == null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (depth >= MAX_JSON_DEPTH) throw new Error(`nest more than ${MAX_JSON_DEPTH} levels deep`);
  if (Array.isArray(value)) return Object.freeze(Array.from(value, (item) => frozenJson(item, depth + 1) ?? null));
  if (isRecord(value) && typeof value.toJSON === 'function') return frozenJson(value.toJSON(), depth + 1);
  if (Object.prototype.toString.call(value) !== '[object Object]') {
    throw new Error(`hold ${typeof value === 'number' ? value : 'a value'} that JSON cannot carry`);
  }
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.freeze(Object.fromEntries(fields.map(([key, field]) => [key, frozenJson(field, depth + 1)])));
}
