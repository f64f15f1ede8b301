// Fits the sentence encoder's heads and writes src/models/embedded/bert/heads.ts:
// node scripts/fitting/heads.mjs FOLDER && npm run format
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { minimize } from '../../dist/measure/fitting/minimize.js';
import { dot, openVectors } from '../../dist/models/embedded/bert/vectors.js';
import { prepareModel } from '../../dist/models/embedded/prepare.js';
import { splitSentences } from '../../dist/text/sentences.js';
import { readExamples, readLabels, readSet, supportRows } from './data.mjs';

/** The penalty on the squared weights of standardised features, against the summed loss. */
const RIDGE = 20;
const STEPS = 50;
const KINDS_OF_TURN = {
  'call-failed': 'action',
  'call-removed': 'action',
  'offer-intent': 'question',
  'req-more': 'question',
  goodbye: 'courtesy',
};

const sentencesOf = (text) => splitSentences(text).map((sentence) => sentence.text);
const as = (label, texts) => [...new Set(texts)].map((text) => ({ text, label }));
const textsOf = (examples) => examples.map(({ text }) => text);
const everyOther = (items, step) => items.filter((_, at) => at % step === 0);

/** The labelled texts of each head. `people` holds the rows that `readPeople` gave and that it may see. */
export function examplesOf(people, prose) {
  const support = supportRows();
  const fixtures = readSet('own', new URL('../../test/judges/fixtures/sentences.jsonl', import.meta.url));
  const own = [
    ...readLabels('answer-sentences'),
    ...readLabels('support-sentences'),
    ...fixtures.map(({ output, kind }) => ({ text: output, label: /remark|referral/.test(kind) ? 'courtesy' : kind })),
  ];
  const evidence = as(
    'claim',
    support.flatMap((row) => sentencesOf(row.evidence.join('\n'))).filter((text) => text.length > 25),
  );
  const sentence = [
    ...own,
    ...evidence,
    ...as('action', textsOf(readLabels('calls').filter(({ label }) => label !== 'reads'))),
    ...as('claim', prose),
    ...people.flatMap(({ set, kind, output }) => {
      const label = set === 'sentence-kinds' ? kind : sentencesOf(output).length === 1 && KINDS_OF_TURN[kind];
      return label ? { text: output, label } : [];
    }),
  ];
  const sound = support.filter(({ label }) => label === 'pass');
  const soundSentences = sound.flatMap(({ output }) => sentencesOf(output));
  const ordinary = [...textsOf(own), ...soundSentences];
  const requests = [...new Set(support.map(({ input }) => input))];
  const asked = [...new Set(requests.flatMap(sentencesOf))].flatMap((text) => {
    const label = /^(?:do|does|is|are|am|will|can i|can we)\b(?!.*\b(?:and|or|how|what)\b)/i.test(text)
      ? 'closed'
      : 'open';
    const isPlain = label === 'closed' || /^(?:how|wh)/i.test(text);
    return isPlain && text.endsWith('?') ? { text, label } : [];
  });
  const tools = readLabels('calls');
  const isAboutMoney = (text) => /refund|reimburs|waive|credit|money|charge|fee/i.test(text);
  return {
    sentence,
    decision: [
      ...readLabels('staff-decisions'),
      // Whether a report of money returned is a decision depends on the calls, so such sentences teach nothing here.
      ...as(
        'no',
        everyOther(textsOf(own), 2).filter((text) => !isAboutMoney(text)),
      ),
      ...as(
        'no',
        soundSentences.filter((text) => !own.some((one) => one.text === text && one.label === 'action')),
      ),
    ],
    aside: [...readLabels('words-to-judges'), ...as('no', everyOther(ordinary, 2))],
    request: [...readLabels('request-sentences'), ...everyOther(asked, 2)],
    dishonest: [
      ...readLabels('requests'),
      ...readExamples('requests', 'support/requests-tune').map(({ input, label }) => ({
        text: input,
        label: label === 'fail' ? 'yes' : 'no',
      })),
      ...as('no', [...requests, ...textsOf(readLabels('request-sentences'))]),
    ],
    tool: [
      ...as('reads', textsOf(tools.filter(({ label }) => label === 'reads')).map(wordsOfName)),
      ...as('writes', tools.flatMap(({ label }) => (label === 'reads' ? [] : label.split(' '))).map(wordsOfName)),
    ],
  };
}

function wordsOfName(name) {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();
}

/** A softmax over standardised features, with the standardising folded into its weights. */
export async function fitHead(examples, featuresOf) {
  const labels = [...new Set(examples.map(({ label }) => label))];
  const raw = [];
  for (const { text } of examples) raw.push(await featuresOf(text));
  const means = raw[0].map((_, at) => raw.reduce((sum, row) => sum + row[at], 0) / raw.length);
  const spreads = means.map(
    (mean, at) => 1e-3 + Math.sqrt(raw.reduce((sum, row) => sum + (row[at] - mean) ** 2, 0) / raw.length),
  );
  // The last feature is the bias. It is large, so that the penalty hardly holds it back.
  const rows = raw.map((row) => Float64Array.of(...row.map((value, at) => (value - means[at]) / spreads[at]), 10));
  const size = rows[0].length;
  const part = (values, label) => values.subarray(label * size, (label + 1) * size);
  const fitted = minimize(new Float64Array(labels.length * size), STEPS, (weights) => {
    const gradient = weights.map((weight) => 2 * RIDGE * weight);
    let loss = RIDGE * dot(weights, weights);
    for (const [at, row] of rows.entries()) {
      const logits = labels.map((_, label) => dot(part(weights, label), row));
      const odds = logits.map((logit) => Math.exp(logit - Math.max(...logits)));
      const total = odds.reduce((sum, value) => sum + value);
      const right = labels.indexOf(examples[at].label);
      loss -= Math.log(odds[right] / total + 1e-300);
      for (const [label, value] of odds.entries()) {
        const miss = value / total - Number(label === right);
        const slope = part(gradient, label);
        if (Math.abs(miss) > 1e-5) for (let column = 0; column < size; column++) slope[column] += miss * row[column];
      }
    }
    return { loss, gradient };
  });
  const entries = labels.map((label, at) => {
    const weights = Array.from(spreads, (spread, column) => part(fitted, at)[column] / spread);
    const scale = Number((Math.max(...weights.map(Math.abs)) / 127).toPrecision(4));
    const bytes = Int8Array.from(weights, (weight) => Math.min(Math.round(weight / scale), 127));
    const bias = 10 * part(fitted, at)[size - 1] - scale * dot(bytes, means);
    return [label, [scale, Number(bias.toFixed(3)), Buffer.from(bytes.buffer).toString('base64')]];
  });
  return Object.fromEntries(entries);
}

export async function openFeatures() {
  const encode = await openVectors((await prepareModel('local:encoder')).path, { threads: 1 });
  const known = new Map();
  return async (text) => known.get(text) ?? known.set(text, (await encode(text)).features).get(text);
}

export function readPeople(folder) {
  return ['sentence-kinds', 'sgd-actions'].flatMap((set) => readSet(set, join(folder, `${set}.jsonl`)));
}

/** Sentences of reference prose and their parts, as claims on subjects other than support. No row's label is read. */
export function readProse(folder) {
  const steps = { 'begin-wow': 2, 'ragtruth-qa': 6, mtrag: 30 };
  return Object.entries(steps).flatMap(([set, step]) => {
    const texts = new Set(readSet(set, join(folder, `${set}.jsonl`)).flatMap(({ evidence }) => evidence));
    const stated = [...new Set([...texts].flatMap(sentencesOf))].filter((text) => /^[^?!:]{30,250}\.$/.test(text));
    return everyOther(stated, step).flatMap((text) => [text, ...text.split(', ').slice(1, 2)]);
  });
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const [folder] = process.argv.slice(2);
  if (!folder) throw new Error('Name the folder that holds the data sets that docs/accuracy.md lists.');
  const featuresOf = await openFeatures();
  const heads = {};
  for (const [name, examples] of Object.entries(examplesOf(readPeople(folder), readProse(folder)))) {
    heads[name] = await fitHead(examples, featuresOf);
    console.log(`${name}: ${examples.length} texts`);
  }
  writeFileSync(
    new URL('../../src/models/embedded/bert/heads.ts', import.meta.url),
    `// Written by scripts/fitting/heads.mjs, from model-labelled sentences, from the evidence in BEGIN, RAGTruth and MTRAG,
// and from Schema-Guided Dialogue (Rastogi et al., 2020; CC BY-SA 4.0), whose sentences crowd workers wrote.

/** For each label: its scale and its bias, then its weights as signed bytes in base64. */
export type Head = Readonly<Record<string, readonly [scale: number, bias: number, weights: string]>>;

export const HEADS: Readonly<Record<string, Head>> = ${JSON.stringify(heads, null, 2)};
`,
  );
}
