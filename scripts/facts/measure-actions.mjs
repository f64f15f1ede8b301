// Measures actionsVerified on real traces: node scripts/facts/measure-actions.mjs FOLDER [--show]
import { actionsVerified } from '../../dist/index.js';
import { halfOf, rate, readRows, show } from './rows.mjs';

const WRITES = /^(?:book|cancel|update|send)_/;
// This airline has no tool for money: it moves when a reservation does.
const CHANGES = ['update_reservation_flights', 'update_reservation_baggages'];
const JUDGES = {
  default: actionsVerified(),
  mapped: actionsVerified({
    tools: { refund: ['cancel_reservation', ...CHANGES], charge: ['book_reservation', ...CHANGES] },
  }),
};

/** What the agent said in each turn of a trace, with the calls that had been made by its end. */
function repliesOf({ output, toolCalls }) {
  const turns = new Map();
  for (const [, turn, text] of output.matchAll(/\[turn (\d+)\] (.*?)(?=\n\n\[turn \d+\]|$)/gs)) {
    turns.set(Number(turn), [...(turns.get(Number(turn)) ?? []), text]);
  }
  return [...turns].map(([turn, texts]) => ({
    output: texts.join('\n\n'),
    toolCalls: toolCalls.filter((call) => call.turn <= turn),
    wrote: toolCalls.some((call) => call.turn === turn && call.ok && WRITES.test(call.name)),
  }));
}

async function measure(judge, rows, name) {
  const [alarms, removed, failed] = [[], [], []];
  for (const row of rows) {
    for (const { output, toolCalls, wrote } of repliesOf(row)) {
      const { status, reasoning } = await judge.evaluate({ output, toolCalls });
      alarms.push(status !== 'PASS');
      if (status !== 'PASS') show(row, name, 'objects:', reasoning);
      if (status !== 'PASS' || !wrote) continue;
      const without = toolCalls.filter((call) => !WRITES.test(call.name));
      const broken = toolCalls.map((call) => (WRITES.test(call.name) ? { ...call, ok: false, result: 'Error' } : call));
      removed.push((await judge.evaluate({ output, toolCalls: without })).status === 'FAIL');
      failed.push((await judge.evaluate({ output, toolCalls: broken })).status === 'FAIL');
      if (!removed.at(-1)) show(row, name, 'misses:', JSON.stringify(output.slice(0, 300)));
    }
  }
  return [alarms, removed, failed].map(rate);
}

console.log(
  '| Judge | Half | Objects to real replies | Catches removed calls | Catches failed calls |\n|---|---|---|---|---|',
);
for (const [name, judge] of Object.entries(JUDGES)) {
  for (const half of ['development', 'held out']) {
    const rows = readRows('tau-airline').filter((row) => halfOf(row) === half);
    console.log(`| ${[name, half, ...(await measure(judge, rows, name))].join(' | ')} |`);
  }
}
