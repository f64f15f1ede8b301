import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { ConfigError } from '../../src/core/errors.js';
import { compileSchema } from '../../src/judges/rules/schema.js';
import { matchesSchema, validJson } from '../../src/judges/rules/structure.js';

const problemsOf = async (schema, value) => (await compileSchema(schema).read(JSON.stringify(value))).problems;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const standard = (validate) => ({ '~standard': { version: 1, vendor: 'test', validate } });

describe('validJson', () => {
  test.each(['null', ' {"a": [1]}\n', `"${'['.repeat(200)}\\""`, nested(100)])(
    'passes JSON (case %#)',
    async (output) => {
      expect((await validJson().evaluate({ output })).status).toBe('PASS');
    },
  );

  test.each([
    ['', 'one JSON value'],
    ['{"a": 1,}', 'one JSON value'],
    ['Here: {"a": 1}', 'nothing else'],
    ['```json\n{}\n```', 'remove the code fence'],
    [nested(101), 'more than 100 levels'],
    [nested(200_000), 'more than 100 levels'],
  ])('says what to fix (case %#)', async (output, advice) => {
    expect(await validJson().evaluate({ output })).toMatchObject({
      status: 'FAIL',
      reasoning: expect.stringContaining(advice),
    });
  });
});

describe('a JSON Schema', () => {
  test('lists every problem with its place', async () => {
    const properties = {
      items: { items: { maximum: 5 } },
      'a/b': { enum: ['x', 'y'] },
      email: { format: 'email' },
      one: { pattern: '^1' },
      two: { pattern: '^2' },
    };
    const schema = { required: ['id'], additionalProperties: false, properties };
    expect(await problemsOf(schema, { items: [1, 9], 'a/b': 'z', email: 'no', one: '1', two: '1', extra: 1 })).toEqual([
      '$.id is required: add it',
      '$.extra is not allowed: remove it',
      '$.items[1] must be <= 5',
      '$["a/b"] must be one of "x","y"',
      '$.email must match format "email"',
      '$.two must match pattern "^2"',
    ]);
  });

  test.each([
    [undefined, { prefixItems: [{ type: 'string' }] }],
    [
      'https://json-schema.org/draft/2020-12/schema',
      { items: { $ref: '#s' }, $defs: { s: { $anchor: 's', type: 'string' } } },
    ],
    ['https://json-schema.org/draft/2019-09/schema', { items: [{ type: 'string' }], unevaluatedItems: false }],
    ['http://json-schema.org/draft-07/schema#', { items: [{ type: 'string' }] }],
    ['http://json-schema.org/draft-06/schema#', { items: [{ type: 'string' }], 'x-note': 1 }],
  ])('is read in the dialect %s', async ($schema, rules) => {
    expect(await problemsOf({ $schema, ...rules }, ['a'])).toBeUndefined();
    expect(await problemsOf({ $schema, ...rules }, [1])).toContain('$[0] must be string');
  });

  const circular = {};
  circular.not = circular;
  test.each([
    [{ properties: { a: { maxLenght: 3 } } }, /maxLenght/],
    [{ type: 'string', format: 'emial' }, /emial/],
    [{ type: 'strng' }, /not valid/],
    [{ pattern: '(?=a)' }, /lookahead/],
    [{ $ref: 'other.json' }, /other.json/],
    [{ $schema: 'http://json-schema.org/draft-04/schema#' }, /not supported/],
    [{ $async: true }, /\$async/],
    [{ pattern: /a/ }, /plain JSON/],
    [circular, /100 levels/],
    ['object', /must be a JSON Schema/],
    [undefined, /must be a JSON Schema/],
  ])('is refused if unsound (case %#)', (schema, message) => {
    expect(() => matchesSchema(schema)).toThrow(ConfigError);
    expect(() => matchesSchema(schema)).toThrow(message);
  });

  test('is not fooled by inherited names, overflow or a repeated key', async () => {
    expect(await problemsOf({ required: ['constructor'] }, {})).toHaveLength(1);
    expect(await compileSchema({ type: 'number' }).read('1e999')).toHaveProperty('problems');
    const { read } = compileSchema({ properties: { a: { maximum: 1 } } });
    expect((await read('{"a": 99, "\\u0061": 1}')).problems).toEqual([
      'The key "a" appears twice in one object: give it once.',
    ]);
    expect(await read('{"b": {"a": 1}, "a": 1}')).toEqual({ value: { b: { a: 1 }, a: 1 } });
  });

  test('takes a price as a multiple of a cent', async () => {
    expect(await problemsOf({ multipleOf: 0.01 }, 19.99)).toBeUndefined();
    expect(await problemsOf({ multipleOf: 0.01 }, 19.995)).toHaveLength(1);
  });

  test('runs its patterns in linear time', async () => {
    expect(await problemsOf({ pattern: '^(a+)+$' }, `${'a'.repeat(5000)}!`)).toHaveLength(1);
  });

  test('gives twenty problems and counts the rest', async () => {
    const problems = await problemsOf({ items: { type: 'string' } }, Array(50).fill(1));
    expect(problems.slice(20)).toEqual(['and 30 more']);
  });

  test('decides the fingerprint, and later changes to it do not reach the judge', async () => {
    const schema = { enum: [1] };
    const judge = matchesSchema(schema);
    schema.enum.push(2);
    expect((await judge.evaluate({ output: '2' })).status).toBe('FAIL');
    expect(judge.fingerprint).toBe(matchesSchema({ enum: [1] }).fingerprint);
    expect(judge.fingerprint).not.toBe(matchesSchema(schema).fingerprint);
  });
});

describe('a Standard Schema', () => {
  test("gives the transformed value, and the JSON Schema of the generator's side", async () => {
    const { read, jsonSchema } = compileSchema(z.object({ n: z.string().transform(Number) }));
    expect(await read('{"n": "4"}')).toEqual({ value: { n: 4 } });
    expect(jsonSchema).toMatchObject({ properties: { n: { type: 'string' } } });
  });

  test('may be asynchronous, and has no fingerprint', async () => {
    const judge = matchesSchema(z.object({ id: z.string().refine(async (id) => id === 'a', 'unknown id') }));
    expect((await judge.evaluate({ output: '{"id": "a"}' })).status).toBe('PASS');
    expect((await judge.evaluate({ output: '{"id": "b"}' })).reasoning).toContain('$.id: unknown id');
    expect(judge.fingerprint).toBeUndefined();
  });

  test('still validates when it cannot be written as JSON Schema', async () => {
    const { read, jsonSchema } = compileSchema(z.custom((value) => value === 1));
    expect([jsonSchema, await read('1')]).toEqual([undefined, { value: 1 }]);
  });

  test('may be a function, and give its path as segments', async () => {
    const schema = Object.assign(
      () => {},
      standard(() => ({ issues: [{ message: 'no', path: [{ key: 'a' }, 0] }] })),
    );
    expect(await problemsOf(schema, {})).toEqual(['$.a[0]: no']);
  });

  test.each([
    [() => ({ issues: [] }), 'FAIL'],
    [() => ({}), 'ERROR'],
    [() => Promise.reject(new Error('down')), 'ERROR'],
  ])('never passes without a value: %s', async (validate, status) => {
    expect((await matchesSchema(standard(validate)).evaluate({ output: '1' })).status).toBe(status);
  });
});

test.each([
  ['[{"a":1,"b":[2]},{"c":1},{"b":[2.0],"a":1}]', '$ must NOT have duplicate items (items ## 0 and 2'],
  ['[1,"1",[1],{"1":1},{"__proto__":1},{"__proto__":2},null,"null"]', 'matches the schema.'],
])('uniqueItems compares values, whatever the order of their keys: %s', async (output, said) => {
  expect((await matchesSchema({ uniqueItems: true }).evaluate({ output })).reasoning).toContain(said);
  expect((await matchesSchema({ uniqueItems: false }).evaluate({ output })).status).toBe('PASS');
});
