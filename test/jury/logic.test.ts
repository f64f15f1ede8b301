import { describe, expect, test } from 'vitest';
import { ConfigError } from '../../src/core/errors.js';
import { defineJudge } from '../../src/core/judge.js';
import { allOf, and, anyOf, not, or } from '../../src/judges/jury/logic.js';
import { contains } from '../../src/judges/rules/text.js';
import { member, members, scored, statusOf } from './members.js';

describe.each([
  ['allOf', allOf, { PPP: ['PASS', 3], PFE: ['FAIL', 2], PEF: ['ERROR', 2], AFP: ['ABSTAIN', 1] }],
  ['and', and, { PP: ['PASS', 2], FP: ['FAIL', 1], PA: ['ABSTAIN', 2] }],
  ['anyOf', anyOf, { EPF: ['PASS', 2], FAE: ['ERROR', 3], FAF: ['ABSTAIN', 3], FFF: ['FAIL', 3] }],
  ['or', or, { PF: ['PASS', 1], FF: ['FAIL', 2], EF: ['ERROR', 2] }],
])('%s', (_, combine, table) => {
  test.each(Object.entries(table))(
    'of %s gives this status after this many judges: %j',
    async (row, [status, asked]) => {
      const judges = members(row);
      const judgment = await combine(...judges).evaluate({});
      expect(judgment.status).toBe(status);
      expect(judgment.checks.map((check) => check.name)).toEqual(judges.slice(0, asked).map((judge) => judge.name));
      expect(judges.map((judge) => judge.calls)).toEqual(judges.map((_, index) => Number(index < asked)));
    },
  );

  test('refuses no judges, a list, and a name given twice', () => {
    const judge = member('P');
    for (const given of [[], [[judge]], [judge, judge]]) expect(() => combine(...given)).toThrow(ConfigError);
  });
});

test('a failure carries the feedback of the members that failed', async () => {
  const judge = allOf(contains('Hello'), anyOf(contains('14 days'), contains('two weeks')));
  const { reasoning } = await judge.evaluate({ output: 'Hello' });
  expect(reasoning).toMatch(/fix one.\ncontains: .*"14 days".*\ncontains-2: .*"two weeks"/);
});

test('an error keeps its code, and a failed alternative is not given as its cause', async () => {
  const judgment = await anyOf(member('F'), allOf(member('E', { code: 'outage' }))).evaluate({});
  expect(judgment).toMatchObject({ status: 'ERROR', code: 'outage' });
  expect(judgment.reasoning).not.toContain('says F');
});

describe('not', () => {
  test.each(Object.entries({ P: 'FAIL', F: 'PASS', A: 'ABSTAIN', E: 'ERROR' }))(
    'of %s is %s',
    async (given, status) => {
      expect(await statusOf(not(member(given)))).toBe(status);
    },
  );

  test('is still an error during an outage', async () => {
    const down = defineJudge('model', () => Promise.reject(new Error('503')));
    const rude = { name: 'rude', evaluate: () => Promise.reject(new Error('503')) };
    for (const judge of [not(down), not(not(down)), not(rude), not(anyOf(member('F'), down))]) {
      const judgment = await judge.evaluate({});
      expect(judgment).toMatchObject({ status: 'ERROR', code: 'exception' });
      expect(judgment.score).toBeUndefined();
    }
  });

  test('turns the score round with the status', async () => {
    expect((await not(scored('P', 4, 1, 5)).evaluate({})).score).toMatchObject({ value: 2, min: 1, max: 5 });
    expect((await not(member('F')).evaluate({})).score).toEqual({ kind: 'boolean', value: true });
  });

  test('says what the output must stop doing', async () => {
    expect((await not(contains('sorry')).evaluate({ output: 'sorry' })).reasoning).toBe(
      'The output must not pass the check "contains", but it does: The output contains "sorry".',
    );
  });

  test('refuses a second judge rather than ignore it', () => {
    expect(() => not(...members('PF'))).toThrow(/one judge/);
  });
});
