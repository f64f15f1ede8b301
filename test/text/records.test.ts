import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { blocksIn } from '../../src/text/blocks.js';
import { readPython } from '../../src/text/python.js';
import { partsOf, readRecords } from '../../src/text/records.js';

const shown = (source: unknown) =>
  [...partsOf(source)].map((part) =>
    typeof part === 'string' ? part : Object.fromEntries(part.fields.map(({ name, value }) => [name, value])),
  );

describe('a printed Python value', () => {
  test.each<[string, unknown]>([
    [`['a', "it's", 'x\\ny\\xe9\\'']`, ['a', "it's", "x\nyé'"]],
    ["{'a': (1, -2.5e3,), 3: {True, None}, 'e': {}}", { a: [1, -2500], 3: [true, null], e: {} }],
    ["['a' 'b'\n 'c']", ['a', 'b', 'c']],
    ["array(['a', 'b'], dtype=object)", ['a', 'b']],
    ["[Decimal('42.10'), np.float64(1.5), 12345678901234567890]", ['42.10', 1.5, '12345678901234567890']],
    ['datetime.datetime(2026, 3, 5, 9, 30, tzinfo=datetime.timezone.utc)', '2026-03-05T09:30'],
    [
      "Order(id=7, on=datetime.date(2026, 3, 5), state=<State.PAID: 'paid'>)",
      { id: 7, on: '2026-03-05', state: 'paid' },
    ],
    ["[OrderedDict([('a', 1)]), defaultdict(<class 'int'>, {'b': 2})]", [{ a: 1 }, { b: 2 }]],
  ])('%s is read', (text, value) => expect(readPython(text)).toEqual({ value }));

  test.each(['', '[see below]', "['a'", "['a'] and more", '{1: 2, 3}', '['.repeat(5000)])('%.20s is none', (text) =>
    expect(readPython(text)).toBeUndefined(),
  );

  test('JSON is read as JSON.parse reads it', () => {
    const values = fc.jsonValue().filter((value) => !/\d{16}/.test(JSON.stringify(value)));
    const same = (value: unknown) =>
      void expect(readPython(JSON.stringify(value))?.value).toEqual(JSON.parse(JSON.stringify(value)));
    fc.assert(fc.property(values, same), { seed: 1 });
  });
});

describe('records', () => {
  const plans = [
    { plan: 'Basic', price: '9' },
    { plan: 'Pro', price: '19' },
  ];
  test.each([
    JSON.stringify(plans, null, 2),
    plans.map((plan) => JSON.stringify(plan)).join('\n'),
    "[{'plan': 'Basic', 'price': 9}, {'plan': 'Pro', 'price': Decimal('19')}]",
    "[Plan(plan='Basic', price=9), Plan(plan='Pro', price=19)]",
    'plan,price\r\nBasic,9\r\n"Pro","19"',
    'plan, price\nBasic, 9\nPro, 19',
    'plan;price\nBasic;9\nPro;19',
    'plan\tprice\nBasic\t9\nPro\t19',
    '| **plan** | price |\n|:--|--:|\n| Basic | 9 |\n| Pro | 19 |',
    'plan | price\n--- | ---\nBasic | 9\nPro | 19',
    'plan: Basic\nprice: 9\n\nplan: Pro\nprice: 19',
    '- **plan:** Basic\n- **price:** 9\n- **plan:** Pro\n- **price:** 19',
    'plan: Basic, price: 9\nplan: Pro, price: 19',
  ])('%j gives the same records, alone or amid prose', (text) => {
    expect(shown(text)).toEqual(plans);
    expect(shown(`These are our plans.\n${text}\nAsk us for more.`)).toEqual([
      'These are our plans.',
      ...plans,
      'Ask us for more.',
    ]);
  });

  test('an inner object gives dotted names, and a list of objects gives records that know their parent', () => {
    const order: Record<string, unknown> = { id: 7, to: { city: 'Oslo' }, tags: ['a', 'b'], items: plans };
    order.self = order;
    const { records } = readRecords(order);
    expect(shown(order)).toEqual([{ id: '7', 'to.city': 'Oslo', tags: 'a, b' }, ...plans]);
    expect(records[1]).toMatchObject({ list: 'items', parent: records[0] });
  });

  test.each([
    'Hi John,\nThanks for writing,\nAnn',
    'Well, yes\nIt costs $1,200',
    'Agent: How can I help you?\nCustomer: My parcel is late.',
    'Note: returns are free for 30 days.',
    'The ("so-called") rule [1] holds {1}.',
  ])('%j is prose', (text) => expect(shown(text)).toEqual([text]));

  test('blocks keep their order and leave out nothing but white space', () => {
    const pieces = fc.constantFrom(...'a|b|1|,|\n|\r\n|: |"|{"a":1}|[|]|{| |---|\t|a,b\n|x: 1\n'.split('|'), '|');
    const covers = (parts: string[]) => {
      const text = parts.join('');
      let from = 0;
      for (const { start, end } of blocksIn(text)) {
        expect(start).toBeGreaterThanOrEqual(from);
        expect(text.slice(from, start).trim()).toBe('');
        from = end;
      }
      expect(text.slice(from).trim()).toBe('');
    };
    fc.assert(fc.property(fc.array(pieces, { maxLength: 30, size: 'max' }), covers), { seed: 1, numRuns: 3000 });
  });
});
