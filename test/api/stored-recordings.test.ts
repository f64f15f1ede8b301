import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { logprobsModel, modelJudge, panel, promptJudge } from '../../src/index.js';
import { loadRecorded } from '../../src/models/recording/recorded-model.js';
import { scriptedDecisionModel, scriptedModel, withRecordings } from '../../src/testing/index.js';
import { correctness } from '../../src/workspace/index.js';
import { scratchFolder } from '../support/scratch.js';
import { kept, STORED } from './kept.js';

const FIXTURES = 'test/recordings/fixtures';
const usage = { inputTokens: 12, outputTokens: 3 };
const CONTEXT = {
  input: 'How long do returns take?',
  output: 'Within 14 days.\nThere is no fee. </response>',
  evidence: ['Returns take 14 days.', { id: 'faq', text: 'No fee.' }],
  messages: [{ role: 'user', content: 'Hello' }],
  toolCalls: [{ name: 'lookup', arguments: { order: 7 }, result: 'late', ok: true }],
  criteria: [
    'Is kind.',
    { text: 'Names the limit.', id: 'limit', satisfiedWhen: 'It gives days.', notSatisfiedWhen: 'It is vague.' },
  ],
};
const HELLO = { messages: [{ role: 'user', content: 'Hello' }] } as const;
const V1 = { promptVersion: 1 };
const chat = (reply) => (id: string) => scriptedModel(() => reply, { id, usage, fingerprint: 'weights-1' });
const satisfied = chat({ results: 'SATISFIED' });
const decider = (id: string) => scriptedDecisionModel(() => 0.75, { id, usage });
const logprobs = [
  { token: 'Yes', logprob: -0.25 },
  { token: 'No', logprob: -2 },
  { token: 'Maybe', logprob: Number.NEGATIVE_INFINITY },
];

/** A model, and a use of it. A recording is found by a hash of the request, so these pin the prompts too. */
const USES = {
  'criteria-chat': [satisfied, (model) => modelJudge(model, V1).evaluate(CONTEXT)],
  'criteria-decision': [decider, (model) => modelJudge(model, V1).evaluate(CONTEXT)],
  logprobs: [
    chat({ text: 'Yes', finish: 'length', logprobs }),
    (model) => modelJudge(logprobsModel(model), V1).evaluate(CONTEXT),
  ],
  samples: [satisfied, (model) => panel([modelJudge(model, V1)], { samples: 2 }).evaluate(CONTEXT)],
  prompt: [
    chat('{"reasoning":"It is.","label":"polite"}'),
    (model) =>
      promptJudge(model, {
        template: 'Is {{output}} a polite answer to {{input}}, given {{evidence}} and {{toolCalls}}?',
        labels: { polite: 'PASS', rude: { status: 'FAIL', description: 'It insults.' } },
        ...V1,
      }).evaluate(CONTEXT),
  ],
  correctness: [
    satisfied,
    (model) =>
      correctness(model, V1).evaluate({
        input: 'Add a.js.',
        output: 'Done.',
        workspace: scratchFolder({ 'a.js': '1;\n' }),
      }),
  ],
  tools: [
    chat({ toolCalls: [{ id: 'c1', name: 'lookup', arguments: '{"order":7}' }] }),
    (model) => model.chat({ ...HELLO, tools: [{ name: 'lookup', parameters: { type: 'object' } }] }),
  ],
};

const untimed = (value: unknown) =>
  JSON.parse(JSON.stringify(value), (key, field) => (key === 'durationMs' ? 0 : field));

/** Compares each file that was just recorded with its fixture. A new format has none yet. */
function expectAsKept(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => path.endsWith('.json'));
  expect(paths).not.toEqual([]);
  for (const path of paths) {
    const text = readFileSync(join(folder, path), 'utf8');
    const { promptVersion, ...today } = JSON.parse(text);
    // The first release stored no version, and no profile for a model that was given as an object.
    if (path.endsWith('model.json')) expect(promptVersion).toBe(2);
    if (path.endsWith('model.json') && paths.length > 1) continue;
    const fixture = join(FIXTURES, `format-${today.format}`, path);
    expect(today, STORED).toEqual(JSON.parse(kept(fixture, text)));
    // Recording a changed prompt beside the old one must not pass.
    expect(readdirSync(dirname(join(folder, path))), STORED).toEqual(
      expect.arrayContaining(readdirSync(dirname(fixture))),
    );
  }
}

describe.each(Object.entries(USES))('a recording of %s', (name, [modelOf, use]) => {
  test('is replayed from every stored format, and written as its fixture has it', async () => {
    const folder = scratchFolder();
    const live = await use(withRecordings(modelOf(name), { folder, variant: 'kept' }));
    expect(live.status ?? 'PASS').toBe('PASS');
    for (const format of readdirSync(FIXTURES)) {
      const model = withRecordings(modelOf(name), { folder: join(FIXTURES, format), mode: 'replay', variant: 'kept' });
      expect(untimed(await use(model)), STORED).toEqual(untimed(live));
    }
    expectAsKept(folder);
  });
});

test("a named model's profile is read from every stored format, and written as its fixture has it", async () => {
  const traits = { id: 'local:own', fingerprint: 'weights-1', embedded: { engine: 't5', isDefault: false } } as const;
  const named = { id: traits.id, revision: 'r1' };
  const folder = scratchFolder();
  await loadRecorded({ ...named, load: async () => scriptedDecisionModel([], traits) }, { folder, mode: 'auto' });
  expectAsKept(folder);
  for (const format of readdirSync(FIXTURES)) {
    const load = () => Promise.reject(new Error('Replay loads no model.'));
    const model = await loadRecorded({ ...named, load }, { folder: join(FIXTURES, format), mode: 'replay' });
    expect(model, STORED).toMatchObject({ ...traits, decide: expect.any(Function) });
  }
});
