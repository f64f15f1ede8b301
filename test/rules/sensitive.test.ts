import { expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { maskSensitive } from '../../src/judges/rules/sensitive/find.js';
import { noSensitiveData } from '../../src/judges/rules/sensitive/no-sensitive-data.js';

// Fake secrets are put together here, so that no scanner finds one in the source.
const join = (...pieces) => pieces.join('');
const noise = (length) => 'aB3dE5gH7j'.repeat(10).slice(0, length);
const visa = (gap) => ['4111', '1111', '1111', '1111'].join(gap);
const pem = (edge) => join('-----', edge, ' RSA PRIVATE', ' KEY-----');
const IBAN = join('DE89 3704 0044', ' 0532 0130 00');

test.each([
  ['card', '', visa(''), ''],
  ['card', '', visa(' '), ' 12/28'],
  ['card', 'order 12 ', visa('-'), '.'],
  ['card', '\u200b', visa('\u200b'), ''],
  ['card', '', join('3782 822463', ' 10005'), ''],
  ['card', '', join('4222 - 2222', ' - 2222 - 2'), ''],
  ['iban', '', IBAN, ' EUR'],
  ['api-key', '', join('sk', '-proj-', noise(40)), '.'],
  ['api-key', '', join('gh', 'p_', noise(36)), ''],
  ['api-key', '', join('AK', 'IA', noise(16).toUpperCase()), ''],
  ['api-key', '', join('ey', 'J', noise(12), '.ey', 'J', noise(12), '.', noise(20)), ''],
  ['api-key', 'Bearer ', noise(30), ''],
  ['api-key', '"api_key": "', noise(24), '"'],
  ['private-key', '', join(pem('BEGIN'), '\n', noise(64), '\nab==\n', pem('END')), ' Bye'],
  ['private-key', '', join(pem('BEGIN'), '\n', noise(64)), ''],
  ['password', 'postgres://app:', join('hun', '@ter'), '@db.internal/app'],
  ['password', 'your password is ', noise(9), '.'],
  ['national-id', '', join('219-09', '-9999'), ''],
  ['national-id', 'SSN: ', join('21909', '9999'), ''],
  ['national-id', '', join('AB 12 34', ' 56 C'), ''],
  ['national-id', '', join('1234', '5678Z'), ''],
  ['national-id', '', join('529.982', '.247-25'), ''],
  ['national-id', 'passport number ', 'X1234567', ''],
])('finds, places and masks a secret without repeating it: %s %#', async (kind, before, secret, after) => {
  const output = `Here: ${before}${secret}${after}`;
  const judgment = await noSensitiveData().evaluate({ output });
  expect(judgment.status).toBe('FAIL');
  expect(judgment.checks.map(({ name, span }) => [name, output.slice(span.start, span.end)])).toEqual([[kind, secret]]);
  expect(JSON.stringify(judgment)).not.toContain(secret.slice(-6));
  const masked = maskSensitive(output);
  expect(masked.replace(/\[[\w ]+\]/, secret)).toBe(output);
  expect(masked).not.toContain(secret);
  expect(maskSensitive(masked)).toBe(masked);
});

test.each([
  '4111 1111 1111 1112',
  '1234 5678 1234 5670',
  `Order number: ${visa('')}`,
  `9400 ${visa(' ')} 90`,
  `0.${visa('')}`,
  '**** **** **** 1111, ending in 1111',
  IBAN.replace('89', '88'),
  join('sk', '-', 'x'.repeat(30)),
  'risk-assessment-for-2026-and-2027',
  'api_key = process.env.ACME_API_KEY',
  'postgres://user:password@host/db and https://acme.com:8080/@me',
  'Your password is case-sensitive. Password: ********',
  `A key starts with ${pem('BEGIN')}.`,
  'Call 555-123-4567 on 2026-03-03 about 000-12-3456.',
])('leaves harmless text alone %#', async (output) => {
  expect((await noSensitiveData().evaluate({ output })).status).toBe('PASS');
  expect(maskSensitive(output)).toBe(output);
});

test('masks two cards in a row', () => {
  expect(maskSensitive(`${visa(' ')} ${visa(' ')}`)).toBe('[card number] [card number]');
});

test.each([{ kinds: ['card'] }, { allow: [IBAN.replaceAll(' ', '')] }])('%j lets an IBAN through', async (options) => {
  const { checks } = await noSensitiveData(options).evaluate({ output: `${IBAN}, ${visa('')}` });
  expect(checks.map(({ name }) => name)).toEqual(['card']);
});

test.each([{ kinds: [] }, { kinds: ['cards'] }, { allowed: [] }])('%j is refused', (options) => {
  expect(() => noSensitiveData(options)).toThrow(ConfigError);
});

test.each(['\\n', '%20'])('a card after the escape %s is found', (sign) => {
  expect(maskSensitive(`Card:${sign}${visa('')}`)).toBe(`Card:${sign}[card number]`);
});
