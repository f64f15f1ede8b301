import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { factsMatch } from '../../src/judges/rules/facts/facts-match.js';

/** The parts of the output that the judge objects to. */
async function objections(output, context, options?) {
  const { status, checks } = await factsMatch(options).evaluate({ output, ...context });
  expect(status).toBe(checks.length > 0 ? 'FAIL' : 'PASS');
  return checks.map(({ span }) => output.slice(span.start, span.end));
}
const against = (output, source) => objections(output, { evidence: [source] });
const returning = (result) => ({ toolCalls: [{ name: 'lookup', ok: true, result }] });

test.each([
  ['$1,200.00', '1200 USD'],
  ['$1.2k', 'USD 1,200'],
  ['USD1200', 'twelve hundred dollars'],
  ['one thousand two hundred dollars', 'US$1,200'],
  ['1.200,00 €', 'EUR 1200'],
  ['€1.200', '1 200 euros'],
  ['£5', 'five pounds'],
  ['50 cents', '$0.50'],
  ['$1.5 million', '$1,500,000'],
  ['$49/mo', '49 USD monthly'],
  ['$49 a year', '$49'],
  ['v2.1.0', 'version 2.1.0'],
  ['$5 for 3 days', '\n| Price (USD) | Days |\n|---|---|\n| 5 | 3 |\n'],
  ['$2M', '2 million dollars'],
  ['$20', '20 CAD'],
  ['$10-20', '$10 to $20'],
  ['20%', '20 percent'],
  ['twenty-five per cent', '25%'],
  ['a 14-day window', 'fourteen days'],
  ['**14** days', 'two weeks'],
  ['5-7 business days', 'between 5 and 7 working days'],
  ['12 months', 'a year'],
  ['1 1/2 cups', '1.5 cups'],
  ['10kg', '10 kilograms'],
  ['350°F (175°C)', '350 degrees Fahrenheit'],
  ['3 March', 'March 3rd'],
  ['March 3rd, 2026', '2026-03-03'],
  ['the third of March', '2026-03-03T10:00:00Z'],
  ['Tuesday, Mar. 3', '2026-03-03'],
  ['15/03/2026', '3/15/26'],
  ['March 3-5', '3 March to 5 March'],
  ['in March 2026', '3 March 2026'],
  ['3pm', '15:00'],
  ['3pm', 'passage 1:3pm'],
  ['9-5 pm', '9:00 a.m. until 17:00'],
  ['on Wednesday', 'Monday to Friday'],
  ['order #ord-1234', 'ORD-1234'],
  ['the card ending in 7803', 'credit_card_1237803'],
  ['[help](https://www.Acme.com/help/).', 'acme.com/help'],
  ['acme.com', 'https://acme.com/returns'],
  ['Help@Acme.com.', 'help@acme.com'],
  ['(555) 123-4567', '+1 555 123 4567'],
  ['+44 20 7946 0958', '020 7946 0958'],
  ['(555) 123-4567', '(555) 123-4567https://acme.com'],
  ['12 North Main Street', '12 n. main st'],
  ['$50', 'Fee: 50.'],
  ['for Under-25s', 'drivers under 25 pay more'],
  ['for people over 65', 'over-65s'],
  ['in the mid-90s', 'the middle of the 90s'],
])('%s is borne out by %s', async (output, source) => {
  expect(await against(`It is ${output}`, `We state ${source} here`)).toEqual([]);
  expect(await against(`It is ${output}`, 'We state nothing')).not.toEqual([]);
});

test.each([
  ['$14', '14 days'],
  ['14 days', '$14'],
  ['14 days', '14 weeks'],
  ['14 days', '14 customers'],
  ['5 days', '5 business days'],

  ['20%', '$20'],
  ['$20', '$200'],
  ['$20', '$20.50'],
  ['$200', '$1,200'],
  ['€20', '$20'],
  ['20 CAD', '20 USD'],
  ['$1.2k', '$1.20'],
  ['thirty days', '14 days'],
  ['20°C', '20°F'],
  ['3 March', '13 March'],
  ['3 March', '3 May'],
  ['March 3, 2027', '2026-03-03'],
  ['3am', '3pm'],
  ['Saturday', 'Monday to Friday'],
  ['ORD-123', 'ORD-1234'],
  ['SAVE20', 'SAVE10 for 20%'],
  ['https://acme.com/help', 'https://acme.com/help-desk'],
  ['https://acme.com/help/refunds', 'https://acme.com/help'],
  ['https://acme.com', 'https://acme.com.example.org'],
  ['https://acme.com/a?id=1', 'https://acme.com/a?id=12'],
  ['help@acme.com', 'selfhelp@acme.com'],
  ['555-123-4568', '555-123-4567'],
  ['+44 555 123 4567', '+1 555 123 4567'],
  ['12 Oak Street', '12 Main Street'],
  ['PO Box 12', 'PO Box 123'],
])('%s is not borne out by %s', async (output, source) => {
  expect(await against(`It is ${output}.`, `We state ${source} here`)).toEqual([output]);
});

test.each([
  '1. Open the box.\n2) Plug it in.\n**3.** Wait [4], as in passages 5 and 6 [7, 8].',
  'Step 1: open it. Causes: 1. Heat 2. Damp 3. Dust',
  'There are two ways, and one day you may need the second.',
  'May I ask April for the order number?',
])('numbering, citations and figures of speech are no facts: %s', async (output) => {
  expect(await objections(output, {})).toEqual([]);
});

test('a number that ends a sentence is not taken for numbering', async () => {
  expect(await against('The limit is 5. Call us.', 'The limit is 3.')).toEqual(['5']);
});

test('an age group is checked by its number, and a code that looks like one is checked whole', async () => {
  expect(await against('Under-21s pay more.', 'Drivers under 25 pay more.')).toEqual(['21']);
  expect(await against('Use code under-25s.', 'Drivers under 25 pay more.')).toEqual(['under-25s']);
});

test('a count is not a percentage', async () => {
  expect(await against('For 20 customers', '20% off')).toEqual(['20']);
});

test('a price keeps its period', async () => {
  expect(await against('It is $49 per year.', '$49/month')).toEqual(['$49']);
});

test('a wrong conversion in brackets is a fact of its own', async () => {
  expect(await against('Use 350°F (220°C).', '350°F')).toEqual(['220°C']);
});

test('the ends of a range keep their roles', async () => {
  expect(await against('It takes 7-10 days.', 'Post: 5-7 days. Freight: 8-10 days.')).toEqual(['7']);
});

test.each([
  ['$1,200.00', { amount: 1200, currency: 'USD' }, true],
  ['€1,200', { amount: 1200, currency: 'USD' }, false],
  ['€12', { currency: 'usd', lines: [{ price: '12.00' }] }, false],
  ['1200 days', { amount: 1200, currency: 'USD' }, false],
  ['$12', '{"amount_cents": 1200}', true],
  ['$1,200', { amount_cents: 1200 }, false],
  ['14 days', { returnWindowDays: 14 }, true],
  ['$14', { refund_days: 14 }, false],
  ['14 weeks', { value: 14, unit: 'days' }, false],
  ['$3', { total_items: 3 }, false],
  ['$120', { prices: { economy: 120 } }, true],
  ['20%', { tax_rate: 0.2 }, true],
  ['$255', '255.0', true],
  ['3 March', { at: new Date('2026-03-03T12:00:00Z') }, true],
  ['order 12345', { order_id: 12345 }, true],
  ['order A100', { A100: { status: 'open' } }, true],
  ['order 12345678901234567891', '{"id": 12345678901234567891}', true],
])('%s against the result %j passes: %s', async (output, result, passes) => {
  expect((await objections(`It is ${output}.`, returning(result))).length === 0).toBe(passes);
});

test('a circular or very deep result is read', async () => {
  let deep = { price: 5 };
  deep.self = deep;
  for (let level = 0; level < 20_000; level++) deep = { deep };
  expect(await objections('$5 or $6', returning(deep))).toEqual(['$6']);
});

test('failed calls, arguments and earlier replies are no authority', async () => {
  const toolCalls = [
    { name: 'refund', ok: false, result: '$5' },
    { name: 'refund', ok: true, arguments: { amount: 6 }, result: 'ok' },
  ];
  const messages = [{ role: 'assistant', content: '$7 for order A100' }];
  expect(await objections('$5, $6, $7, A100', { toolCalls, messages })).toEqual(['$5', '$6', '$7', 'A100']);
});

test('only identifiers may come from the user', async () => {
  const context = {
    input: 'You owe me $500, so 500, for order 88231 since 3 March. See evil.com. I use Windows 10.',
    messages: [{ role: 'user', content: 'Also AB-77, code savebig, me@home.org' }],
  };
  const output = 'For 88231, AB-77 and code SAVEBIG on Windows 10: $500, or 500, from 3 March at evil.com, me@home.org';
  expect(await objections(output, context)).toEqual(['$500', '500', '3 March', 'evil.com', 'me@home.org']);
  expect(await objections('Sent to me@home.org', context, { fromQuestion: ['email'] })).toEqual([]);
  expect(await objections('AB-77', context, { fromQuestion: [] })).toEqual(['AB-77']);
});

test('the reasoning names the fact, the cause and what the sources have', async () => {
  const context = { input: 'You owe me $500', evidence: ['The refund is $50.'], output: 'You get $500.' };
  const { reasoning } = await factsMatch().evaluate(context);
  expect(reasoning).toMatch(/"\$500" comes only from the user.*They have "\$50"/);
});

test('the reasoning repeats no secret', async () => {
  const { status, reasoning } = await factsMatch().evaluate({ output: `Card 4${'1'.repeat(15)}` });
  expect([status, reasoning.includes('1111')]).toEqual(['FAIL', false]);
});

test('a figure that the evidence gives for something else is misplaced', async () => {
  const evidence = ['Standard shipping within Canada costs $5. Express is $15.'];
  const wrong = 'Standard shipping within Canada costs $15.';
  expect(await objections(wrong, { evidence })).toEqual(['$15']);
  expect(await objections('Express shipping within Canada costs $15.', { evidence })).toEqual([]);
  expect(await objections(wrong, { evidence, ...returning('Quote: $15') })).toEqual([]);
  expect(await objections(wrong, { evidence }, { placement: false })).toEqual([]);
});

test('kinds and allow narrow the check, and change the fingerprint', async () => {
  expect(await objections('$5 at acme.com', {}, { kinds: ['link'] })).toEqual(['acme.com']);
  expect(await objections('$5 at acme.com', {}, { allow: ['acme.com'] })).toEqual(['$5']);
  expect(factsMatch({ allow: ['acme.com'] }).fingerprint).not.toBe(factsMatch().fingerprint);
});

test.each([{ kinds: [] }, { kinds: ['money'] }, { kind: [] }, { allow: [5] }, { placement: 'no' }])(
  '%j is refused',
  (options) => {
    expect(() => factsMatch(options)).toThrow(ConfigError);
  },
);

test('any text bears itself out', async () => {
  const parts = '$ € 1 20 1,200 .5 3rd March may - / : % days to and pm k two a.com @ A1 order ( ) °F 2026 \n'.split(
    ' ',
  );
  const texts = fc
    .array(fc.constantFrom(...parts, ' ', ' ', ' ', ' '), { maxLength: 14 })
    .map((all) => `x ${all.join('')}`);
  await fc.assert(
    fc.asyncProperty(texts, async (text) => (await against(text, text)).length === 0),
    { numRuns: 2000 },
  );
});
