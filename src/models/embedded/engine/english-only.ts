import { UnreadableTextError } from '../../../core/errors.js';
import type { Engine } from './engine.js';
import { foreignSentence } from './language.js';

/** A tag as `renderSections` writes it. */
const SECTION_TAG = /^<\/?[a-z][a-z0-9_]*>$/m;
const QUOTED_CHARACTERS = 60;

/** The engine, declining to judge text in another language than English. It still writes in any. */
export function englishOnly(engine: Engine): Engine {
  const chat = engine.chat?.bind(engine);
  return {
    async decide(request, signal) {
      const questions = request.questions.flatMap(({ text, yesWhen = '', noWhen = '' }) => [text, yesWhen, noWhen]);
      const { Part: _, ...wholes } = request.state;
      requireEnglish(engine.onlyCompares ? Object.values(wholes) : [...Object.values(request.state), ...questions]);
      return engine.decide(request, signal);
    },
    chat:
      chat &&
      (async (request, signal, onText) => {
        if (request.judging) requireEnglish(request.messages.flatMap(({ content }) => textsIn(content)));
        return chat(request, signal, onText);
      }),
  };
}

/** The texts that a prompt was made of, so that a long English one cannot hide a short foreign one. */
function textsIn(prompt: string): string[] {
  return prompt.split(SECTION_TAG.test(prompt) ? SECTION_TAG : /\r?\n\r?\n/);
}

function requireEnglish(texts: readonly string[]): void {
  for (const text of texts) {
    const sentence = foreignSentence(text);
    if (sentence === undefined) continue;
    const quoted = JSON.stringify([...sentence].slice(0, QUOTED_CHARACTERS).join(''));
    throw new UnreadableTextError(
      `The embedded models judge English only, and ${quoted} seems to be in another language: choose a multilingual model with --judge-model.`,
    );
  }
}
