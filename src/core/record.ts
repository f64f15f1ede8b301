/** Whether a value from outside is an object with named fields, as opposed to a list or a scalar. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy without the fields that are `undefined` or `null`. */
export function withoutAbsent<T extends object>(value: T): T {
  const present: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const field = (value as Record<string, unknown>)[key];
    if (field == null) continue;
    // Assigning this one key would set the prototype.
    if (key !== '__proto__') present[key] = field;
    else Object.defineProperty(present, key, { value: field, enumerable: true, writable: true, configurable: true });
  }
  return present as T;
}

/** A frozen shallow copy of an object with named fields. Any other value stays as it is. */
export function frozenCopy(value: unknown): unknown {
  if (!isRecord(value)) return value;
  // V8 freezes the copy that a spread makes several times more slowly.
  return Object.freeze(Object.hasOwn(value, '__proto__') ? { ...value } : Object.assign({}, value));
}
