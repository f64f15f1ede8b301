// Removes the declarations that no entry point reaches. They describe internals, and name packages that users lack.
import { readFileSync, rmSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';

const declarationOf = (script) => posix.normalize(script).replace(/\.js$/, '.d.ts');
const entryPoints = Object.values(JSON.parse(readFileSync('package.json', 'utf8')).exports);
const reached = new Set(entryPoints.filter((path) => path.endsWith('.js')).map(declarationOf));
for (const file of reached) {
  for (const [, path] of readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])['"](\.[^'"]+\.js)['"]/g)) {
    reached.add(declarationOf(posix.join(posix.dirname(file), path)));
  }
}
for (const file of globSync('dist/**/*.d.ts')) if (!reached.has(file)) rmSync(file);
