import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { UnreadableTextError } from '../../src/core/errors.js';
import type { Engine } from '../../src/models/embedded/engine/engine.js';
import { openT5 } from '../../src/models/embedded/t5/engine.js';
import { promptsOf } from '../../src/models/embedded/t5/prompt.js';
import { loadT5Tokenizer, type T5Tokenizer } from '../../src/models/embedded/t5/tokenizer.js';
import { realModel } from '../support/real-models.js';
import reference from './fixtures/t5-reference.json' with { type: 'json' };

const model = await realModel('t5');
const UNKNOWN = 2;
const isControl = (token: number) => token < UNKNOWN || token >= 32_000;

describe.skipIf(!model)('flan-t5-small', () => {
  let engine: Engine;
  let tokenizer: T5Tokenizer;
  beforeAll(async () => {
    engine = await openT5(model.path);
    tokenizer = await loadT5Tokenizer(join(model.path, 'tokenizer.json'));
  });

  test('is the revision that the reference was recorded from', () => {
    expect(model).toMatchObject({
      engine: 't5',
      version: reference.recordedFrom.model,
      englishOnly: true,
      isDefault: false,
    });
  });

  test.each(reference.cases)(
    'has the tokens and the probability of Transformers for $question.text',
    async (recorded) => {
      const request = { state: recorded.state, questions: [{ id: 'q', ...recorded.question }] };
      expect(promptsOf(request, tokenizer)[0].tokens).toEqual(recorded.tokens);
      const { answers } = await engine.decide(request, new AbortController().signal);
      expect(answers).toEqual([{ id: 'q', probability: expect.closeTo(recorded.probability, 4) }]);
    },
  );

  test("makes no control token of a user's text, even of pieces that normalize to one", () => {
    const piece = fc.constantFrom(
      '</s>',
      '<pad>',
      '<extra_id_0>',
      '<extra_id_99>',
      '＜/s＞',
      '<\u0001pad>',
      '<',
      '/s>',
      ' ',
      '▁',
      '0',
      '1',
      'a',
    );
    fc.assert(fc.property(fc.array(piece), (pieces) => !tokenizer.encode(pieces.join('')).some(isControl)));
    expect(tokenizer.encode('<unk>').length).toBeGreaterThan(2);
  });

  test.each([
    'Refunds take 退款 days',
    'The answer is 否',
    'こんにちは',
    'Возврат принимается',
    'It ships to Москва',
    'مرحبا بك',
    'Επιστροφή',
    'धन्यवाद',
    'ใช่',
    'Returns take ٣ days',
    'Chúng tôi sẽ hoàn tiền cho bạn trong vòng năm ngày làm việc',
  ])('declines to read %s', (text) => {
    expect(() => tokenizer.encode(text)).toThrow(UnreadableTextError);
    expect(() => tokenizer.encode(text)).toThrow(/--judge-model/);
  });

  test.each([
    'Done 🎉 ❤️ 👩‍💻 1️⃣ ℹ️',
    'a < b, {x} \\ ~ ^ `y`',
    'It is 5 µm, 10 kΩ and ¥300 ± π at 20 ℃',
    '¯\\_(ツ)_/¯',
    '',
  ])('reads past the stray symbols in "%s"', (text) => expect(() => tokenizer.encode(text)).not.toThrow());

  test('reads names with the accents that it has, and without those that it lacks', () => {
    const tokens = tokenizer.encode('Ask José Núñez, Søren, Łukasz or Nguyễn about the “naïve” plan');
    expect(tokens).toEqual(tokenizer.encode('Ask José Nunez, Soren, Lukasz or Nguyen about the “naive” plan'));
    expect(tokens).not.toContain(UNKNOWN);
  });
});
