// Copies into dist/vendor the code of the libraries that are mostly dead weight, and points dist's imports there.
// Installed whole they take 30 MiB, of source maps, manuals and unused tables. Run it after tsc.

import { readFileSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { build } from 'vite';

const VENDORED = {
  anthropic: '@ai-sdk/anthropic',
  eld: 'eld/extrasmall',
  gguf: '@huggingface/gguf',
  google: '@ai-sdk/google',
  openai: '@ai-sdk/openai',
  protobuf: 'protobufjs',
};
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

await build({
  configFile: false,
  logLevel: 'warn',
  ssr: { noExternal: true, external: Object.keys(dependencies) },
  build: {
    ssr: true,
    target: 'node20',
    outDir: 'dist/vendor',
    license: { fileName: 'LICENSES.md' },
    reportCompressedSize: false,
    rolldownOptions: { input: VENDORED, output: { chunkFileNames: 'shared-[hash].js' } },
  },
});

for (const file of globSync('dist/**/*.js', { ignore: ['dist/vendor', 'dist/web'] })) {
  const compiled = readFileSync(file, 'utf8');
  let code = compiled;
  for (const [name, library] of Object.entries(VENDORED)) {
    const copy = `./${posix.relative(posix.dirname(file), `dist/vendor/${name}.js`)}`.replace('./../', '../');
    for (const lead of ['from ', 'import(']) code = code.replaceAll(`${lead}'${library}'`, `${lead}'${copy}'`);
  }
  if (code !== compiled) writeFileSync(file, code);
}
