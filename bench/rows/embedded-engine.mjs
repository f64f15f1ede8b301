// Each embedded model's prompt tokens a second while judging, over its bare engine on one long prompt.
import { grounded, modelJudge } from '../../dist/index.js';
import { loadLocalModel } from '../../dist/local/index.js';
import { median } from '../peers/figures.mjs';
import { bareLlama, bareT5 } from './embedded/bare.mjs';
import { CASES, CRITERIA, LONG_CASE, WARM_UP } from './embedded/cases.mjs';
import { CHECKER, MODEL, MOST_CASES, SECONDS, THREADS, timed } from './embedded/settings.mjs';

const TARGET = 0.85;
/** One full batch of llama.cpp, and the length that T5 was trained on. Both read a longer prompt more slowly. */
const LONG_PROMPT = 512;

const SUBJECTS = [
  {
    name: MODEL,
    openBare: bareLlama,
    judgeOf: (model) => modelJudge(model, { criteria: CRITERIA, measured: true }),
    rounds: 3,
    casesInRound: 1,
  },
  { name: CHECKER, openBare: bareT5, judgeOf: grounded, rounds: 3, casesInRound: 3 },
];

export async function measure() {
  const only = process.env.BENCH_ONLY;
  const lines = [];
  for (const subject of SUBJECTS.filter(({ name }) => !only || name === only)) lines.push(await compare(subject));
  return lines;
}

async function compare({ name, openBare, judgeOf, rounds, casesInRound }) {
  const model = await loadLocalModel(name, { threads: THREADS });
  let bare;
  try {
    bare = await openBare(name);
    const judge = judgeOf(model);
    const prompt = bare.tokenize(`${LONG_CASE.evidence} ${LONG_CASE.output}`).slice(0, LONG_PROMPT);
    await bare.read(prompt.slice(0, 16));
    await model.decide(WARM_UP);

    const results = [];
    for (let round = 0; round < Math.min(rounds, MOST_CASES); round++) {
      console.error(`${name}: round ${round + 1}`);
      const cases = CASES.slice(round * casesInRound, (round + 1) * casesInRound);
      const contenders = Object.entries({
        bare: async () => prompt.length / (await bare.read(prompt)),
        judging: () => judgingRate(judge, cases),
      });
      const rates = {};
      for (const [key, rate] of round % 2 ? contenders.reverse() : contenders) rates[key] = await rate();
      results.push({ ...rates, ratio: rates.judging / rates.bare });
    }
    const [ratio, judging, alone] = ['ratio', 'judging', 'bare'].map((key) => median(results.map((of) => of[key])));
    return {
      measure: `Prompt tokens a second while judging, over the bare engine: \`${name}\``,
      result: `${ratio.toFixed(2)} (${judging.toFixed(1)} against ${alone.toFixed(1)} per ${SECONDS}; threads: ${THREADS})`,
      target: `at least ${TARGET}`,
      met: ratio >= TARGET,
    };
  } finally {
    await Promise.all([model.close(), bare?.close()]);
  }
}

/** `usage` counts what questions share once, and no case starts enough like another to reuse its reading. */
async function judgingRate(judge, cases) {
  const { value: tokens, seconds } = await timed(async () => {
    let tokens = 0;
    for (const { context } of cases) {
      const { status, reasoning, usage } = await judge.evaluate(context);
      if (status !== 'PASS' && status !== 'FAIL') throw new Error(`${judge.name} gave ${status}: ${reasoning}`);
      tokens += usage.inputTokens;
    }
    return tokens;
  });
  return tokens / seconds;
}
