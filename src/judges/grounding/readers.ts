import { loadModel } from '../../models/load-model.js';
import type { DecisionModel, Model } from '../../models/model.js';
import type { Inquiry } from './inquiry.js';
import { byWords, type Passage, type Passages, sharedWords, wordsIn } from './passages.js';
import { logit } from './scale.js';

/** The embedded models that judge together. */
export interface Readers {
  /** Sorts sentences and compares texts. */
  readonly encoder: DecisionModel;
  /** Is asked about every claim. */
  readonly quick: DecisionModel;
  /** Settles what the quick one leaves in doubt. A checker that the user named stands alone. */
  readonly careful?: DecisionModel;
}

/** The readers, and the judgment that their calls count for. */
export interface Reading extends Readers {
  readonly inquiry: Inquiry;
}

/** The names that stand for the default readers. */
const DEFAULTS = ['local', 'local:entailment'];
/** Up to this many passages are all compared by meaning. Of more, those that share most words are. */
const MOST_COMPARED = 100;
const WORDS_WEIGHT = 0.7;
const HINT_WEIGHT = 0.25;
const LONGEST_HINT = 300;
/** Log odds beyond this are no surer, and would drown the other features. */
const SUREST = 7;

/** Whether a model stands for the default readers, and not for itself as the checker. */
export function isDefaultReader({ id }: Model): boolean {
  return DEFAULTS.includes(id);
}

/** The name and the weights that a judgment depends on. The default readers are the same whichever name stood for them. */
export function readerIdentity(model: Model): [id: string, fingerprint: string | undefined] {
  return isDefaultReader(model) ? ['local:entailment', undefined] : [model.id, model.fingerprint];
}

/** Loads the readers that go with an embedded model. */
export async function readersOf(model: DecisionModel): Promise<Readers> {
  const load = async (name: string): Promise<DecisionModel> =>
    name === model.id ? model : ((await (model.sibling ?? loadModel)(name)) as DecisionModel);
  const encoder = await load('local:encoder');
  if (!isDefaultReader(model)) return { encoder, quick: model };
  return { encoder, quick: await load('local:quick-checker'), careful: await load('local:entailment') };
}

/** What the encoder's heads say of a text, by labels such as `sentence.claim`. A part is too short to tell its language. */
export async function sort<Label extends string>(
  { inquiry, encoder }: Reading,
  text: string,
  labels: readonly Label[],
  what: 'Text' | 'Part' = 'Text',
): Promise<Record<Label, number>> {
  const answers = await inquiry.probabilities(
    encoder,
    { [what]: text },
    labels.map((label) => ({ text: label })),
  );
  return Object.fromEntries(labels.map((label, at) => [label, answers[at]])) as Record<Label, number>;
}

/** How close in meaning each of the `others` is to a text, from 0 to 1. */
export function similarities(
  { inquiry, encoder }: Reading,
  text: string,
  others: readonly string[],
): Promise<number[]> {
  return inquiry.probabilities(
    encoder,
    { Part: text },
    others.map((other) => ({ text: other, yesWhen: 'similar' })),
  );
}

/** How well the words of a text find their like in another: on average, and at worst. */
export async function coverage({ inquiry, encoder }: Reading, text: string, other: string): Promise<[number, number]> {
  const questions = ['covers', 'coversLeast'].map((yesWhen) => ({ text: other, yesWhen }));
  const [mean = 0, least = 0] = await inquiry.probabilities(encoder, { Part: text }, questions);
  return [mean, least];
}

/** The passages that bear on a text, by meaning and by shared words, the closest first. The `hint` counts a little. */
export async function closestFirst(reading: Reading, passages: Passages, text: string, hint = ''): Promise<Passage[]> {
  const near = hint.slice(-LONGEST_HINT);
  const { all } = passages;
  const candidates =
    all.length <= MOST_COMPARED
      ? all
      : [...new Set([...byWords(passages, `${text} ${near}`), ...all.slice(0, MOST_COMPARED)])].slice(0, MOST_COMPARED);
  const alike = await similarities(
    reading,
    text,
    candidates.map((passage) => passage.text),
  );
  const shared = sharedWords(passages, wordsIn(text));
  const hinted = sharedWords(passages, wordsIn(near));
  const scored = candidates.map((passage, at) => ({
    passage,
    score: (alike[at] ?? 0) + WORDS_WEIGHT * (shared.get(passage) ?? 0) + HINT_WEIGHT * (hinted.get(passage) ?? 0),
  }));
  return scored.sort((a, b) => b.score - a.score).map(({ passage }) => passage);
}

/** The careful reader's log odds that a statement follows from a premise, and that the premise rules it out. */
export async function entailment(
  { inquiry }: Reading,
  careful: DecisionModel,
  premise: string,
  text: string,
): Promise<{ entailed: number; contradicted: number }> {
  const answers = await inquiry.probabilities(careful, { Premise: premise }, [
    { text },
    { text, yesWhen: 'contradicted' },
  ]);
  const [entailed = 0, contradicted = 0] = answers.map(boundedLogit);
  return { entailed, contradicted };
}

/** The quick reader's log odds of a yes. */
export async function quickly(
  { inquiry, quick }: Reading,
  state: Record<string, string>,
  text: string,
): Promise<number> {
  return boundedLogit(await inquiry.probability(quick, { state, text: `${text} Answer yes or no.` }));
}

export function boundedLogit(probability: number): number {
  return Math.min(Math.max(logit(probability), -SUREST), SUREST);
}
