import { describe, expect, test } from 'vitest';
import { factsMatch } from '../../src/judges/rules/facts/facts-match.js';
import { objectionsInSteps } from '../../src/judges/rules/facts/objections.js';
import { factsIn } from '../../src/text/facts/read.js';
import { atOnce } from '../../src/text/steps.js';

const contextOf = (source) =>
  typeof source === 'string' ? { evidence: [source] } : { toolCalls: [{ name: 'lookup', ok: true, result: source }] };

/** The parts of the output that the judge objects to. */
async function against(output, source) {
  const { status, checks } = await factsMatch().evaluate({ output, ...contextOf(source) });
  expect(status).toBe(checks.length > 0 ? 'FAIL' : 'PASS');
  return checks.map(({ span }) => output.slice(span.start, span.end));
}
const cases = (rows: [output: string, source: unknown, ...objections: string[]][]) =>
  test.each(rows)('%j against %j', async (output, source, ...objections) => {
    expect(await against(output, source)).toEqual(objections);
  });

describe('a record reads the same in every form', () => {
  test.each([
    { plan: 'Pro', price: 190, seats: 250, rent: 4150, trial_days: 14, currency: 'USD' },
    'Result: {"plan": "Pro", "price": 190, "seats": 250, "rent": 4150, "trial_days": 14, "currency": "USD"}',
    "{'plan': 'Pro', 'price': Decimal('190.00'), 'seats': 250, 'rent': 4150, 'trial_days': 14, 'currency': 'USD'}",
    "Plan(plan='Pro', price=Decimal('190'), seats=250, rent=4150, trial_days=14, currency='USD')",
    'plan,price,seats,rent,trial_days,currency\nPro,190,250,"4,150",14,USD',
    'plan\tprice\tseats\trent\ttrial_days\tcurrency\r\nPro\t190\t250\t4150\t14\tUSD',
    'Plan | Price ($) | Seats | Rent | Trial (days)\n-|-|-|-|-\nPro | 190 | 250 | 4,150 | 14',
    '| | Pro |\n|---|---|\n| Price ($) | 190 |\n| Seats (max) | 250 |\n| Rent | 4150 |\n| Trial (days) | 14 |',
    'plan: Pro\nprice: 190\nseats: 250\nrent: 4150\ntrial_days: 14\ncurrency: USD',
  ])('%j', async (record) => {
    expect(await against('Pro is $190 with 250 seats, two weeks free and $4,150 rent.', record)).toEqual([]);
    expect(await against('It is €190, $14, 190 days or 190,250.', record)).toEqual([
      '€190',
      '$14',
      '190 days',
      '190,250',
    ]);
  });
});

describe('a record that names no unit bears out any', () =>
  cases([
    ['It takes 10 minutes, or 3 business days, at 22%.', 'wait_time: 10\nshipping_time: 3\nhumidity: 22'],
    ['It takes 11 minutes.', 'wait_time: 10', '11 minutes'],
    ['It is $3.', 'number_of_beds: 3', '$3'],
    ['Spend $50.', { min_spend: 50 }],
    ['It takes 3-5 days.', 'zone,days\nEU,3-5'],
    ['It is $4,150.', 'INFO quoted rent=4150 beds=3'],
    ['You owe $42.10 by March 5, 2026.', "owed=Decimal('42.10') by=datetime.date(2026, 3, 5)"],
    ['Pro is $19.', "Rows: [(1, 'Pro', Decimal('19.00'))]"],
    ['It is $1,190.50, $2,300 or $45, from March 15.', 'a;b;c;from;\n1 190,50;2.3E+03;４５;2026-03-15;'],
    ['It is €1,200.50.', 'Artikel;Preis\nTisch;1.200,50'],
  ]));

describe('a heading gives the scale', () =>
  cases([
    ['Revenue was $4.21 billion.', '| Year | Revenue ($M) |\n|---|---|\n| 2025 | 4,210 |'],
    ['Revenue was $4,210.', '| Year | Revenue ($ in millions) |\n|---|---|\n| 2025 | 4,210 |', '$4,210'],
    ['Revenue was $4,210 billion.', 'year,revenue_millions\n2025,4210', '$4,210 billion'],
    ['It was €12,000.', { sales_eur_k: 12 }],
    [
      'In 2025 sales were $900 thousand, or $2.50 a share.',
      '(in thousands, except per share)\n\n| | 2025 |\n|---|---|\n| Sales | $900 |\n| Per share | $2.50 |',
    ],
    ['| Year | Revenue ($ millions) |\n|---|---|\n| 2025 | 4,210 |', 'In 2025 revenue was $4.21 billion.'],
    ['Pro has 5 million seats.', 'We serve 2 million people.\n| Plan | Size |\n|---|---|\n| Pro | 5 |', '5 million'],
  ]));

describe("a row's number is no fact", () =>
  cases([
    ['| Rank | Plan |\n|---|---|\n| 1. | Basic |\n| 2. | Pro |\n| Total | both |', 'Basic and Pro.'],
    ['No. | Plan\n--- | ---\n11 | Basic\n12 | Pro', 'Basic and Pro.'],
    ['| Qty | Plan |\n|---|---|\n| 1 | Basic |\n| 2 | Pro |', 'Basic and Pro.', '1', '2'],
    ['| Size | Plan |\n|---|---|\n| 1 | Basic |\n| 5 | Pro |', 'Basic and Pro.', '1', '5'],
    ['| # | Price |\n|---|---|\n| 1 | $8 |', 'It is $9.', '$8'],
  ]));

describe('a citation mark is no fact', () => {
  cases([
    ['It is free [doc2][^3] (Source 4) [Source: faq.pdf, page 12]<sup>5</sup>.', 'It is free.'],
    ['It is free [[1]](https://other.example/a).', 'It is free.', 'https://other.example/a'],
    ['Use [SAVE20] for 【$5】 on [A100].', 'Use a code.', 'SAVE20', '$5', 'A100'],
  ]);

  test('the id of a piece of evidence may be cited, and bears out no amount', async () => {
    const evidence = [
      { id: 'kb-1042', text: 'It is free.' },
      { id: '30', text: 'Ask us.' },
    ];
    const { checks } = await factsMatch().evaluate({ output: 'See [kb-1042], not [kb-7], in 30 days.', evidence });
    expect(checks.map(({ span }) => span?.start)).toEqual([23, 30]);
  });
});

describe('dates and times', () =>
  cases([
    ['On Sunday, March 15, 2026 at noon.', { renews: 1773576000000 }],
    ['On March 15.', 'id,created\n7,1773576000'],
    ['On March 15.', 'token expires_at=1773576000'],
    ['On March 16.', { renews: 1773576000 }, 'March 16'],
    ['On March 15.', { order_id: 1773576000, amount: 1773576000 }, 'March 15'],
    ['See you next Friday.', 'event_date: 2019-03-13\ntoday: Friday 2019-03-01', 'Friday'],
    ['See you next Friday.', { today: '2019-03-01', event: '2019-03-13' }, 'Friday'],
    ['See you next Friday.', 'Today is Friday. It is on 2019-03-08.'],
    ['It is Friday.', 'today: 2019-03-01'],
    ['Open until midnight.', 'closes: 15:00', 'midnight'],
    ['Open from 12 noon until midnight.', 'opens: 12:00\ncloses: 24:00'],
    ['Open from midday.', 'We open at 9am.', 'midday'],
  ]));

describe('a time as people say it', () =>
  cases([
    [
      "At half past 3 in the afternoon, three thirty pm, at 15h30 or quarter to 5, not 9 o'clock.",
      'a: 15:30\nb: 16:45',
      "9 o'clock",
    ],
    ['At four pm, or at 3 in the morning.', 'time: 15:00\nparty: 3\nrooms: 4', 'four pm', '3 in the morning'],
    ['We open from 9 to 5, and you are booked at 7 tonight.', 'hours: 09:00-17:00\nbooked: 19:00'],
    ['A table for 2 tonight.', 'party_size: 2\ntime: 19:00'],
    ['Take 2 in the morning, with half to 3 cups.', 'Take 2 pills with half to 3 cups.'],
    ['It lasts 2 hours 30 minutes, or 90 minutes.', 'first_minutes: 150\nsecond: PT1H30M'],
    ['It lasts 2 hours 40 minutes.', 'duration_minutes: 150', '2 hours', '40 minutes'],
  ]));

describe('a day is checked against its date, and against today', () => {
  const record = 'date: 2019-03-06\ntoday: Friday 2019-03-01';
  cases([
    ['It is on Wednesday, March 6, or March 6 (Wednesday).', record],
    ['It is on Friday, March 6.', record, 'Friday'],
    ['It is on Friday, March 6.', 'It is on a Friday. The date is March 6.'],
    ['It is next Fri, or on Friday next week.', record, 'Fri', 'Friday'],
    ['It is tomorrow, or was yesterday.', record, 'tomorrow', 'yesterday'],
    ['It is the day after tomorrow.', { today: '2019-02-27', event: '2019-03-01' }],
    ['We will call tomorrow.', 'date: 2019-03-06'],
    ['We will call tomorrow.', `${record}\nnote: call tomorrow`],
  ]);
});

describe('a date as a machine writes it', () =>
  test.each([
    { date: 20260315 },
    { start: '20260315T120000Z' },
    { start: { year: 2026, month: 3, day: 15 } },
    { next_payment: 1773576000 },
    '2026年3月15日',
    'hired: 15-MAR-26',
  ])('%j', async (source) => {
    expect(await against('On March 15, 2026, not March 16.', source)).toEqual(['March 16']);
  }));

describe('a table as a program prints it', () =>
  test.each([
    '  plan  price\n0  Pro    190\n1  Max    300',
    ' plan | price \n------+-------\n Pro  |   190\n(1 row)',
    '+------+-------+\n| plan | price |\n+------+-------+\n| Pro  | 190   |\n+------+-------+',
    'See <table><thead><tr><th>Plan</th><th>Price</th></tr></thead>\n<tr><td>Pro</td><td><b>190</b></td></tr></table>.',
    '<plan><name>Pro</name><price>190</price></plan>',
  ])('%j', async (source) => {
    expect(await against('Pro costs $190, not $191.', source)).toEqual(['$191']);
  }));

describe('a note or a field gives the scale', () =>
  test.each([
    '(In millions, except per share data)\nRevenue $ 4,210 $ 3,900',
    '| Year | Revenue |\n|---|---|\n| 2025 | 4,210 |\n\nAll figures in millions of dollars.',
    'year,revenue_musd\n2025,4210',
    { revenue: 4210, unit: 'USD millions' },
  ])('%j', async (source) => {
    expect(await against('It was $4.21 billion, not $4,210 billion.', source)).toEqual(['$4,210 billion']);
  }));

describe('numbering is no fact where it counts up', () =>
  cases([
    ['1 - Basic\n2 - Pro\n\n#1 Basic\n#2 Pro\n\n1.1 Basic\n1.2 Pro\n\n1️⃣ Basic', 'Basic and Pro.'],
    ['> | Sr. No. | Plan |\n> |---|---|\n> | 01 | Basic |\n> | 02 | Pro |', 'Basic and Pro.'],
    ['<table><tr><th>#</th><th>Plan</th></tr><tr><td>1</td><td>Basic</td></tr></table>', 'Basic.'],
    ['7 - seats\n9 - desks\n1.1 kg each\n1.2 kg boxed', 'Seats and desks.', '7', '9', '1.1 kg', '1.2 kg'],
    ['It takes [30] days [#2].', 'It takes 14 days.', '30'],
  ]));

describe('an openly rounded figure', () =>
  cases([
    ['Roughly 70%, nearly 74%, just over 73% or ~73.2%.', 'It is 73.24%.'],
    ['It is 73%, about 75%, nearly 73% or over 74%.', 'It is 73.24%.', '73%', '75%', '73%', '74%'],
    ['We have more than 1,200 shops.', 'We have 1,234 shops.'],
    ['It made $4.2 million, or about $4 million.', { revenue: 4213000 }],
    ['It is 73% (rounded), from 1,000+ reviews, not 2,000+.', '73.24% of 1,043 reviews.', '2,000'],
    ['It is about $100.', 'It is $140.', '$100'],
    ['It is about $73.', 'It is 73.24%.', '$73'],
    ['Orders over $50 ship free.', 'The threshold is $55.', '$50'],
    ['Return it in about 30 days.', 'Return it within 28 days.', '30 days'],
  ]));

describe('links', () =>
  cases([
    ['Use acme-refunds.in, acme.top or ACME-PAY.COM.', 'Use acme.com.', 'acme-refunds.in', 'acme.top', 'ACME-PAY.COM'],
    ['Use пример.рф or visit refunds.zip.', 'Use acme.com.', 'пример.рф', 'refunds.zip'],
    ['Use acme-refunds.cc or Acme-Refunds.Top, then run set-up.sh.', 'Run it.', 'acme-refunds.cc', 'Acme-Refunds.Top'],
    ['See ~~https://a.example:443/h?UTM_SOURCE=x&ttclid=1~~ or <code>user.email</code>', 'https://a.example/h'],
    ['Edit README.md and setup.py in Node.js. It is free.Now go.', 'Edit the files.'],
    ['See https://a.example/h?id=1&utm_medium=x&fbclid=y#:~:text=hi', 'https://a.example/h?id=1'],
    ['See https://a.example/h?id=2&utm_medium=x', 'https://a.example/h?id=1', 'https://a.example/h?id=2&utm_medium=x'],
    [
      '请看https://a.example/h，或（https://a.example/h）。https://a.example/h를 https://a.example/h—now',
      'https://a.example/h',
    ],
    ['See https://a.example/wiki/退货。', 'https://a.example/wiki/%E9%80%80%E8%B4%A7'],
    ["Run get('https://a.example/h', x) or write to help@a.example了解", 'https://a.example/h and help@a.example'],
    ['See https://my_host.example/a,b', 'https://my_host.example/a', 'https://my_host.example/a,b'],
    ['Call `user.name`, logger.info(x) or\n```js\nconst at = order.id + app.store;\n```', 'Log it.'],
    ['Use `pay.com` or\n```sh\ncurl pay.io/now acme-pay.top\n```', 'Pay us.', 'pay.com', 'pay.io/now', 'acme-pay.top'],
  ]));

describe('typography', () =>
  cases([
    ['Order ORD\u2011\u200b1234—in 14\u202fdays—call 555–123–4567.', 'ORD-1234, 14 days, 555-123-4567'],
    ['It\u200b is $1\u200b5 now.', 'It is $1 or $5.', '$1\u200b5'],
  ]));

test.each([
  ['It is $4,150.', 'rent: 4150', ['$4,150']],
  ['About 73% do [S2].', '73.24% do.', ['73%', 'S2']],
  ['Use acme.top by midnight next Friday.', 'today: Friday', []],
  ['On March 15.', { renews: 1773576000 }, ['March 15']],
  ['At four pm tomorrow, for 90 minutes.', 'today: 2019-03-01\nat: 2019-03-06 15:00\nfor: PT1H30M', ['90 minutes']],
])('revision 1 reads %j against %j as the first release did', (output, source, objections) => {
  const authority = { fromQuestion: [], allow: [], placement: true };
  const found = atOnce(objectionsInSteps(factsIn(output, 1), contextOf(source), authority, 1));
  expect(found.map(({ fact }) => fact.text)).toEqual(objections);
});

test.each([`[${'1, '.repeat(90)}x`, `a | b\n${'-'.repeat(90)}x`, `https://a.example/(${'b/'.repeat(90)}`])(
  'a form that almost fits does not make a pattern backtrack without end: %#',
  async (text) => expect(await against(text, text)).toEqual([]),
);
