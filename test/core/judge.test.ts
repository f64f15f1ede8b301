import { describe, expect, test, vi } from 'vitest';
import { ConfigError, UnreadableTextError, VeridictError } from '../../src/core/errors.js';
import { askJudge, defineJudge, named } from '../../src/core/judge.js';
import { builtInJudge, withUniqueNames } from '../../src/core/names.js';

const yes = () => true;
const never = () => new Promise(() => {});

describe('defineJudge', () => {
  test.each([true, false])('makes a judgment, in plain JSON, of %s', async (value) => {
    const judgment = await defineJudge('a', async () => value).evaluate({});
    expect(judgment).toMatchObject({ name: 'a', status: value ? 'PASS' : 'FAIL', score: { value }, checks: [] });
    expect(JSON.parse(JSON.stringify(judgment))).toStrictEqual({ ...judgment });
  });

  test.each([
    [new Error('broke'), 'ERROR', 'exception'],
    [undefined, 'ERROR', 'exception'],
    [Object.create(null), 'ERROR', 'exception'],
    [new VeridictError('outage', 'down'), 'ERROR', 'outage'],
    [new UnreadableTextError('not English'), 'ABSTAIN', 'unreadable_text'],
  ])('turns a throw into a judgment (case %#)', async (thrown, status, code) => {
    const judge = defineJudge('a', () => {
      throw thrown;
    });
    expect(await judge.evaluate({})).toMatchObject({ status, code });
  });

  test('gives an error for a missed deadline', async () => {
    expect(await defineJudge('a', never, { timeout: '5ms' }).evaluate({})).toMatchObject({
      status: 'ERROR',
      code: 'timeout',
    });
  });

  test.each([
    [{ output: 'a' }, { signal: AbortSignal.abort() }, 'cancelled'],
    [{ output: 'a' }, { signal: new AbortController() }, 'config'],
    [{ output: null }, {}, 'missing_context'],
    [{ output: 4 }, {}, 'config'],
    [undefined, {}, 'config'],
  ])('does not run on %j with %o', async (context, options, code) => {
    const fn = vi.fn(yes);
    const judge = defineJudge('a', fn, { requires: ['output'], timeout: 1 });
    expect(await judge.evaluate(context, options)).toMatchObject({ status: 'ERROR', code });
    expect(fn).not.toHaveBeenCalled();
  });

  test.each([
    () => defineJudge(' ', yes),
    () => defineJudge('a'),
    () => defineJudge('a', yes, { cost: 'cheap' }),
    () => defineJudge('a', yes, { timeout: 0 }),
    () => named(yes, 'a'),
    () => named(defineJudge('a', yes), ''),
  ])('refuses wrong configuration: %s', (build) => {
    expect(build).toThrow(ConfigError);
  });
});

test('named changes the name alone', async () => {
  const traits = { description: 'd', cost: 'model', fingerprint: 'f', models: ['m'] };
  const verdict = { status: 'FAIL', reasoning: 'why', onFail: 'reject', checks: [{ name: 'c', status: 'FAIL' }] };
  const judge = named(
    defineJudge('a', () => verdict, traits),
    'b',
  );
  expect(judge).toMatchObject({ name: 'b', ...traits });
  expect(await judge.evaluate({})).toMatchObject({ name: 'b', ...verdict });
  expect(named(judge, 'c', 'other').description).toBe('other');
});

describe('askJudge', () => {
  test.each([
    [() => Promise.reject(new Error('no')), 'exception'],
    [async () => ({ status: 'OK' }), 'invalid_verdict'],
  ])('gives an error for a judge that breaks the interface: %s', async (evaluate, code) => {
    expect(await askJudge({ name: 'a', evaluate }, {})).toMatchObject({ name: 'a', status: 'ERROR', code });
  });

  test('does not wait for a judge that ignores its signal', async () => {
    const judgment = await askJudge({ name: 'a', evaluate: never }, {}, { signal: AbortSignal.timeout(5) });
    expect(judgment).toMatchObject({ status: 'ERROR', code: 'timeout' });
  });

  test('calls evaluate as a method', async () => {
    const judge = {
      name: 'a',
      answer: true,
      evaluate() {
        return this.answer;
      },
    };
    expect((await askJudge(judge, {})).status).toBe('PASS');
  });
});

describe('withUniqueNames', () => {
  test("suffixes default names, and leaves the user's alone", () => {
    const builtIn = builtInJudge('a', yes);
    const judges = withUniqueNames([builtIn, builtIn, defineJudge('a', yes), defineJudge('a-3', yes)]);
    expect(judges.map((judge) => judge.name)).toEqual(['a-2', 'a-4', 'a', 'a-3']);
  });

  test('refuses a name that the user gave twice', () => {
    expect(() => withUniqueNames([defineJudge('a', yes), named(builtInJudge('b', yes), 'a')])).toThrow(/named "a"/);
  });
});

describe("a judge's signal", () => {
  test('is aborted even if it is first read after the deadline, and survives a spread', async () => {
    let given: { signal: AbortSignal };
    const keep = (_context, options) => {
      given = options;
      return never();
    };
    await defineJudge('a', keep, { timeout: 1 }).evaluate({});
    const { signal } = { ...given };
    expect(signal).toMatchObject({ aborted: true, reason: { code: 'timeout' } });
    expect(given.signal).toBe(signal);
  });

  test('is left alone when the work around it is cancelled after its verdict', async () => {
    const controller = new AbortController();
    let signal: AbortSignal;
    const inner = defineJudge('inner', (_context, options) => {
      signal = options.signal;
      return true;
    });
    const outer = defineJudge('outer', async (context, options) => {
      await inner.evaluate(context, options);
      controller.abort();
      return true;
    });
    expect(await outer.evaluate({}, controller)).toMatchObject({ status: 'ERROR', code: 'cancelled' });
    expect(signal.aborted).toBe(false);
  });
});

test('a copy of a judge under another name answers under that name', async () => {
  expect((await askJudge({ ...defineJudge('a', yes), name: 'b' }, {})).name).toBe('b');
});
