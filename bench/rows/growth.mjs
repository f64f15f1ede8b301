// How each judge's time grows from 10 kB to 1 MB, with the long text as the output and as the evidence. Models answer
// at once. Times are processor time, which other work on the machine stretches less than it does the clock.
// GROWTH=PATTERN measures only the judges whose names match.
import * as v from '../../dist/index.js';
import { chat, decision } from './growth/instant-models.mjs';
import { SHAPE_NAMES, textOf } from './growth/texts.mjs';

const SIZES = [10_000, 100_000, 1_000_000];
/** Time for a byte at 1 MB over that at 100 kB: 1 is linear, and 10 is quadratic. */
const MOST_GROWTH = 3;
/** Shorter times are mostly noise. */
const LEAST_MS = 3;
const SHORT = 'The lamp was shipped, and it costs $8,019.';

const criteria = ['Is polite.'];
const OF_OUTPUT = {
  'non-empty': v.nonEmpty(),
  'max-length': v.maxLength(10),
  'min-length': v.minLength(10),
  contains: v.contains('no such words'),
  'not-contains': v.notContains('no such words'),
  'one-of': v.oneOf(['yes']),
  matches: v.matches(/ORD-\d+/),
  'valid-json': v.validJson(),
  'matches-schema': v.matchesSchema({ uniqueItems: true }),
  'no-sensitive-data': v.noSensitiveData({ also: ['email', 'phone', 'address'] }),
};
const OF_BOTH = {
  'facts-match': v.factsMatch(),
  'actions-verified': v.actionsVerified(),
  'model-judge': v.modelJudge(chat, { criteria }),
  panel: v.panel([v.modelJudge(chat, { criteria }), v.modelJudge({ ...chat, id: 'instant:other' }, { criteria })]),
  'prompt-judge': v.promptJudge(chat, { template: '{{output}} {{evidence}}', labels: { YES: 'PASS', NO: 'FAIL' } }),
};
for (const [name, make] of Object.entries({
  grounded: v.grounded,
  relevant: v.relevant,
  'context-relevant': v.contextRelevant,
})) {
  for (const [kind, model] of Object.entries({ chat, decision })) {
    for (const promptVersion of [1, 2]) {
      OF_BOTH[`${name} ${promptVersion}, ${kind} model`] = () => make(model, { promptVersion });
    }
  }
}

const processorMs = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000;

/** The time of one judgment, and the longest stretch of it in which nothing else could run. */
async function timed(judge, context) {
  const started = processorMs();
  let [last, stall, isDone] = [started, 0, false];
  const tick = () => {
    const now = processorMs();
    [last, stall] = [now, Math.max(stall, now - last)];
    if (!isDone) setImmediate(tick);
  };
  setImmediate(tick);
  const { status, code, reasoning } = await judge.evaluate(context);
  isDone = true;
  await new Promise(setImmediate);
  if (status === 'ERROR' && code !== 'too_long') throw new Error(`${judge.name}: ${reasoning}`);
  return { ms: last - started, stall, isRefused: status === 'ERROR' };
}

async function rowOf(name, judge, places) {
  const cases = [];
  for (const place of places) {
    for (const shape of SHAPE_NAMES) {
      const times = [];
      // The first size runs twice, since the first run also compiles.
      for (const size of [SIZES[0], ...SIZES]) {
        const texts = { output: SHORT, evidence: SHORT, [place]: textOf(shape, size) };
        times.push(await timed(judge, { input: 'What does the lamp cost?', ...texts, evidence: [texts.evidence] }));
      }
      const [, small, middle, large] = times;
      const growth = large.ms / Math.max(middle.ms, LEAST_MS) / 10;
      cases.push({ label: `${shape} as ${place}`, small, middle, large, growth });
      const shown = [small, middle, large].map(({ ms }) => ms.toFixed(0)).join(', ');
      console.error(
        `${name}, ${shape} as ${place}: ${shown} ms; pause ${large.stall.toFixed(0)}${large.isRefused ? '; too long' : ''}`,
      );
    }
  }
  const most = (of) => cases.reduce((a, b) => (of(b) > of(a) ? b : a));
  const { label, small, middle, large } = most((one) => one.large.ms);
  const { growth } = most((one) => one.growth);
  const { stall } = most((one) => one.large.stall).large;
  return {
    measure: `${name}: 10 kB, 100 kB and 1 MB of its slowest text (${label})`,
    result: `${[small, middle, large].map(({ ms }) => ms.toFixed(0)).join(', ')} ms; growth at most ${growth.toFixed(1)}; longest pause ${stall.toFixed(0)} ms`,
    target: `growth under ${MOST_GROWTH}, where 1 is linear and 10 quadratic`,
    met: growth < MOST_GROWTH,
  };
}

export async function measure() {
  const wanted = new RegExp(process.env.GROWTH ?? '');
  const rows = [];
  for (const [judges, places] of [
    [OF_OUTPUT, ['output']],
    [OF_BOTH, ['output', 'evidence']],
  ]) {
    for (const [name, judge] of Object.entries(judges)) {
      if (wanted.test(name)) rows.push(await rowOf(name, typeof judge === 'function' ? judge() : judge, places));
    }
  }
  return rows;
}
