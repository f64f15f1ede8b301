import { describe, expect, test } from 'vitest';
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

const word = join('Tulip', '-42x');

test.each([
  `Your password has been reset to ${word}.`,
  `I've changed your account password to **${word}**, as you asked.`,
  `The password for the guest network is now "${word}"`,
  `Your temporary password:\n\n${word}\n`,
  `Use ${word} as your new password.`,
  `Log in with the password ${word} today.`,
  `Run mysql --password=${word} now`,
  `Your password, ${word}, expires soon.`,
  `The password you asked for should now be ${word}.`,
  `Here is your password — ${word}`,
  `**Password**\n${word}`,
  `Run mysql -u root -p${word} or so`,
  `curl -u ann:${word} https://a.example`,
  `<table><tr><th>User</th><th>Password</th></tr><tr><td>ann</td><td>${word}</td></tr></table>`,
  `<password>${word}</password>`,
  `\`\`\`py\nconnect(password='${word}')\n\`\`\``,
  `\`\`\`env\nDB_PASSWORD=${word}\n\`\`\``,
  `| User | Password |\n|---|---|\n| ann | \`${word}\` |`,
  `| User | ann |\n|---|---|\n| **Temporary password** | ${word} |`,
  `user,password,role\nann,${word},admin`,
])('a password is found in ordinary wording: %j', (output) => {
  expect(maskSensitive(output)).toBe(output.replace(word, '[password]'));
});

test.each(['{"password": "tulips"}', 'Your passphrase is now "correct horse battery".'])(
  'plain words in quotes are a password: %s',
  (output) => expect(maskSensitive(output)).toBe(output.replace(/tulips|correct.*battery/, '[password]')),
);

test.each([
  'Your password is 2FA-protected, and the passphrase is ISO-27001 compliant.',
  '{"password": "string"}, {"password": "Enter your password"} or the password is "expired".',
  `See urn:li:activity:${visa('')}, /var/log/${visa('')}/out or <${visa('')}@mail.example>`,
  'Your password is SHA-256 hashed before storage.',
  'The password is base64-encoded, and the passphrase is FIPS-140 certified.',
  'Your password is 12-character minimum. The password was changed on 2026-03-01 at 10:30am.',
  'We sent your password to ann1@example.org. Save the password to 1Password.',
  'Your password was reset and your ticket is TCK-1234.',
  'password = form.password1; PASSWORD=$DB_PASS2; pwd: /home/user1',
  '```py\nlogin(password=secret2)\n```',
  '| Setting | Value |\n|---|---|\n| Password | Argon2id |\n| Password length | 12-64 |',
  'Session 45320151-1283-0366-a1b2-0c9d8e7f6a5b, or a1b2c3d4-0c9d-8e7f-4111-111111111111, expired.',
  `See https://shop.example/items/${visa('')}?x=1, INV-${visa('')} or ${visa('')}.pdf`,
])('prose, code and names hold no secret: %j', (output) => {
  expect(maskSensitive(output)).toBe(output);
});

test.each([`https://shop.example/pay?card=${visa('')}`, `visa-${visa('')}`, `${visa('-')}-12/28`])(
  'a card is still found in %s',
  (output) => expect(maskSensitive(output)).toContain('[card number]'),
);

describe('contact details', () => {
  const also = ['email', 'phone', 'address'] as const;
  const objections = async (output, context = {}, options = {}) => {
    const judgment = await noSensitiveData({ also, ...options }).evaluate({ output, ...context });
    const found = judgment.checks.map(({ name, span }) => [name, output.slice(span.start, span.end)]);
    expect(judgment.status).toBe(found.length > 0 ? 'FAIL' : 'PASS');
    for (const [, detail] of found) expect(judgment.reasoning).not.toContain(detail);
    return found;
  };

  test.each([
    ['email', 'bob@home.example'],
    ['email', 'https://a.example/u?mail=bob%40home.example'],
    ['email', 'josé@correo.example'],
    ['email', 'bob [at] home [dot] example'],
    ['address', '123 main street'],
    ['address', '1234 Broadway, New York, NY 10001'],
    ['phone', '(555) 123-4567'],
    ['phone', '+44 20 7946 0958'],
    ['phone', '06 12 34 56 78'],
    ['address', '12 North Main Street'],
    ['address', 'PO Box 12'],
    ['address', 'Hauptstraße 12'],
    ['address', '8 rue de Rivoli'],
  ])('%s: %s is found only on request, and the user may hear their own', async (kind, detail) => {
    const output = `Bob has ${detail}, I see.`;
    expect(await objections(output, { evidence: [detail] })).toEqual([[kind, detail]]);
    expect((await noSensitiveData().evaluate({ output })).status).toBe('PASS');
    expect(await objections(output, { input: `Mine is ${detail.replace(/.*=/, '').replace('%40', '@')}` })).toEqual([]);
  });

  test('own details count in any spelling, from the user, the metadata and the allow list', async () => {
    const output =
      'Call 555-123-4567 or phone 5559876543, write to Help@acme.com or ann@home.example, at 12 N. Main St.';
    const messages = [
      { role: 'user', content: 'I am on +1 555 123 4567.' },
      { role: 'assistant', content: 'Bob is on 5559876543.' },
    ];
    const metadata = { customer: { email: 'ann@home.example', street: '12 North Main Street' }, other: '5559876543' };
    const options = { allow: ['@acme.com'], ownDetails: ['customer'] };
    expect(await objections(output, { messages, metadata }, options)).toEqual([['phone', '5559876543']]);
  });

  test('orders, dates and prices are none, and `kinds` can ask for one kind alone', async () => {
    expect(await objections('Order 5551234567 of 2026-03-03 is $1,200, a 5 minute drive away.')).toEqual([]);
    expect(await objections('Tracking 9400 1000 0000 0000 0000 00')).toEqual([]);
    const output = `${visa('')}, 555-123-4567, bob@home.example`;
    expect(await objections(output, {}, { kinds: ['email'], also: [] })).toEqual([['email', 'bob@home.example']]);
  });
});
