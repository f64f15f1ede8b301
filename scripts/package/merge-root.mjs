// Merges the modules that `import 'veridict'` loads into dist/root.js, because Node spends more on finding and reading
// them than on running them. Each leaves a re-export behind, so that every entry point shares one copy. Run it after tsc.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';
import { deferPatterns } from './defer-patterns.mjs';

const ROOT = 'dist/root.js';
const ENTRY = 'dist/root-entry.js';
const STATIC_IMPORT = /^(?:import|(?:import|export)\b[^;']*\bfrom) '(\.[^']+)';/gm;
// A merged module has another folder, so it may use its own address only to find packages.
const OWN_ADDRESS = /(?<!createRequire\()import\.meta|createRequire\(import\.meta\.url\)(?:\.resolve)?\('\./;

// Of these only functions are used, so they can load at the first call.
const LATE_IMPORT = /^import \{ ([a-z].*) \} from "(node:crypto|node:fs\/promises|node:timers\/promises)";$/gm;

const pathFrom = (file, target) => `./${posix.relative(posix.dirname(file), target)}`.replace('./../', '../');
const reExport = (pairs, from) => `export { ${pairs.map((pair) => pair.join(' as ')).join(', ')} } from '${from}';\n`;

const files = new Set(['dist/index.js']);
for (const file of files) {
  if (file === ROOT) throw new Error('dist is merged already: run tsc first.');
  const code = readFileSync(file, 'utf8');
  if (OWN_ADDRESS.test(code)) throw new Error(`${file} finds a file by import.meta: load that code with import().`);
  for (const [, path] of code.matchAll(STATIC_IMPORT)) {
    files.add(posix.join(posix.dirname(file), path));
  }
}

const modules = [];
for (const file of files) {
  const names = Object.keys(await import(pathToFileURL(file)));
  modules.push({ file, pairs: names.map((name) => [name, `${name}_${modules.length}`]) });
}

const leaveLazyModules = {
  name: 'leave-lazy-modules',
  enforce: 'pre',
  resolveId(id, importer) {
    if (!importer) return null;
    if (!id.startsWith('.')) return { id, external: true };
    const file = posix.join(posix.dirname(relative('.', importer).replaceAll('\\', '/')), id);
    return files.has(file) ? null : { id: pathFrom(ROOT, file), external: true };
  },
};

writeFileSync(ENTRY, modules.map(({ file, pairs }) => reExport(pairs, pathFrom(ENTRY, file))).join(''));
await build({
  configFile: false,
  logLevel: 'warn',
  plugins: [leaveLazyModules],
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist',
    emptyOutDir: false,
    reportCompressedSize: false,
    rolldownOptions: { input: { root: ENTRY }, makeAbsoluteExternalsRelative: false },
  },
}).finally(() => rmSync(ENTRY));

const lateFunctions = (_, names, from) =>
  names
    .split(', ')
    .map((pair) => pair.split(' as '))
    .map(([name, local = name]) => {
      if (typeof process.getBuiltinModule(from)[name] !== 'function' || !/^[a-z]/.test(name)) {
        throw new Error(`${name} of ${from} is no plain function: load the code that needs it with import().`);
      }
      return `const ${local} = (...args) => builtIn$("${from}").${name}(...args);`;
    })
    .join('\n');
const BUILT_IN = 'const loaded$ = {}, builtIn$ = (name) => (loaded$[name] ??= process.getBuiltinModule(name));\n';
writeFileSync(ROOT, BUILT_IN + deferPatterns(readFileSync(ROOT, 'utf8')).replace(LATE_IMPORT, lateFunctions));

for (const { file, pairs } of modules) {
  const back = pairs.map(([name, merged]) => [merged, name]);
  writeFileSync(file, reExport(back, pathFrom(file, ROOT)));
}
