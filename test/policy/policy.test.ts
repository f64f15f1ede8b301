import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { ConfigError } from '../../src/index.js';
import { loadPolicy, type PolicyOptions } from '../../src/policy/index.js';
import { policyJsonSchema } from '../../src/policy/json-schema.js';
import { type MockScript, mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

function load(policy: string | Uint8Array, files: Record<string, string> = {}, options?: PolicyOptions) {
  return loadPolicy(join(scratchFolder({ 'veridict.yaml': policy, ...files }), 'veridict.yaml'), options);
}

async function useMock(script?: MockScript) {
  const mock = await mockProvider(script);
  for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
  return mock;
}

const published = JSON.parse(readFileSync('schema/policy.schema.json', 'utf8'));
const fitsPublishedSchema = new Ajv2020({ strict: false }).compile(published);

test('the published schema is up to date: run `npm run schema` if not', () => {
  expect(published).toEqual(policyJsonSchema());
});

describe('rules', () => {
  const calls = (name: string, ok = true) => ({ toolCalls: [{ name, ok, arguments: { id: 7 } }] });
  test.each([
    ['{ type: non-empty }', { output: 'a' }, { output: ' ' }],
    ['{ type: max-length, max: 2 }', { output: 'ab' }, { output: 'abc' }],
    ['{ type: min-length, min: 2 }', { output: 'ab' }, { output: 'a' }],
    ['{ type: contains, text: [a, B], ignoreCase: true }', { output: 'ab' }, { output: 'a' }],
    ['{ type: not-contains, text: a }', { output: 'b' }, { output: 'a' }],
    ['{ type: matches, pattern: "^a+$", flags: i }', { output: 'AA' }, { output: 'ab' }],
    ['{ type: one-of, values: [yes, no] }', { output: 'no' }, { output: 'maybe' }],
    ['{ type: valid-json }', { output: '{}' }, { output: '{' }],
    ['{ type: matches-schema, schema: { type: number } }', { output: '1' }, { output: '"1"' }],
    ['{ type: matches-schema, schema: shape.json }', { output: '[]' }, { output: '1' }],
    [
      '{ type: facts-match, allow: [$5] }',
      { output: 'It is $5.', evidence: [] },
      { output: 'It is $6.', evidence: [] },
    ],
    ['{ type: no-sensitive-data, kinds: [card] }', { output: 'Hello' }, { output: 'Use 4111 1111 1111 1111.' }],
    [
      '{ type: actions-verified, tools: { refund: a } }',
      { output: 'I have refunded you.', ...calls('a') },
      { output: 'I have refunded you.', ...calls('b') },
    ],
    ['{ type: tools-succeeded }', calls('a'), calls('a', false)],
    ['{ type: tool-called, tool: a, arguments: { id: 7 } }', calls('a'), calls('b')],
    ['{ type: only-tools, tools: [a] }', calls('a'), calls('b')],
    ['{ type: module, path: own.mjs }', { output: 'own' }, { output: 'other' }],
    ['{ type: module, path: own.mjs, export: make, options: { word: x } }', { output: 'x' }, { output: 'y' }],
  ])('%s tells good from bad, with no model', async (entry, good, bad) => {
    const text = `mandatory:\n  - ${entry}`;
    const own = `export default ({ output }) => output === 'own';
      export const make = ({ word }) => ({ name: 'word', evaluate: async ({ output }) => ({ status: output === word ? 'PASS' : 'FAIL' }) });`;
    const judge = await (await load(text, { 'shape.json': '{"type":"array"}', 'own.mjs': own })).judge();
    expect([(await judge.evaluate(good)).status, (await judge.evaluate(bad)).status]).toEqual(['PASS', 'FAIL']);
    expect(fitsPublishedSchema(parse(text))).toBe(true);
  });
});

describe('models', () => {
  const policy = `
generator: openai:writer
judge: anthropic:judge
instructions: You answer billing questions for Acme.
mandatory:
  - type: non-empty
  - criterion: Answers every part.
  - { criterion: Is polite., model: openai:other }
  - { criterion: Needs no staff decision., onFail: review }
preferred:
  - criterion: Is short.
`;

  test('criteria that share a model share one call', async () => {
    const mock = await useMock();
    const outcome = await (await (await load(policy)).assistant()).run({ input: 'Hi' });
    expect(outcome.status).toBe('ACCEPTED');
    expect(mock.requests.map(({ model, keys }) => `${model} ${keys.length}`).sort()).toEqual([
      'judge 1',
      'judge 2',
      'other 1',
      'writer 0',
    ]);
    expect(mock.requests[0]?.prompt).toContain('billing questions for Acme');
    expect(fitsPublishedSchema(parse(policy))).toBe(true);
  });

  test.each([
    [['NOT_SATISFIED', 'SATISFIED'], 'no_progress'],
    [['SATISFIED', 'NOT_SATISFIED'], 'review_required'],
  ] as const)("a criterion's mark is its own: %j ends as %s", async (results, reason) => {
    await useMock(({ keys }) =>
      keys.length === 0 ? 'Hello.' : { results: keys.length === 2 ? results : 'SATISFIED' },
    );
    expect((await (await (await load(policy)).assistant()).run({ input: 'Hi' })).reason).toBe(reason);
  });

  test.each([
    ['', { model: 'openai:a' }, ['a', 'a']],
    ['judge: openai:b', { model: 'openai:a' }, ['a', 'b']],
    ['judge: openai:b\ngenerator: openai:g', { judgeModel: 'openai:c' }, ['g', 'c']],
  ])('the judge is the generator unless one is named: %#', async (lines, options, models) => {
    const mock = await useMock();
    await (await (await load(`${lines}\nmandatory: [{ criterion: Is right. }]`, {}, options)).assistant()).run({
      input: 'Hi',
    });
    expect(mock.requests.map(({ model }) => model)).toEqual(models);
  });

  test('with no mandatory list the support preset applies, and instructions add to its own', async () => {
    const mock = await useMock();
    await (await (await load('generator: openai:a\ninstructions: Sign as Acme.')).assistant()).run({ input: 'Hi' });
    expect(mock.requests[1]?.messages[0]?.content).toMatch(/information[\s\S]*Sign as Acme\./);
    expect(mock.requests[2]?.keys.length).toBeGreaterThanOrEqual(7);
  });

  test("further criteria join a policy file's preset, and stand alone where there is no file", async () => {
    await useMock();
    const options = { model: 'openai:a', criteria: ['Is kind.'] };
    const judgesOf = async (policy: ReturnType<typeof load>) =>
      (await (await (await policy).judge()).evaluate({ input: 'Hi', output: 'Hello.' })).checks.map(({ name }) => name);
    expect(await judgesOf(load('instructions: Be brief.', {}, options))).toContain('max-length');
    expect(await judgesOf(loadPolicy(undefined, options))).toEqual(['model-judge']);
  });

  test.each([
    ['{ criterion: Is kind. }', '3m'],
    ['{ type: jury, members: [{ type: build }, { type: correctness }] }', '1h'],
  ])('the default time-out for %s is %s', async (entry, timeout) => {
    await useMock();
    expect((await (await load(`generator: openai:a\nmandatory: [${entry}]`)).loop()).timeout).toBe(timeout);
  });

  test('recordings replay a call with no server, and the listener hears its cost', async () => {
    const mock = await useMock();
    const folder = scratchFolder({
      'veridict.yaml': `judge: openai:a
recordings: { folder: calls }
onCall: hear.mjs
prices: { openai:a: { inputPerMillion: 1000000, outputPerMillion: 0 } }
mandatory: [{ criterion: Is right. }]`,
      'hear.mjs': 'export default ({ cost, replayed }) => globalThis.heard({ cost, replayed });',
    });
    const heard = vi.fn();
    vi.stubGlobal('heard', heard);
    const judgeOnce = async () =>
      (await (await loadPolicy(join(folder, 'veridict.yaml'))).judge()).evaluate({ output: 'a' });
    expect((await judgeOnce()).status).toBe('PASS');
    await mock.close();
    expect((await judgeOnce()).status).toBe('PASS');
    expect(heard.mock.calls.flat()).toEqual([
      { cost: 10, replayed: false },
      { cost: 0, replayed: true },
    ]);
  });

  test('schema, evaluator and retrieve come from the files that the policy names', async () => {
    await useMock(['{"days":14}']);
    const loaded = await load('generator: openai:a\nschema: { type: object }\nevaluator: e.mjs\nretrieve: r.mjs', {
      'r.mjs': 'export default () => ["found"];',
      'e.mjs': `export default ({ evidence }) => ({ passed: evidence[0] === 'found', score: 0.75, decision: 'ACCEPT' });`,
    });
    expect(await (await loaded.assistant()).run({ input: 'Hi' })).toMatchObject({
      value: { days: 14 },
      history: [{ score: 0.875 }],
    });
  });
});

describe('files as people save them', () => {
  const text = 'mandatory:\r\n  - { type: contains, text: "café €5" }\r\n';
  test.each([
    ['a byte-order mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
    ['Windows-1252', Buffer.from(text.replace('€', '\x80'), 'latin1')],
    ['JSON indented by tabs', JSON.stringify(parse(text), null, '\t')],
  ])('%s', async (_form, bytes) => {
    expect((await (await (await load(bytes)).judge()).evaluate({ output: 'café €5' })).status).toBe('PASS');
  });
});

test("a function takes the place of the policy's generator, which is not loaded", async () => {
  const policy = await load(
    'generator: anthropic:no-key\ninstructions: Be brief.\nmandatory: [{ type: max-length, max: 9 }]',
  );
  const assistant = await policy.assistant({
    generate: ({ instructions = '', feedback }) => (feedback ? instructions : 'Far too long a draft.'),
  });
  expect(await assistant.run({ input: 'Hi' })).toMatchObject({ response: 'Be brief.', attempts: 2 });
  await expect(policy.assistant({ generator: 'x' } as object)).rejects.toThrow('has no option "generator"');
});

describe('mistakes', () => {
  const list = (...entries: string[]) =>
    `mandatory:\n  - type: non-empty\n${entries.map((entry) => `  - ${entry}\n`).join('')}`;
  test.each([
    ['judge: local\nmaxAtempts: 2', ':2: Unknown key "maxAtempts" in the policy: did you mean "maxAttempts"?'],
    ['information: We open at nine.', ':1: A policy holds no information: send it with each request'],
    ['max_attempts: 2', 'did you mean "maxAttempts"?'],
    ['maxAttempts: 0', ':1: "maxAttempts" in the policy must be at least 1, not 0.'],
    ['timeout: 30', 'must be a duration with its unit'],
    ['mandatory: []', '"mandatory" in the policy is empty'],
    ['mandatory:', '"mandatory" in the policy has no value: give it a list'],
    [list('type: max-lenght'), ':3: Unknown judge type "max-lenght": did you mean "max-length"?'],
    [list('type: max-length\n    maximum: 5'), ':4: Unknown key "maximum" in a max-length judge: did you mean "max"?'],
    [list('type: max-length'), ':3: "max" in a max-length judge is missing'],
    [list('criteron: Is kind.'), ':3: Unknown key "criteron" in a judge: did you mean "criterion"?'],
    [list('{ criterion: Is kind., onFail: deny }'), 'must be one of retry, reject, review, not "deny"'],
    [list('{ criterion: Is kind, and short }'), 'Text with a comma needs quotes'],
    [list('{ type: contains, text: 0042 }'), 'put it in quotes'],
    [list('valid-json'), 'write "- type: valid-json"'],
    ['preferred:\n  - { type: non-empty, onFail: reject }', ':2: A preferred judge never blocks'],
  ])('%j is refused, here and by the published schema', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
    expect(fitsPublishedSchema(parse(text))).toBe(false);
  });

  test.each([
    ['', 'The policy is empty'],
    ['judge: a\njudge: b', ':2: Map keys must be unique'],
    ['mandatory:\n\t- type: non-empty', 'indent with spaces'],
    [list('criterion: Says: hello'), 'in quotes'],
    [list('criterion: Names order #123'), ':3: YAML reads "#123" as a comment'],
    [list('{ type: matches, pattern: "(?=a)" }'), /:3: .*lookahead/i],
    [list('{ type: module, path: gone.mjs }'), /:3: .*gone.mjs does not exist/],
    [list('{ type: valid-json, name: a }', '{ type: valid-json, name: a }'), 'Two judges are named "a"'],
    [`\`\`\`yaml\n${list()}\`\`\``, 'remove the ``` lines'],
    ['// ours\n{\n"judge": "local"\n}', 'write comments with #'],
    ['judge:\u00a0local\nmaxAttempts: 2', 'non-breaking'],
    ['mandatory: &a [*a]', 'check the aliases'],
    [`schema: ${'['.repeat(5000)}${']'.repeat(5000)}`, /at most 64 deep/],
    ['a'.repeat(2 ** 20 + 1), 'larger than 1 MiB'],
  ])('mistake %# gets one line with its remedy, before any model is loaded', async (text, message) => {
    const error = await load(text).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('\n');
  });
});
