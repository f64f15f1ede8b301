import { getLlama } from 'node-llama-cpp';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { grammarFor } from '../../src/models/embedded/llama/grammar.js';

const llama = await getLlama({ build: 'never', skipDownload: true, gpu: false, logger: () => {} });
const object = (properties, more = {}) => ({ type: 'object', properties, required: Object.keys(properties), ...more });
const number = { type: 'number' };
const tree = object({ kids: { type: 'array', items: { $ref: '#' } } });
const nullableObject = z.toJSONSchema(z.object({ a: z.object({ b: z.number() }).nullable() }));

describe('the grammar of a JSON Schema', () => {
  it.each([
    ['anyOf', { anyOf: [number, { type: 'null' }] }, [1, null], ['a']],
    ["Zod's nullable object", nullableObject, [{ a: null }, { a: { b: 1 } }], [{ a: 1 }, {}]],
    ['a list of types', { ...object({ a: number }), type: ['object', 'null'] }, [{ a: 1 }, null], [{ b: 1 }]],
    ['allOf', { allOf: [object({ a: number }), object({ b: number })] }, [{ a: 1, b: 2 }], [{ a: 1 }]],
    [
      'choices that share properties',
      object({ a: number }, { oneOf: [object({ b: number })] }),
      [{ a: 1, b: 2 }],
      [{ b: 2 }],
    ],
    ['no type', object({ a: {} }), [{ a: 'x' }, { a: [1] }, { a: { b: 1 } }], [{}]],
    ['properties without a type', { properties: { a: number } }, [{ a: 1 }], [null]],
    ['a required name alone', { type: 'object', required: ['a'] }, [{ a: 1 }], [{}]],
    ['a map', { type: 'object', additionalProperties: number }, [{}, { x: 1 }], [{ x: 'a' }]],
    ['an unknown format', { type: 'string', format: 'email' }, ['a@b.c'], [1]],
    ['a known format', { type: 'string', format: 'date' }, ['2026-01-31'], ['soon']],
    ['short bounds', { type: 'string', minLength: 1, maxLength: 2 }, ['ab'], ['', 'abc']],
    ['bounds too long to spell out', { type: 'string', maxLength: 100_000 }, ['abc'], [1]],
    ['a range, which the caller checks', { type: 'integer', minimum: 5 }, [1], [1.5]],
    ['an enum of objects', { enum: [{ a: [1] }, 'x'] }, [{ a: [1] }, 'x'], [{ a: [2] }]],
    ['a tuple', { type: 'array', prefixItems: [number, { const: 'x' }], items: false }, [[1, 'x']], [[1, 'x', 2]]],
    ['an old tuple', { type: 'array', items: [number], additionalItems: false }, [[1]], [['a']]],
    ['an escaped pointer', { $ref: '#/definitions/a~1b', definitions: { 'a/b': number } }, [1], ['a']],
    ['recursion', tree, [{ kids: [{ kids: [{ kids: [] }] }] }], [{ kids: [1] }]],
    ['optional recursion', object({ a: number, next: { $ref: '#' } }, { required: ['a'] }), [{ a: 1 }], [{}]],
    ['a reference to nothing but itself', { $ref: '#' }, [{ a: 1 }], []],
  ])('handles %s', async (_, schema, allowed, refused) => {
    const grammar = await grammarFor(llama, schema);
    const accepts = (value) => grammar._testText(JSON.stringify(value));
    expect(allowed.filter(accepts)).toEqual(allowed);
    expect(refused.filter(accepts)).toEqual([]);
    expect(grammar._testText('Sure!')).toBe(false);
  });
});
