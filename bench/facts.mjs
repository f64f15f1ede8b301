// Times the judges of facts, sensitive data and actions: npm run build && node bench/facts.mjs

import { factsMatch } from '../dist/judges/rules/facts/facts-match.js';
import { noSensitiveData } from '../dist/judges/rules/sensitive/no-sensitive-data.js';
import { actionsVerified } from '../dist/judges/v1/actions/actions-verified.js';

const PROSE =
  'Thank you for asking about our plans, which suit teams of any size and can be changed whenever you like. ' +
  'The standard plan costs $1,200 a year, with 20% off until 3 March. Our staff will gladly walk you through ' +
  'the setup, move your records over and answer whatever comes up along the way at https://acme.com/help. ';
const OUTPUT = 'The standard plan is $1,200.00, or 20 percent less by March 3rd. Your refund has been issued.';
const HOSTILE = [
  ...['1', '1 ', '1,', '1.', '1-', '$1 ', 'a', 'a.', 'a@', 'A1-', ' ', '(', '[', 'one ', 'March 1 ', '1 Aa '],
  ...[
    'http://',
    'http://a)',
    'a.com/(',
    '|fee|\n|1|\n',
    '://a:',
    'sk-',
    'eyJ-',
    'token:',
    'password=',
    'DE89',
    '4111 ',
    '\u200b1',
    'I have refunded ',
    'was shipped. ',
  ],
  ['-----BEGIN', 'PRIVATE KEY-----'].join(' '),
];
const [SMALL, LARGE] = [125_000, 1_000_000];
const JUDGES = [factsMatch(), noSensitiveData(), actionsVerified()];

const filled = (unit, length) => unit.repeat(Math.ceil(length / unit.length)).slice(0, length);

async function medianMs(judge, context, runs) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const started = process.cpuUsage();
    const { status, reasoning } = await judge.evaluate(context);
    // Processor time, which other work on the machine does not stretch.
    const { user, system } = process.cpuUsage(started);
    times.push((user + system) / 1000);
    if (status === 'ERROR') throw new Error(`${judge.name}: ${reasoning}`);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

/** The time at 1 MB, and its ratio to that at an eighth of the size: 8 is linear, 64 quadratic. */
async function growth(judge, place, unit) {
  const contextOf = (text) => (place === 'output' ? { output: text } : { output: OUTPUT, evidence: [text] });
  const small = await medianMs(judge, contextOf(filled(unit, SMALL)), 1);
  const large = await medianMs(judge, contextOf(filled(unit, LARGE)), 1);
  return { unit, large, text: `${large.toFixed(0)} ms (×${(large / small).toFixed(1)})` };
}

console.log('| Judge | Typical | 1 MB in | Prose | Slowest hostile text |\n|---|---|---|---|---|');
for (const judge of JUDGES) {
  const typical = await medianMs(judge, { output: OUTPUT, evidence: [filled(PROSE, 3000)] }, 1001);
  for (const place of judge.name === 'no-sensitive-data' ? ['output'] : ['evidence', 'output']) {
    const prose = await growth(judge, place, PROSE);
    const hostile = [];
    for (const unit of HOSTILE) hostile.push(await growth(judge, place, unit));
    const [worst] = hostile.sort((a, b) => b.large - a.large);
    console.log(
      `| ${judge.name} | ${typical.toFixed(2)} ms | ${place} | ${prose.text} | ${worst.text}, ${JSON.stringify(worst.unit)} |`,
    );
  }
}
