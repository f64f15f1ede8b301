import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const { exports: targets } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Each name that can be imported, with its built .d.ts file unless it is JSON. */
export const ENTRY_POINTS = Object.entries<string | { default: string }>(targets).map(([subpath, target]) => {
  const path = typeof target === 'string' ? target : target.default;
  return {
    name: `veridict${subpath.slice(1)}`,
    types: path.endsWith('.js') ? resolve(path.replace(/\.js$/, '.d.ts')) : undefined,
  };
});
