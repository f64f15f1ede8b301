// The support preset on the embedded models, version 2 over version 1, in processor time for short answers.
import { loadModel, supportPreset } from '../../dist/index.js';
import { contextOf, readExamples } from '../../scripts/fitting/data.mjs';
import { MOST_CASES, processorSeconds, THREADS } from './embedded/settings.mjs';

const TARGET = 0.5;
/** The file has 14 kinds of answer, and this many rows hold about one of each. */
const CASES = 14;

export async function measure() {
  const rows = readExamples('support', 'starter-set/held-out');
  const [warmUp, ...cases] = [rows.at(-1), ...rows.slice(0, Math.min(CASES, MOST_CASES))].map(contextOf);
  const model = await loadModel('local', { threads: THREADS });
  try {
    const seconds = [];
    for (const promptVersion of [1, 2]) {
      const { request = [], mandatory } = await supportPreset({ judge: model, promptVersion });
      const judge = async (context) => {
        for (const screen of request) await screen.evaluate({ output: context.input });
        const { status, reasoning } = await mandatory.at(-1).evaluate(context);
        if (status === 'ERROR') throw new Error(reasoning);
      };
      await judge(warmUp);
      const start = processorSeconds();
      for (const context of cases) await judge(context);
      seconds.push((processorSeconds() - start) / cases.length);
    }
    const [first, second] = seconds;
    return [
      {
        measure: `The embedded preset's CPU for a short answer, version 2 over version 1 (${cases.length} answers)`,
        result: `${(second / first).toFixed(2)} (${second.toFixed(1)} s against ${first.toFixed(1)})`,
        target: `at most ${TARGET}`,
        met: second / first <= TARGET,
      },
    ];
  } finally {
    await model.close();
  }
}
