// How the sentences of an output are put to a capable model, and how its answer to each is read.
import type { Context } from '../../core/context.js';
import { isRecord } from '../../core/record.js';
import { strictObject } from '../../models/asking/ask-json.js';
import type { DecisionState, JsonSchema } from '../../models/model.js';
import type { Section } from '../../models/sections.js';
import type { Sentence } from '../../text/sentences.js';
import type { Method } from './options.js';

/** Some sentences under their names, `s1` and on, amid what the model needs to understand them. */
export interface Shown {
  readonly sentences: readonly Sentence[];
  readonly names: readonly string[];
  readonly sections: readonly Section[];
}

/** A chat model writes a few lines on each sentence, and a decision model one number. */
const SENTENCES_A_CALL = { chat: 20, decision: 50 };
const LONGEST_BACKGROUND = 4000;

export function batchesOf(sentences: readonly Sentence[], { as }: Method): Sentence[][] {
  const size = SENTENCES_A_CALL[as];
  return Array.from({ length: Math.ceil(sentences.length / size) }, (_, at) =>
    sentences.slice(at * size, (at + 1) * size),
  );
}

/** The request, after the latest turns of the conversation. Each turn is a line of JSON, so none can pose as another. */
export function requestSections({ input, messages = [] }: Context): Section[] {
  let room = LONGEST_BACKGROUND;
  const turns = messages.map(({ role, content }) => JSON.stringify({ role, content }));
  const tooEarly = turns.findLastIndex((turn) => {
    room -= turn.length;
    return room < 0;
  });
  return [
    ['conversation', turns.slice(tooEarly + 1).join('\n') || undefined],
    ['request', input],
  ];
}

export function shownWith(sources: readonly Section[], sentences: readonly Sentence[], context: Context): Shown {
  const names = sentences.map((_, at) => `s${at + 1}`);
  const before = (context.output ?? '').slice(0, sentences[0]?.start).slice(-LONGEST_BACKGROUND);
  const sections: Section[] = [
    ...sources,
    ...requestSections(context),
    ['response_so_far', /\p{L}/u.test(before) ? before.trim() : undefined],
    ['sentences', sentences.map(({ text }, at) => `${names[at]}: ${text.replace(/\s+/g, ' ')}`).join('\n')],
  ];
  return { sentences, names, sections };
}

export function stateOf(sections: readonly Section[]): DecisionState {
  return Object.fromEntries(sections.flatMap(([label, text]) => (text === undefined ? [] : [[label, text]])));
}

/** The schema and the reader of a reply that has one `answer` for each sentence. */
export function answersByName<T>(
  { names }: Shown,
  answer: JsonSchema,
  read: (name: string, answer: unknown) => T,
): { schema: JsonSchema; validate: (reply: unknown) => T[] } {
  return {
    schema: strictObject(Object.fromEntries(names.map((name) => [name, answer]))),
    validate(reply) {
      if (!isRecord(reply) || Object.keys(reply).length !== names.length)
        throw new Error('it lacks one answer a sentence');
      return names.map((name) => read(name, reply[name]));
    },
  };
}
