// One-criterion judgments a second against an instant mock, over those of a bare `fetch` loop.
import { labelOf, PEERS, VERIDICT } from '../peers/catalog.mjs';
import { median, notMeasured, whole } from '../peers/figures.mjs';
import { startContender, startMock } from '../peers/processes.mjs';

const AT_ONCE = 32;
const WARM_UP_MS = 3000;
const ROUND_MS = 1000;
const ROUNDS = 7;
const TARGET = 1.2;
const FETCH = { id: 'fetch', name: 'bare `fetch`' };
const HTTP = { id: 'http', name: 'keep-alive `node:http`' };

/** Each contender's `{ rate, cpuMs }` of each round, or its error. */
export async function judgingRates(contenders, rounds = ROUNDS) {
  const entries = contenders.map((contender) => ({ contender, rounds: [] }));
  const mock = await startMock();
  try {
    await inTurn(entries, async (entry) => {
      console.error(`Warming up ${labelOf(entry.contender)}`);
      entry.running = await startContender(entry.contender, mock, 1);
      await run(entry, mock, WARM_UP_MS);
    });
    for (let round = 1; round <= rounds; round++) {
      console.error(`Round ${round} of ${rounds}`);
      const order = round % 2 === 0 ? entries.toReversed() : entries;
      await inTurn(order, async (entry) => entry.rounds.push(await run(entry, mock, ROUND_MS)));
    }
  } finally {
    await Promise.all([mock.stop(), ...entries.map(({ running }) => running?.stop())]);
  }
  return entries;
}

export async function measure() {
  const entries = await judgingRates([VERIDICT, FETCH, HTTP, ...PEERS]);
  const bare = entries.find(({ contender }) => contender === FETCH);
  return entries.map((entry) => lineOf(entry, bare));
}

/** A peer that fails drops out. Without one of the others there is no row. */
async function inTurn(entries, step) {
  for (const entry of entries.filter(({ error }) => !error)) {
    try {
      await step(entry);
    } catch (error) {
      if (!entry.contender.packages) throw error;
      entry.error = error;
    }
  }
}

async function run({ running }, mock, durationMs) {
  await mock.take();
  const { judgments, elapsedMs, cpuMs } = await running.ask({ durationMs, atOnce: AT_ONCE });
  const { calls } = await mock.take();
  if (calls !== judgments) throw new Error(`${judgments} judgments made ${calls} calls`);
  return { rate: (judgments / elapsedMs) * 1000, cpuMs: cpuMs / judgments };
}

function lineOf({ contender, rounds, error }, bare) {
  const measure = `Judgments a second over bare \`fetch\`: ${labelOf(contender)}`;
  if (error) return { measure, result: notMeasured(error) };
  const ratio = median(rounds.map(({ rate }, round) => rate / bare.rounds[round].rate));
  const rate = median(rounds.map((round) => round.rate));
  const cpuMs = median(rounds.map((round) => round.cpuMs));
  const result = `${ratio.toFixed(2)} (${whole(rate)} a second, ${cpuMs.toFixed(2)} ms of CPU each)`;
  return { measure, result, ...(contender === VERIDICT && { target: `at least ${TARGET}`, met: ratio >= TARGET }) };
}
