/** What stands at a path such as `choices.0.text` or `choices[0].text`. A key may itself hold dots. */
export function valueAt(value: unknown, path: string): unknown {
  let found = value;
  let steps = path
    .replace(/\[(\d+)\]/g, '.$1')
    .replace(/^\$?\./, '')
    .split('.');
  while (steps.length > 0) {
    if (typeof found !== 'object' || found === null) return undefined;
    const parent = found as Record<string, unknown>;
    const keys = steps.map((_, at) => steps.slice(0, at + 1).join('.'));
    const at = keys.findIndex((key) => Object.hasOwn(parent, key));
    if (at < 0) return undefined;
    [found, steps] = [parent[keys[at] as string], steps.slice(at + 1)];
  }
  return found;
}
