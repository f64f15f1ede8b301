import { expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { cascade } from '../../src/judges/jury/cascade.js';
import { member, scored } from './members.js';

test('the tier that decides gives the reasoning and the score', async () => {
  const careful = scored('F', 0.2);
  const judgment = await cascade([{ judge: member('A'), stopOn: 'verdict' }, { judge: careful }]).evaluate({});
  expect(judgment).toMatchObject({ status: 'FAIL', reasoning: `${careful.name} says F`, score: { value: 0.2 } });
  expect(judgment.checks.map((check) => check.status)).toEqual(['ABSTAIN', 'FAIL']);
});

test('a failed gate scores nothing, however close it came', async () => {
  const judgment = await cascade([{ judge: scored('F', 0.49), stopOn: 'fail' }, { judge: member('P') }]).evaluate({});
  expect(judgment.score).toEqual({ kind: 'boolean', value: false });
});

test("an error's code is that of the deciding tier", async () => {
  const [first, second] = [member('E', { code: 'a' }), member('E', { code: 'b' })];
  expect((await cascade([{ judge: first, stopOn: 'verdict' }, { judge: second }]).evaluate({})).code).toBe('b');
});

const [a, b] = [member('P'), member('P')];
test.each([
  ['no tiers', []],
  ['no list', { judge: a }],
  ['a bare judge', [a]],
  ['a missing stopOn', [{ judge: a }, { judge: b }]],
  ['an unknown stopOn', [{ judge: a, stopOn: 'error' }, { judge: b }]],
  ['a stopOn on the last tier', [{ judge: a, stopOn: 'fail' }]],
])('refuses %s', (_, tiers) => {
  expect(() => cascade(tiers)).toThrow(ConfigError);
});
