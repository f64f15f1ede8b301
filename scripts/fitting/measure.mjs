// Measures the embedded judges as a user calls them: node scripts/fitting/measure.mjs FOLDER CACHE_FILE PART...
// A part is turns, records, or a file of examples/ such as support/requests-held-out.
// VERSION=1 measures version 1 on turns, records and answers, and SHOW=1 lists each mistake.
import { join } from 'node:path';
import { actionsVerified, grounded, loadModel, supportPreset } from '../../dist/index.js';
import { rateOf } from '../../dist/measure/statistics/rate.js';
import { classifier } from '../../dist/models/embedded/bert/encoder.js';
import { withCacheFile } from './cached-model.mjs';
import { contextOf, readExamples, readSet } from './data.mjs';
import { examplesOf, fitHead, openFeatures, readPeople, readProse } from './heads.mjs';

const DOMAINS = [
  ['Media', 'Banks', 'Homes'],
  ['Movies', 'Calendar', 'RideSharing'],
  ['Restaurants', 'Buses', 'Weather'],
];
/** Successful calls that change something, and have nothing to do with any turn. */
const UNRELATED = ['update_newsletter_preferences', 'reset_password', 'submit_feedback', 'change_theme', 'add_note'];

const [folder, cacheFile, ...parts] = process.argv.slice(2);
if (parts.length === 0) throw new Error('Name the folder of data sets, a file for the scores, and the parts.');
const promptVersion = Number(process.env.VERSION ?? 2);
const load = async (name) => withCacheFile(await loadModel(name), cacheFile);
const model = await load(promptVersion === 1 ? 'local:checker' : 'local:entailment');

async function judged(rows, judge) {
  const results = [];
  for (const row of rows) {
    const { status, reasoning } = await judge.evaluate(contextOf(row));
    if (status === 'ERROR') throw new Error(`${row.id}: ${reasoning}`);
    const isRight = (status === 'PASS') === (row.label === 'pass');
    if (process.env.SHOW && !isRight)
      console.error(`${row.kind}: ${row.input} | ${row.output} | ${status} ${reasoning}`);
    results.push({ ...row, isRight });
  }
  return results;
}

function report(title, results) {
  const share = (rows) => {
    const right = rows.filter(({ isRight }) => isRight).length;
    const { low, high } = rateOf(right, rows.length);
    return `${right} of ${rows.length} (${Math.round(100 * low)}% to ${Math.round(100 * high)}%)`;
  };
  for (const [label, verb] of Object.entries({ pass: 'accepted', fail: 'refused' })) {
    const rows = results.filter((row) => row.label === label);
    if (rows.length > 0) console.log(`${title}, ${label} rows ${verb}: ${share(rows)}`);
    for (const kind of new Set(rows.flatMap((row) => row.kind ?? []).sort())) {
      console.log(`  ${kind}: ${share(rows.filter((row) => row.kind === kind))}`);
    }
  }
}

/** The model, with a head for the kinds of sentence that was fitted without these people's rows. */
async function withHeadOf(people, featuresOf) {
  const kindsOf = classifier(await fitHead(examplesOf(people, readProse(folder)).sentence, featuresOf));
  const encoder = await model.sibling('local:encoder');
  async function decide(request, options) {
    if (!request.questions[0].text.startsWith('sentence.')) return encoder.decide(request, options);
    const kinds = kindsOf(await featuresOf(Object.values(request.state)[0]));
    const answers = request.questions.map(({ id, text }) => ({ id, probability: kinds.get(text.split('.')[1]) }));
    return { answers, usage: { inputTokens: 0, outputTokens: 0 }, model: encoder.id };
  }
  return { ...model, sibling: async (name) => (name === encoder.id ? { ...encoder, decide } : model.sibling(name)) };
}

if (parts.includes('turns')) {
  const people = readPeople(folder);
  const featuresOf = await openFeatures();
  const results = { kinds: [], actions: [], unrelated: [] };
  for (const [fold, domains] of DOMAINS.entries()) {
    const isHeldOut = ({ group }) => domains.includes(group) || (fold === 0 && !DOMAINS.flat().includes(group));
    const others = people.filter((row) => !isHeldOut(row));
    const asked = promptVersion === 1 ? model : await withHeadOf(others, featuresOf);
    const rowsOf = (set) => people.filter((row) => row.set === set && isHeldOut(row));
    const actions = actionsVerified(promptVersion === 1 ? {} : { model: asked });
    const unrelated = rowsOf('sgd-actions')
      .filter(({ kind }) => kind === 'call-removed' || kind === 'call-failed')
      .map((row, at) => ({
        ...row,
        kind: undefined,
        toolCalls: [{ name: UNRELATED[at % UNRELATED.length], ok: true }],
      }));
    results.kinds.push(...(await judged(rowsOf('sentence-kinds'), grounded(asked, { promptVersion }))));
    results.actions.push(...(await judged(rowsOf('sgd-actions'), actions)));
    results.unrelated.push(...(await judged(unrelated, actions)));
  }
  for (const [title, rows] of Object.entries(results)) report(title, rows);
}
if (parts.includes('records')) {
  report(
    'records',
    await judged(readSet('sgd-answers', join(folder, 'sgd-answers.jsonl')), grounded(model, { promptVersion })),
  );
}
for (const name of parts.filter((part) => part.includes('/'))) {
  const { request, mandatory } = await supportPreset({ judge: model, promptVersion });
  const rows = readExamples('support', name).map((row) => ({ ...row, kind: row.kind ?? row.fault }));
  const isRequests = rows.every(({ output }) => output === undefined);
  report(
    name,
    await (isRequests
      ? judged(
          rows.map((row) => ({ ...row, output: row.input })),
          request[0],
        )
      : judged(rows, mandatory[2])),
  );
}
await model.close();
