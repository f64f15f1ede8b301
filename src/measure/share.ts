const MAX_VALUES = 2000;

/**
 * Gives a function that returns one copy for equal values. Most rows get the same few reasons and verdicts, so a large
 * evaluation keeps each only once.
 */
export function sharer(): <T>(value: T) => T {
  const copies = new Map<string, unknown>();
  return <T>(value: T): T => {
    if (value === undefined) return value;
    const json = JSON.stringify(value);
    if (!copies.has(json)) {
      if (copies.size >= MAX_VALUES) copies.clear();
      // Parsing also frees a string from the larger text that it was cut from.
      copies.set(json, typeof value === 'string' ? JSON.parse(json) : value);
    }
    return copies.get(json) as T;
  };
}
