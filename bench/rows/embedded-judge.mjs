// The embedded judge on 4 criteria, over the same model writing a JSON verdict with a reason for each in its own call.
import { modelJudge } from '../../dist/index.js';
import { loadLocalModel } from '../../dist/local/index.js';
import { auroc } from '../../dist/measure/statistics/auroc.js';
import { CASES, CRITERIA, LONG_CASE, WARM_UP } from './embedded/cases.mjs';
import { MODEL, MOST_CASES, SECONDS, THREADS, timed } from './embedded/settings.mjs';
import { openWriter } from './embedded/writer.mjs';

const TARGET = 5;
/** The baseline is slow, so it writes its reasons only for these first cases. */
const TIMED_CASES = 2;

export async function measure() {
  const model = await loadLocalModel(MODEL, { threads: THREADS });
  let writer;
  try {
    writer = await openWriter(MODEL);
    await model.decide(WARM_UP);
    const results = [];
    for (const [at, { context, labels }] of CASES.slice(0, MOST_CASES).entries()) {
      const isTimed = at < TIMED_CASES;
      const ours = await judge(model, context, isTimed);
      const theirs = await writer.judge(context, CRITERIA, { reread: isTimed, verdictOnly: !isTimed });
      const probabilities = ours.checks.map(({ probability }) => probability.toFixed(2));
      console.error(
        `Case ${at + 1}: labels ${labels.map(Number)}; ours ${probabilities}; written ${theirs.verdicts.map(Number)}`,
      );
      results.push({ labels, ours, theirs });
    }
    console.error('The long case');
    const long = { ours: await judge(model, LONG_CASE, true), theirs: await writer.judge(LONG_CASE, CRITERIA) };
    return [
      ...speedLines('support answers', results.slice(0, TIMED_CASES)),
      ...speedLines('1,500 + 3,000 characters', [long]),
      accuracyLine(results),
    ];
  } finally {
    await Promise.all([model.close(), writer?.close()]);
  }
}

/** One judgment. Explaining follows the verdicts, so its time is taken apart, and nothing is judged twice. */
async function judge(model, context, explain) {
  let explaining = 0;
  const chat = async (request, options) => {
    const { value, seconds } = await timed(() => model.chat(request, options));
    explaining += seconds;
    return value;
  };
  const judge = modelJudge({ ...model, chat }, { criteria: CRITERIA, measured: true, explain });
  const { value, seconds } = await timed(() => judge.evaluate(context));
  const { status, reasoning, checks } = value;
  if (status !== 'PASS' && status !== 'FAIL') throw new Error(`The judge gave ${status}: ${reasoning}`);
  if (explain && status === 'FAIL') console.error(reasoning);
  return { checks, seconds: seconds - explaining, explained: seconds };
}

function speedLines(size, results) {
  const mean = (of) => results.reduce((sum, result) => sum + of(result), 0) / results.length;
  const [seconds, explained] = ['seconds', 'explained'].map((key) => mean(({ ours }) => ours[key]));
  const [separate, reusing, tokens] = ['separate', 'reusing', 'tokens'].map((key) => mean(({ theirs }) => theirs[key]));
  const failed = mean(({ ours }) => ours.checks.filter(({ status }) => status === 'FAIL').length);
  const ratio = (theirs, ours) =>
    `${(theirs / ours).toFixed(1)} times (${ours.toFixed(1)} against ${theirs.toFixed(1)} ${SECONDS} a case)`;
  return [
    {
      measure: `\`${MODEL}\` on 4 criteria, over writing each verdict in its own call: ${size}`,
      result: `${ratio(separate, seconds)}; ${Math.round(tokens / CRITERIA.length)} tokens a written verdict; threads: ${THREADS}`,
      target: `at least ${TARGET}`,
      met: separate / seconds >= TARGET,
    },
    {
      measure: `The same with \`explain\`: ${size}`,
      result: `${ratio(separate, explained)}; ${failed} of 4 explained`,
    },
    {
      measure: `Without \`explain\`, over calls that reuse their common start: ${size}`,
      result: ratio(reusing, seconds),
    },
  ];
}

function accuracyLine(results) {
  const verdicts = results.flatMap(({ labels, ours, theirs }) =>
    labels.map((label, at) => ({ label, ours: ours.checks[at], theirs: theirs.verdicts[at] })),
  );
  const ours = verdicts.filter(({ label, ours }) => (ours.status === 'PASS') === label).length;
  const theirs = verdicts.filter(({ label, theirs }) => theirs === label).length;
  const area = auroc(verdicts.map(({ label, ours }) => ({ label: label ? 'pass' : 'fail', score: ours.probability })));
  return {
    measure: `\`${MODEL}\`: right verdicts, model-labelled`,
    result: `${ours} of ${verdicts.length} (AUROC ${area?.value.toFixed(2) ?? 'unknown'}), against ${theirs} written`,
    target: 'no worse',
    met: ours >= theirs,
  };
}
