import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderJUnit } from '../../src/cli/gate/junit.js';
import type { Judgment } from '../../src/core/judgment.js';
import { readJUnit } from '../../src/judges/workspace/junit.js';

const awkward = fc.constantFrom('<', '&', '"', ']]>', '\0', '\x1b[31m', '\r', '\n', '\ud800', '\uffff', '😀', 'a');
const text = fc.string({ unit: awkward, maxLength: 6 });
const { judgment } = fc.letrec<{ judgment: Judgment }>((tie) => ({
  judgment: fc.record({
    name: text,
    reasoning: text,
    status: fc.constantFrom('PASS', 'FAIL', 'ERROR', 'ABSTAIN'),
    checks: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('judgment'), { maxLength: 3 })),
  }),
}));

test('any judgment gives valid XML, which is green exactly when the judgment passed', () =>
  fc.assert(
    fc.asyncProperty(judgment, async (given) => {
      const xml = renderJUnit(given);
      expect(xml).toMatch(/^[\t\n\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
      const { failures, passed, skipped } = await readJUnit(xml);
      expect(failures.length === 0).toBe(given.status === 'PASS');
      expect(xml).toContain(`tests="${failures.length + passed + skipped}"`);
      const passes = (one: Judgment): number =>
        one.checks.reduce((sum, check) => sum + passes(check), +(one.status === 'PASS'));
      expect(passed).toBe(passes(given));
    }),
  ));

test.each([
  ['FAIL', '<failure type="FAIL"'],
  ['ERROR', '<error type="ERROR"'],
  ['ABSTAIN', '<error type="ABSTAIN"'],
] as const)('%s is written as %s', (status, element) => {
  expect(renderJUnit({ name: 'a', status, reasoning: 'Why.', checks: [] })).toContain(
    `${element} message="Why.">Why.<`,
  );
});
