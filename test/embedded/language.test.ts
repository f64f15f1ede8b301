import { describe, expect, it } from 'vitest';
import { UnreadableTextError } from '../../src/core/errors.js';
import { NO_USAGE } from '../../src/core/usage.js';
import { englishOnly } from '../../src/models/embedded/engine/english-only.js';
import { foreignSentence } from '../../src/models/embedded/engine/language.js';
import { renderSections } from '../../src/models/sections.js';
import samples from './fixtures/languages.json' with { type: 'json' };

const french = 'Vous pouvez retourner votre commande sous 14 jours.';
const evidence = 'You can return any item within 14 days of delivery, and we will refund you in full. '.repeat(20);

describe('telling English from other languages', () => {
  it('notices short support sentences in other languages and scripts, but for one that is half English', () => {
    expect(samples.foreign.filter((text) => !foreignSentence(text))).toEqual(['De verzending is gratis.']);
  });

  it('lets fragments, names, codes, JSON, symbols and emoji pass', () => {
    expect(samples.english.filter(foreignSentence)).toEqual([]);
  });

  it.each([
    ['in JSON', JSON.stringify({ answer: french, isFinal: true })],
    ['in capitals', french.toUpperCase()],
    ['after an English greeting', `Hello and thank you! ${french}`],
    ['with decomposed accents', 'Où est mon colis ?'.normalize('NFD')],
  ])('notices a foreign sentence %s', (_, text) => {
    expect(foreignSentence(text)).toBeDefined();
  });

  it('lets a long English text quote a foreign sentence', () => {
    expect(foreignSentence(`${evidence}${french}`)).toBeUndefined();
  });
});

describe('an English-only engine', () => {
  const { signal } = new AbortController();
  const reply = { answers: [], text: 'Done.', finish: 'stop', usage: NO_USAGE } as const;
  const engine = englishOnly({ decide: async () => reply, chat: async () => reply });
  const decide = (answer, text = 'Is it right?') =>
    engine.decide({ state: { evidence, answer }, questions: [{ id: 'q', text }] }, signal);
  const chat = (content, judging) => engine.chat({ messages: [{ role: 'user', content }], judging }, signal);
  const framed = (answer) => renderSections(Object.entries({ evidence, answer }));

  it('declines a foreign answer beside English evidence, naming the remedy', async () => {
    await expect(decide(french)).rejects.toThrow(UnreadableTextError);
    await expect(decide(french)).rejects.toThrow(/Vous pouvez.*--judge-model/);
    expect(await decide('Within 14 days.')).toBe(reply);
  });

  it('declines a foreign question', async () => {
    await expect(decide('Within 14 days.', 'La réponse est-elle polie ?')).rejects.toThrow(UnreadableTextError);
  });

  it.each([framed(french), framed(`<b>${french}</b>`), `${evidence}\n\n${french}`])(
    'declines to judge a foreign answer inside an English prompt (%#)',
    (prompt) => expect(chat(prompt, true)).rejects.toThrow(UnreadableTextError),
  );

  it('judges an English prompt, and writes in any language', async () => {
    expect(await chat(framed('Within 14 days.'), true)).toBe(reply);
    expect(await chat(french, undefined)).toBe(reply);
  });
});
