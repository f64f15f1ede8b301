const THINGS = ['parcel', 'invoice', 'lamp', 'chair', 'ticket', 'kettle', 'rug'];
const thing = (row) => THINGS[row % THINGS.length];
const price = (row) => ((row * 7919) % 99_000) + 100;
const day = (row) => `2026-${String((row % 12) + 1).padStart(2, '0')}-${String((row % 28) + 1).padStart(2, '0')}`;

/** Each shape is a first line, and a row with figures of its own. */
const SHAPES = {
  list: [
    'Stock:\n',
    (row) => `- The ${thing(row)} SKU-${row} costs $${price(row)} and ships in ${(row % 9) + 1} days.\n`,
  ],
  table: [
    '| # | Item | Price ($) | Date |\n|---|---|---|---|\n',
    (row) => `| ${row + 1} | ${thing(row)} | ${price(row)} | ${day(row)} |\n`,
  ],
  log: [
    '',
    (row) => `${day(row)}T10:${10 + (row % 50)}:00Z INFO GET https://acme.com/${thing(row)}/${row} ms=${price(row)}\n`,
  ],
  sentence: ['We note that ', (row) => `the ${thing(row)} number ${row} costs $${price(row)}; `],
  json: ['[{}', (row) => `,{"id":${row},"item":"${thing(row)}","price":${price(row)},"date":"${day(row)}"}`, ']'],
};

export const SHAPE_NAMES = Object.keys(SHAPES);

/** A text of a shape, of about this many characters. */
export function textOf(shape, length) {
  const [first, rowOf, last = ''] = SHAPES[shape];
  let text = first;
  for (let row = 0; text.length < length; row++) text += rowOf(row);
  return text + last;
}
