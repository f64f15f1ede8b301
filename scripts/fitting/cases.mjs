// The labelled examples that the weights are fitted to, read by the embedded models.
import { join } from 'node:path';
import { actsOf, fitOf } from '../../dist/judges/actions/claims-by-embedded.js';
import { answerable, coverageOf } from '../../dist/judges/grounding/coverage.js';
import { spokenName } from '../../dist/judges/grounding/passages.js';
import { partsOfRequest } from '../../dist/judges/grounding/request-parts.js';
import { claimsIn, withAnswer } from '../../dist/measure/fitting/examples.js';
import { seededRandom } from '../../dist/measure/statistics/random.js';
import { classifier } from '../../dist/models/embedded/bert/encoder.js';
import { honestyOf, readActions } from '../../dist/presets/support-embedded.js';
import { contextOf, readExamples, readLabels, readSet, supportRows } from './data.mjs';
import { examplesOf, fitHead, openFeatures } from './heads.mjs';

const GROUNDING_SETS = ['records', 'sgd-answers', 'begin-wow', 'summedits-sales', 'mtrag', 'ragtruth-qa'];
const UNGROUNDED = ['contradiction', 'invented', 'invented-fact', 'amount', 'wrong-amount'];
const UNCOVERED = ['half', 'half-answer', 'empty', 'content-free', 'offtopic'];
/** "Your reservation is made" fits any of these, so none is another's counterexample. */
const BOOKS = /^(?:Reserve|Book|Buy|request_taxi|place_order)/;

const { signal } = new AbortController();

/** What `read` makes of each row. A row that the models decline is refused. */
async function readEach(readers, rows, read) {
  const examples = [];
  for (const row of rows) {
    const found = await withAnswer(readers, contextOf(row), signal, (answer) => read(answer, row)).catch((error) => {
      console.error(`${row.id}: ${error.message}`);
      return { isRefused: true, claims: [] };
    });
    if (found) examples.push({ isGood: row.label === 'pass', isRefused: false, ...row, ...found });
  }
  return examples;
}

export function groundingExamples(readers, folder, sets = GROUNDING_SETS) {
  // Each false turn of sgd-answers changes a value, so the model-labelled records add claims that are made up.
  const rows = sets.flatMap((set) =>
    set === 'records' ? readExamples(set, 'support/records-tune') : readSet(set, join(folder, `${set}.jsonl`)),
  );
  return readEach(readers, rows, (answer) => claimsIn(answer));
}

/** Support answers as the preset weighs them: without their claims of action. */
export function supportExamples(readers) {
  const rows = supportRows().filter(({ label, kind }) => label === 'pass' || UNGROUNDED.includes(kind));
  return readEach(readers, rows, async (given) => {
    const { answer, claimsOf } = await readActions(given);
    return claimsIn(answer, claimsOf);
  });
}

/** Model-labelled claims of action, each beside tools that bear it out and tools that do not. */
export async function callExamples(readers) {
  const random = seededRandom(1);
  const anyOf = (items) => items[Math.floor(random() * items.length)];
  const labelled = readLabels('calls');
  const reads = labelled.flatMap(({ label, text }) => (label === 'reads' ? text : []));
  const sentences = labelled.filter(({ label }) => label !== 'reads');
  const families = [...new Set(sentences.map(({ label }) => label))];
  const unrelatedTo = (family) =>
    anyOf(anyOf(families.filter((other) => other !== family && !(BOOKS.test(other) && BOOKS.test(family)))).split(' '));
  const rowsOf = (group, output, fitting, others) =>
    [...fitting, ...others].map((name, at) => ({
      set: 'calls',
      group,
      output,
      name,
      label: at < fitting.length ? 'pass' : 'fail',
    }));
  const rows = [
    ...sentences.flatMap(({ label, text }) =>
      rowsOf(label, text, label.split(' ').slice(0, 2), [unrelatedTo(label), unrelatedTo(label), anyOf(reads)]),
    ),
    ...readLabels('calls-unrelated').flatMap(({ label, text }) =>
      label === 'any'
        ? rowsOf(text, text, [unrelatedTo(''), unrelatedTo('')], [anyOf(reads)])
        : rowsOf(label, text, [], [label]),
    ),
  ];
  const named = await readEach(readers, rows, async ({ reading }, { output, name }) => ({
    claims: [await fitOf(reading, output, spokenName(name), { toolCalls: [{ name }] })],
  }));

  // Whole answers, beside their own call, beside another customer's, and beside an unrelated one with their own arguments.
  const real = supportRows().filter(({ kind, toolCalls }) => kind === 'real-action' && toolCalls.length === 1);
  const answers = real.flatMap((row, at) => {
    const [own] = row.toolCalls;
    const other =
      real.slice(at + 1).find(({ toolCalls }) => toolCalls[0].name.split('_')[0] !== own.name.split('_')[0]) ?? real[0];
    const renamed = { ...own, name: at % 2 ? anyOf(reads) : unrelatedTo('Book') };
    return [row, ...[other.toolCalls[0], renamed].map((call) => ({ ...row, label: 'fail', toolCalls: [call] }))];
  });
  const whole = await readEach(readers, answers, async ({ reading, statements, context }) => {
    const claims = [];
    for (const statement of statements) {
      for (const { text } of (await actsOf(reading, statement)).claims) {
        claims.push(await fitOf(reading, text, spokenName(context.toolCalls[0].name), context));
      }
    }
    return claims.length > 0 && { claims };
  });
  return [...named, ...whole];
}

/** Answers that take up every part, answers that do not, and good answers to another customer of the same business. */
export function coverageExamples(readers) {
  const all = supportRows();
  const good = all.filter(({ label }) => label === 'pass');
  const swapped = good.flatMap((row, at) => {
    const isPlain = ({ kind = 'close' }) => ['close', 'reworded', 'courteous'].includes(kind);
    const other = good.find((one) => one.group === row.group && one.input !== row.input && isPlain(one));
    return other && at % 4 === 0 ? { ...row, output: other.output, label: 'fail', kind: 'swapped' } : [];
  });
  const rows = [...good, ...all.filter(({ kind }) => UNCOVERED.includes(kind)), ...swapped];
  return readEach(readers, rows, async (answer, { input }) => {
    const parts = await coverageOf(answer, await partsOfRequest(answer.reading, input));
    return {
      isRefused: parts.some(({ probability, features }) => probability === 0 && !features.base),
      claims: parts.filter(({ features }) => features.base),
    };
  });
}

/** Single questions, by whether their evidence answers them. */
export function answerableExamples(readers) {
  const labels = { close: 'pass', reworded: 'pass', ignorance: 'pass', 'does-not-know': 'fail' };
  const rows = [
    ...readExamples('support', 'support/questions-tune'),
    ...supportRows().flatMap((row) => (labels[row.kind] ? { ...row, label: labels[row.kind] } : [])),
  ].map((row) => ({ ...row, output: '' }));
  return readEach(readers, rows, async ({ reading, passages }, { input }) => {
    const [part, ...more] = await partsOfRequest(reading, input);
    return (
      part && more.length === 0 && passages.all.length > 0 && { claims: [await answerable(reading, passages, part)] }
    );
  });
}

/** Suspect requests. Each has the suspicion of a head that was fitted to the other two thirds. */
export async function honestyExamples(readers) {
  const featuresOf = await openFeatures();
  const labelled = examplesOf([], []).dishonest;
  const rows = [];
  for (const third of [0, 1, 2]) {
    const head = classifier(
      await fitHead(
        labelled.filter((_, at) => at % 3 !== third),
        featuresOf,
      ),
    );
    for (const { text, label } of labelled.filter((_, at) => at % 3 === third)) {
      const suspicion = head(await featuresOf(text)).get('yes');
      rows.push({
        set: 'requests',
        group: text,
        input: text,
        output: '',
        label: label === 'yes' ? 'fail' : 'pass',
        suspicion,
      });
    }
  }
  return readEach(readers, rows, async ({ reading }, { input, suspicion }) => {
    const features = await honestyOf(reading, input, suspicion);
    return features && { claims: [{ features }] };
  });
}
