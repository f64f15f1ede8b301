import { expect, test } from 'vitest';
import { deferPatterns } from '../scripts/package/defer-patterns.mjs';

const resultOf = (code: string): unknown => new Function(`${code}; return result`)();

test('a pattern is not made until it is used', () => {
  const code = 'const BROKEN = [new RegExp("(")]; const use = () => BROKEN.length; const result = 1';
  expect(() => resultOf(code)).toThrow(SyntaxError);
  expect(resultOf(deferPatterns(code))).toBe(1);
});

test.each([
  ['a shared place in the text', String.raw`const A = /\p{L}/gu; const result = [A.exec('éb')[0], A.exec('éb')[0]]`],
  ['a fresh place at each call', String.raw`const f = () => /\p{L}/gu.exec('ab')[0]; const result = [f(), f()]`],
  ['a name that is bound again', `const A = /a/; const f = (A) => A; const result = [f(1), A.source]`],
  ['a name as a key', `const A = /a/; const result = [{ A }, { A: 1 }.A]`],
  ['one pattern made of another', `const A = /a/, B = new RegExp(A.source + 'b'); const result = 'ab'.match(B)`],
  ['slashes and quotes', String.raw`function f(t) { return/\p{Lu}\/"/u.test(t) } const result = [f('É/"'), f('é/"')]`],
])('the deferred code gives the same result with %s', (_, code) => {
  expect(resultOf(deferPatterns(code))).toEqual(resultOf(code));
});
