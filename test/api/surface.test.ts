import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXIT } from '../../src/cli/exit.js';
import { createProgram } from '../../src/cli/program.js';
import { policyJsonSchema } from '../../src/policy/json-schema.js';
import { command } from '../../src/workspace/index.js';
import { running } from '../server/running.js';
import { scratchFolder } from '../support/scratch.js';
import { augmentationsOf, type Declaration, exportsOf, reachableFrom } from './declarations.js';
import { ENTRY_POINTS } from './entry-points.js';
import { keyPaths, printedJson } from './printed-json.js';
import { schemaText } from './schema-text.js';

const PROMISE = `The public API has changed. Programs written against any release must keep working (docs/compatibility.md).
Undo whatever removes, renames or narrows something, or requires something new. If the change only adds, run
  npm test -- test/api/surface --update
and commit the snapshot.
`;

function expectUnchanged(name: string, blocks: readonly string[]) {
  return expect(`${blocks.join('\n\n')}\n`, PROMISE).toMatchFileSnapshot(`snapshot/${name}.txt`);
}

// By code unit, as a locale's order differs between machines.
const byKey = <T>(entries: Iterable<[string, T]>) => [...entries].sort(([a], [b]) => (a < b ? -1 : 1));

test('the entry points export the same names and types', async () => {
  const exported = new Set<Declaration>();
  const blocks = ENTRY_POINTS.toSorted((a, b) => (a.name < b.name ? -1 : 1)).flatMap(({ name, types }) => {
    if (!types) return `# ${name}`;
    const named = byKey(exportsOf(types));
    const added = augmentationsOf(types);
    for (const each of [...named.map(([, declaration]) => declaration), ...added]) exported.add(each);
    return [
      `# ${name}`,
      ...named.map(([as, { name, text }]) => (as === name ? text : `as ${as}: ${text}`)),
      ...added.map(({ text }) => text),
    ];
  });
  const hidden = [...reachableFrom(exported)]
    .filter((each) => !exported.has(each as Declaration))
    .map((each): [string, string] =>
      typeof each === 'string' ? [each, each] : [`${each.name} ${each.text}`, each.text],
    );
  const title = '# Not exported, but part of the types above. Their shapes are public, and their names are not.';
  await expectUnchanged('library', [...blocks, title, ...byKey(new Map(hidden)).map(([, text]) => text)]);
});

test('the commands take the same arguments and flags', async () => {
  const program = createProgram(() => {});
  const blocks = [program, ...program.commands].map((each) => {
    const args = each.registeredArguments.map((arg) => (arg.required ? `<${arg.name()}>` : `[${arg.name()}]`));
    const flags = each.options.map(({ flags, mandatory, parseArg, defaultValue, description }) => {
      const fallback = defaultValue ?? /\(default: (.*)\)/.exec(description)?.[1];
      const notes = [mandatory && 'required', parseArg && 'repeatable', fallback && `default: ${fallback}`];
      return [`  ${flags}`, ...notes.filter(Boolean)].join('  ');
    });
    return [[each.name(), ...each.aliases(), ...args].join(' '), ...flags.sort()].join('\n');
  });
  const statuses = Object.entries(EXIT).map(([meaning, status]) => `  ${status}  ${meaning}`);
  await expectUnchanged('command-line', [...blocks.sort(), ['Exit statuses', ...statuses].join('\n')]);
});

test('the commands print the same keys under --json', async () => {
  const printed = await printedJson();
  const takeJson = createProgram(() => {}).commands.filter(({ options }) =>
    options.some(({ long }) => long === '--json'),
  );
  // A worker needs PostgreSQL. The code that prints its line is that of serve. fit needs the embedded models,
  // so test/measure/fit.test.ts holds its keys.
  expect([...Object.keys(printed), 'worker', 'fit'].sort()).toEqual(takeJson.map((each) => each.name()).sort());
  const blocks = byKey(Object.entries(printed)).map(([name, values]) => [name, ...keyPaths(values)].join('\n  '));
  await expectUnchanged('json-output', blocks);
}, 120_000);

test('the routes take the same requests and give the same replies', async () => {
  const { paths, components } = (await (await running()).get('/openapi.json')).body;
  const contentOf = ({ content = {} }) =>
    Object.entries<{ schema: object }>(content).map(([type, { schema }]) => ` ${type} ${schemaText(schema, '  ')}`);
  const headersOf = ({ headers = {} }) =>
    Object.keys(headers)
      .map((name) => `    header ${name}`)
      .sort();
  const routes = byKey<object>(Object.entries(paths)).flatMap(([path, methods]) =>
    byKey(Object.entries(methods)).map(([method, { operationId, security, parameters = [], requestBody, responses }]) =>
      [
        `${method.toUpperCase()} ${path}  ${operationId}${security?.length ? '  needs a key' : ''}`,
        ...parameters
          .map(
            ({ in: place, name, required, schema }) =>
              `  ${place} ${name}${required ? '' : '?'}: ${schemaText(schema)}`,
          )
          .sort(),
        ...(requestBody ? [`  body${contentOf(requestBody).join(',')}`] : []),
        ...Object.entries<object>(responses).map(([status, reply]) =>
          [`  ${status}${contentOf(reply).join(',')}`, ...headersOf(reply)].join('\n'),
        ),
      ].join('\n'),
    ),
  );
  const schemas = byKey(Object.entries(components.schemas)).map(([name, schema]) => `${name} = ${schemaText(schema)}`);
  await expectUnchanged('http', [...routes, ...schemas]);
});

test('a policy has the same types and keys', async () => {
  const schema = policyJsonSchema() as { $defs: { judge: { oneOf: object[] } } };
  const { judge, ...places } = schema.$defs;
  await expectUnchanged('policy', [
    `policy = ${schemaText(schema)}`,
    ...byKey(Object.entries(places)).map(([name, place]) => `${name} = ${schemaText(place)}`),
    ...judge.oneOf.map((form) => `judge = ${schemaText(form)}`).sort(),
  ]);
});

test('the same environment variables are read, and given to commands', async () => {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(join('src', file), 'utf8'));
  // A name counts where code uses it, and not in a comment or a message.
  const used =
    /(?<=env\.|(?<!code: )'|[{,] )(?:VERIDICT|OPENAI|ANTHROPIC|GOOGLE|GEMINI|OLLAMA|SYSTEMONE|TYPESAFE|AZURE|AWS|HF|XDG)_\w+/g;
  const code = sources.join('\n').replace(/^\s*(\/\/|\/?\*).*$/gm, '');
  const printNames = command([
    process.execPath,
    '-p',
    'Object.keys(process.env).filter((n) => /^VERIDICT_/.test(n)).join()',
  ]);
  const { reasoning } = await printNames.evaluate({ workspace: scratchFolder(), input: 'a', output: 'b' });
  const given = (reasoning.split('Standard output:')[1]?.match(/\w+/g) ?? []).filter(
    (name) => !(name in process.env) && !name.startsWith('VERIDICT_PROCESS_'),
  );
  const read = new Set(code.match(used)?.filter((name) => !given.includes(name)));
  await expectUnchanged('environment', [
    '# Read',
    [...read].sort().join('\n'),
    '# Given to a command',
    given.sort().join('\n'),
  ]);
});
