import { expect, test } from 'vitest';
import { actionsVerified, contextRelevant, grounded, relevant } from '../../src/index.js';
import { scriptedModel, withRecordings } from '../../src/testing/index.js';
import { scratchFolder } from '../support/scratch.js';
import * as first from './v1/pinned.js';

const context = { input: 'Are returns free?', output: 'Returns are free.', evidence: ['Returns are free.'] };
const SATISFIED = { reasoning: 'It does.', result: 'SATISFIED' };
const SUPPORTED = { quotes: ['Returns are free.'], result: 'SUPPORTED' };
const PART = { part: 'Are returns free?', ...SATISFIED };
const JUDGES = [
  ['grounded', grounded, 's1', SUPPORTED],
  ['relevant', relevant, 'parts', PART],
  ['contextRelevant', contextRelevant, 'parts', PART],
  ['actionsVerified', (model) => actionsVerified({ model }), 's1', { calls: [], ...SUPPORTED }],
  ['grounded 1', first.grounded, 's1', SUPPORTED],
  ['relevant 1', first.relevant, 'q1', SATISFIED],
  ['contextRelevant 1', first.contextRelevant, 'q1', SATISFIED],
] as const;
const reply = (key, answer, extra = {}) =>
  JSON.stringify({ [key]: key === 'parts' ? [{ ...answer, ...extra }] : { ...answer, ...extra } });

test.each(JUDGES)('%s takes no answer with a field that it did not ask for', async (_name, make, key, answer) => {
  const model = scriptedModel(() => reply(key, answer, { correction: 'It is not so.' }));
  expect(await make(model).evaluate(context)).toMatchObject({ status: 'ERROR', code: 'invalid_reply' });
  expect(model.requests).toHaveLength(2);
});

test.each(JUDGES)('%s replays the verdict that it gave after such an answer', async (_name, make, key, answer) => {
  const folder = scratchFolder();
  const judge = (script, mode) => make(withRecordings(scriptedModel(script), { folder, mode })).evaluate(context);
  const live = await judge([reply(key, answer, { confidence: 1 }), reply(key, answer)], 'record');
  const replayed = await judge([], 'replay');
  expect([live.status, replayed.status]).toEqual(['PASS', 'PASS']);
});
