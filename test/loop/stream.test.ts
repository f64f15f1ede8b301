import { setImmediate as tick } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { taskOf } from '../../src/bridges/task.js';
import * as v from '../../src/index.js';
import { scriptedModel } from '../../src/testing/index.js';

const evidence = ['Refunds take 5 days. Shipping costs $4.'];
const request = { input: 'How do refunds work?', evidence };

/** A generator that writes one of the texts for each attempt, a character at a time. */
const writer = (...texts) =>
  async function* ({ attempt }) {
    yield* texts[attempt - 1];
  };

async function read(options, given = request) {
  const pieces = [];
  for await (const event of v.selfEvaluating({ mandatory: [v.factsMatch()], ...options }).stream(given)) {
    if (event.type === 'outcome') return { pieces, shown: pieces.join(''), outcome: event.outcome };
    pieces.push(event.text);
  }
}

/** The pieces of a text that is written slowly enough for each to be judged alone. */
async function piecesOf(text, mandatory = [v.notContains('§')]) {
  const generate = async function* () {
    for (const character of text) yield await tick(character);
  };
  return read({ generate, mandatory, maxAttempts: 1 });
}

describe('releasing', () => {
  test('a sentence is shown while the generator is still writing', async () => {
    let goOn: () => void;
    const generate = async function* () {
      yield 'Refunds take 5 days. ';
      await new Promise((resolve) => (goOn = resolve));
      yield 'Shipping costs $4.';
    };
    const events = v.selfEvaluating({ generate, mandatory: [v.factsMatch()] }).stream(request);
    expect((await events.next()).value).toEqual({ type: 'text', text: 'Refunds take 5 days.' });
    goOn();
    expect((await events.next()).value).toEqual({ type: 'text', text: ' Shipping costs $4.' });
    expect((await events.next()).value.outcome).toMatchObject({ status: 'ACCEPTED', response: evidence[0] });
    expect((await events.next()).done).toBe(true);
  });

  test.each([
    [['Ask Dr. Lee, e.g. at 3.5 p.m. today.', ' No. 5 is free!', ' See example.com/a.html']],
    [['# Steps', '\n\n1. Open it.', '\n2. Run `a. B` and read [this. One](u).', ' **Stop. Now.**', '\n']],
    [['Run:', '\n\n```js\nconst a = 1. \n\n// Done. Really.\n```', '\n\nThat is all.']],
    [['Plans:', '\n\n| A | B |\n|---|---|\n| One. Two | 2 |', '\n\nPick one.']],
    [['Plans:', '\r\n\r\n| A |\r\n|---|\r\n| One. Two. |', '  \r\n\r\nPick one.']],
    [['Quote:', '\n> | A. B | C |\n> | D. E | F |', '\n\nDone.']],
    [['1. Run:', '\n   ```sh\n   ls . \n   ```', '\n2. Stop.', '\n````\n```\nA. B.\n```\n````', '\nDone.']],
    [['So:', '\n$$\nx = 1. Y\n$$', '\n*Mind this. And that.*', ' ~~Old. News.~~ is gone.', ' 2 * 3 is 6.', ' Done.']],
    [['It costs $1,299.50 in the U.S. and Canada.', ' J. R. Smith said so...', ' Version 2.1.3 is out.', ' Bye.']],
    [['It is free.[1][2]', ' Ask us.', ' «Merci.»', ' Bye.']],
    [['Hello there.', ' A refund is made after no more than\n5 days.', ' Bye.']],
    [['你好。', '退款需要五天。[1]', '真的吗?', '谢谢']],
    [['「はい。」と言った。', '３．５日です！', 'どうも']],
    [['नमस्ते।', ' कीमत 5 है।', ' धन्यवाद']],
    [['هل أنت بخير؟', ' شکریہ۔', ' Բարև։', ' ሰላም።', ' Привет 🙂.', ' Пока']],
  ])('%j arrives in these pieces', async (pieces) => {
    expect((await piecesOf(pieces.join(''))).pieces).toEqual(pieces);
  });

  test.each([
    ['Hello. Your card is 4111 1111\n1111 1111, as filed.', v.noSensitiveData()],
    ['Hello. It is:\n- 4111\n- 1111\n- 1111\n- 1111\n', v.noSensitiveData(), 'Hello. It is:'],
    ['Hello.\n-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA0Z3VS5JJcds3xfn\nmore', v.noSensitiveData()],
    ['Hello. The word is open. Sesame it is.', v.notContains('open. Sesame')],
  ])('no half of the secret in %j is shown', async (text, judge, shown = 'Hello.') => {
    expect(await piecesOf(text, [judge])).toMatchObject({ shown, outcome: { status: 'FAILED' } });
  });

  test('reasoning is neither judged nor shown', async () => {
    const { shown } = await read({ generate: writer('<think>Maybe 9 days. No.</think>\nRefunds take 5 days. Bye.') });
    expect(shown).toBe('Refunds take 5 days. Bye.');
  });

  test('sentences that pile up behind a model judge share its next call', async () => {
    const seen = [];
    const slow = v.defineJudge('slow', ({ output }) => tick(seen.push(output) > 0), {
      cost: 'model',
      incremental: true,
    });
    const { outcome } = await read({ generate: writer('One. Two. Three. Four.'), mandatory: [slow] });
    expect([outcome.status, seen]).toEqual(['ACCEPTED', ['One.', 'One. Two. Three. Four.']]);
  });

  test.each([
    [
      'no judge is incremental',
      { mandatory: [v.contains('5')], generate: writer('Wait. No.', 'Fine. 5.') },
      'Fine. 5.',
    ],
    ['there is a schema', { schema: { type: 'array' }, generate: writer('Wait. No.', '["A. B"]') }, '["A. B"]'],
  ])('nothing is shown before all is accepted when %s', async (_, options, text) => {
    expect((await read(options)).pieces).toEqual([text]);
  });

  test('a judge may keep what it learnt for one stream, and check more at the end', async () => {
    const log = [];
    const incremental = () => {
      let calls = 0;
      const part = (name) => v.defineJudge(name, () => log.push(`${name} ${++calls}`) > 0);
      return { beginning: part('part'), whole: part('whole') };
    };
    const mandatory = [v.defineJudge('own', () => false, { incremental })];
    await piecesOf('One. Two.', mandatory);
    const { outcome } = await piecesOf('One.', mandatory);
    expect(log).toEqual(['part 1', 'part 2', 'whole 3', 'part 1', 'whole 2']);
    expect(outcome.history[0].judgments.map(({ name }) => name)).toEqual(['own']);
  });
});

describe('mending', () => {
  const FALSE = 'Hello there. Refunds take 5 days. Shipping costs $9. Goodbye.';
  const MENDED = 'Hello there. Refunds take 5 days. Shipping costs $4.';

  test('a model is stopped, and asked to go on from the released text', async () => {
    const generate = scriptedModel([FALSE, 'Shipping costs $4.']);
    const { shown, outcome } = await read({ generate });
    expect([shown, outcome.response, outcome.attempts]).toEqual([MENDED, MENDED, 2]);
    const [said, asked] = generate.requests[1].messages.slice(-2);
    expect(said).toEqual({ role: 'assistant', content: 'Hello there. Refunds take 5 days.' });
    expect(asked.content).toMatch(/"\$9" is not in the evidence/);
    expect(JSON.stringify(outcome)).not.toContain('$9');
  });

  test.each([
    ['starts again', writer(FALSE, MENDED)],
    ['starts again in other type', writer(FALSE, '...hello there! Refunds take **5 days**. Shipping costs $4.')],
    ['repeats only its last sentence', writer(FALSE, 'Refunds take 5 days. Shipping costs $4.')],
    ['does not stream', ({ attempt }) => (attempt === 1 ? FALSE : MENDED)],
  ])('nothing is repeated when the generator %s', async (_, generate) => {
    expect((await read({ generate })).shown).toBe(MENDED);
  });

  test.each([
    [
      'Plan A:\n- Refunds take 5 days at most.\nIt costs $9.',
      'Plan B:\n- Refunds take 5 days at most.',
      'Plan A:\n- Refunds take 5 days at most.\nPlan B:\n- Refunds take 5 days at most.',
    ],
    [
      'Costs:\n\n| A | B |\n|-|-|\n| Post | $9 |\n\nBye.',
      '| A | B |\n|-|-|\n| Post | $4 |',
      'Costs:\n\n| A | B |\n|-|-|\n| Post | $4 |',
    ],
    ['1. Ask.\n   - Pay $9.\n', '1. Ask.\n   - Pay $4.', '1. Ask.\n   - Pay $4.'],
    ['Days: 5\nIt costs $9.', 'Days: 5\nUSD 4 is the cost.', 'Days: 5\nUSD 4 is the cost.'],
    ['你好。运费是 $9。', '你好。运费是 $4。', '你好。运费是 $4。'],
  ])('%j, mended by %j, keeps its form', async (first, second, mended) => {
    expect((await read({ generate: writer(first, second) })).shown).toBe(mended);
  });

  test('an agent behind a bridge is told what is already shown', () => {
    const { prompt } = taskOf({ ...request, previous: FALSE, feedback: '- No.', released: 'Hello there.' });
    expect(prompt).toMatch(/<already_shown>\s*Hello there.[\s\S]*only the text that follows/);
  });

  test('a generator function is closed when its sentence fails', async () => {
    let isClosed = false;
    const generate = async function* () {
      try {
        for (;;) yield await tick('It costs $9. ');
      } finally {
        isClosed = true;
      }
    };
    const { shown, outcome } = await read({ generate });
    await tick();
    expect([shown, outcome.reason, outcome.attempts, isClosed]).toEqual(['', 'no_progress', 2, true]);
  });

  test('a mended item stays on its own line', async () => {
    const { shown } = await read({ generate: writer('Know this:\n- Shipping costs $9.\n', '- Shipping costs $4.') });
    expect(shown).toBe('Know this:\n- Shipping costs $4.');
  });

  test('a missing part is added, and an addition that does not help is not shown', async () => {
    const generate = writer('Refunds take 5 days.', 'Anything else. Ask.', 'Goodbye.');
    const { shown, outcome } = await read({ generate, mandatory: [v.factsMatch(), v.contains('Goodbye')] });
    expect([shown, outcome.status]).toEqual(['Refunds take 5 days. Goodbye.', 'ACCEPTED']);
  });

  test('calls that a generator yields count for the sentences after them', async () => {
    const generate = async function* () {
      yield { toolCalls: [{ name: 'quote', ok: true, result: '$12' }] };
      yield* 'It costs $12. Goodbye.';
    };
    expect((await read({ generate })).outcome).toMatchObject({ status: 'ACCEPTED', attempts: 1 });
    expect((await v.selfEvaluating({ generate, mandatory: [v.factsMatch()] }).run(request)).attempts).toBe(1);
  });
});

describe('failing', () => {
  test('a stream that breaks is not accepted, and its unfinished sentence is not shown', async () => {
    const generate = async function* () {
      yield 'Refunds take 5 days. Shipping is';
      throw new Error('reset');
    };
    const { shown, outcome } = await read({ generate, fallback: 'Sorry.' });
    expect(shown).toBe('Refunds take 5 days.');
    expect(outcome).toMatchObject({ status: 'FAILED', reason: 'generator_error', response: null, fallback: 'Sorry.' });
  });

  test('a stream that stalls ends at the time-out', async () => {
    const generate = async function* () {
      yield 'Refunds take 5 days. ';
      await new Promise(() => {});
    };
    expect((await read({ generate, timeout: '30ms' })).outcome.reason).toBe('timeout');
  });

  test('an answer that was cut off is not accepted as it stands', async () => {
    const generate = scriptedModel([{ text: 'Refunds take 5 days. Shipping is', finish: 'length' }, '']);
    expect(await read({ generate })).toMatchObject({ shown: 'Refunds take 5 days.', outcome: { status: 'FAILED' } });
  });

  test.each([
    ['errs', () => Promise.reject(new Error('down')), 'judge_error'],
    ['abstains', () => ({ status: 'ABSTAIN' }), 'judge_unsure'],
    ['rejects', () => ({ status: 'FAIL', onFail: 'reject' }), 'rejected'],
  ])('nothing more is shown once a judge %s', async (_, verdict, reason) => {
    const judge = v.defineJudge('j', ({ output }) => !output.includes('Two') || verdict(), { incremental: true });
    expect(await piecesOf('One. Two. Three.', [judge])).toMatchObject({ shown: 'One.', outcome: { reason } });
  });

  test('a reader that leaves cancels the run', async () => {
    const generate = async function* () {
      yield 'Hello. ';
      await new Promise(() => {});
    };
    const outcome = [];
    const onEvent = (event) => event.type === 'outcome' && outcome.push(event.outcome.reason);
    for await (const _ of v.selfEvaluating({ generate, mandatory: [v.factsMatch()], onEvent }).stream(request)) break;
    await expect.poll(() => outcome).toEqual(['cancelled']);
  });

  test('a generator that yields chunks of a vendor is told to yield text', async () => {
    const generate = async function* () {
      yield { choices: [] };
    };
    expect((await read({ generate })).outcome).toMatchObject({ status: 'FAILED', code: 'invalid_draft' });
  });
});
