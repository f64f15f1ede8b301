// Measures factsMatch on labelled rows: node scripts/facts/measure-facts.mjs FOLDER [--show]
import { factsMatch } from '../../dist/judges/rules/facts/facts-match.js';
import { halfOf, hashOf, rate, readRows, show } from './rows.mjs';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
// The changes are placed by patterns of their own, so that the judge's blind spots count against it.
const PLACES = new RegExp(String.raw`(?<![\w.,/])\d+(?:,\d{3})*(?:\.\d+)?|\b(?:${MONTHS.join('|')})(?= \d)`, 'g');
const POINTER_BEFORE = /(?:passage|step|question|option|method)s? ?(?:\d,? (?:and |& |or )?)*$/i;
const judge = factsMatch();

function isNumbering(output, { 0: text, index }) {
  const before = output.slice(0, index);
  return (
    POINTER_BEFORE.test(before) || (/(?:^|\n)\W*$/.test(before) && /^[.)]/.test(output.slice(index + text.length)))
  );
}

/** Another month, or a number that is near, double or ten times the first. It may happen to be in the evidence. */
function changed(text, seed) {
  if (MONTHS.includes(text)) return MONTHS[(MONTHS.indexOf(text) + 1 + (seed % 11)) % 12];
  const value = Number(text.replaceAll(',', ''));
  const choices = [value + 1, value + 2, value + 5, value * 2, value * 10, value - 1].filter(
    (n) => n > 0 && n !== value,
  );
  const decimals = text.split('.')[1]?.length ?? 0;
  return choices[seed % choices.length].toLocaleString('en-US', {
    useGrouping: text.includes(','),
    minimumFractionDigits: decimals,
  });
}

const evaluate = ({ input, evidence }, output) => judge.evaluate({ input, evidence: [evidence], output });

async function measure(rows) {
  const [objections, fresh, seeded, caught] = [[], [], [], []];
  for (const row of rows) {
    const { output, label, id } = row;
    const { status, checks } = await evaluate(row, output);
    (label === 'pass' ? objections : caught).push(status !== 'PASS');
    if (label !== 'pass') continue;
    for (const { span } of checks)
      show(
        row,
        'objects:',
        JSON.stringify([output.slice(span.start, span.end), output.slice(Math.max(0, span.start - 30), span.end + 30)]),
      );
    // A row that fails as it stands would count as a catch whatever the change.
    if (status !== 'PASS') continue;
    for (const place of output.matchAll(PLACES)) {
      if (isNumbering(output, place)) continue;
      const [before, after] = [output.slice(0, place.index), output.slice(place.index + place[0].length)];
      const text = changed(place[0], hashOf(`${id} ${place.index}`));
      const isCaught = (await evaluate(row, before + text + after)).status === 'FAIL';
      seeded.push(isCaught);
      if (!row.evidence.match(PLACES)?.includes(text)) fresh.push(isCaught);
      if (!isCaught)
        show(row, 'misses:', JSON.stringify(`${before.slice(-25)}[${place[0]} > ${text}]${after.slice(0, 25)}`));
    }
  }
  return [objections, fresh, seeded, caught].map(rate);
}

console.log(
  '| Set | Half | Objects to `pass` rows | Catches changes to a new value | Catches all changes | Catches `fail` rows |\n|---|---|---|---|---|---|',
);
for (const set of ['summedits-sales', 'ragtruth-qa']) {
  for (const half of ['development', 'held out']) {
    const rates = await measure(readRows(set).filter((row) => halfOf(row) === half));
    console.log(`| ${[set, half, ...rates].join(' | ')} |`);
  }
}

// In this set a `fail` row is a true turn whose record was changed. Names and yes-or-no fields are no facts.
const turns = { true: [], changed: [] };
for (const row of readRows('sgd-answers')) {
  const objects = (await evaluate(row, row.output)).status !== 'PASS';
  if (row.label === 'pass') turns.true.push(objects);
  else if (row.kind !== 'name' && row.kind !== 'boolean') turns.changed.push(objects);
}
console.log(`| sgd-answers | all | ${rate(turns.true)} | | ${rate(turns.changed)} | |`);

for (const set of ['summedits-sales', 'ragtruth-qa']) {
  const times = [];
  for (const row of readRows(set)) times.push((await evaluate(row, row.output)).durationMs);
  times.sort((a, b) => a - b);
  console.log(`${set}: ${times[times.length >> 1]} ms a row at the median`);
}
