import { readFileSync } from 'node:fs';

/** The rows of a JSON Lines file in examples/support. */
export function readRows(name) {
  const text = readFileSync(new URL(`../../examples/support/${name}.jsonl`, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
