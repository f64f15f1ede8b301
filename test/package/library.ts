import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { writeFiles } from '../support/scratch.js';
import { run } from './shell.js';

const ENTRY_POINTS = Object.entries(manifest.exports)
  .filter(([, file]) => file.endsWith('.js'))
  .map(([name]) => `veridict${name.slice(1)}`);

const CONSUMER = `${ENTRY_POINTS.map((name, at) => `export * as entry${at} from '${name}';`).join('\n')}
import { maxLength, selfEvaluating } from 'veridict';
import { serve } from 'veridict/server';

const outcome = await selfEvaluating({ generate: async () => 'Hello.', mandatory: [maxLength(9)] }).run({ input: 'Hi' });
export const response: string | null = outcome.response;
// Were the types lost, these would compile.
// @ts-expect-error
maxLength('9');
// @ts-expect-error
await serve({ port: 'any' });
`;

/** Tests of the package as a library, in the project where it is installed. */
export function testLibrary(project: string): void {
  test('every entry point loads', async () => {
    // The matchers for Vitest can load only inside it.
    const names = ENTRY_POINTS.filter((name) => name !== 'veridict/vitest');
    writeFiles(project, {
      'load.js': `import schema from 'veridict/policy.schema.json' with { type: 'json' };
        const loaded = [schema, ...(await Promise.all(${JSON.stringify(names)}.map((name) => import(name))))];
        console.log(loaded.filter((module) => Object.keys(module).length > 0).length);`,
    });
    expect(await run('node load.js', project)).toBe(`${names.length + 1}\n`);
  });

  test.each([
    ['nodenext', 'nodenext'],
    ['bundler', 'preserve'],
  ])('a strict program compiles against every entry point, with %s resolution', async (moduleResolution, module) => {
    const compilerOptions = {
      module,
      moduleResolution,
      target: 'es2022',
      lib: ['es2023'],
      types: ['node'],
      typeRoots: [dirname(realpathSync('node_modules/@types/node'))],
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: false,
      noEmit: true,
    };
    writeFiles(project, {
      'consumer.ts': CONSUMER,
      'tsconfig.json': JSON.stringify({ compilerOptions, files: ['consumer.ts'] }),
    });
    expect(await run(`"${resolve('node_modules/.bin/tsc')}" -p .`, project)).toBe('');
  });
}
