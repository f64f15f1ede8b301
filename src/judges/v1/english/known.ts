import { sentencesInSteps } from '../../../text/sentences.js';
import { gathered, type Steps } from '../../../text/steps.js';
import { figuresIn } from './figures.js';
import { contentWords, lacking } from './words.js';

/** What an answer may mention without asserting it. */
export interface Known {
  /** The request's words, and those of them that stand in its questions or only in the rest. */
  readonly words: ReadonlySet<string>;
  readonly asked: ReadonlySet<string>;
  readonly told: ReadonlySet<string>;
  /** The words of the request and of the evidence. */
  readonly familiar: ReadonlySet<string>;
  readonly requestFigures: ReadonlySet<string>;
  readonly evidenceFigures: ReadonlySet<string>;
}

const ASKS = /\?\W*$|^(?:what|which|when|where|who|how|is|are|do|does|can|could|will|would|should|please)\b/i;

export function* knownFrom(request: string, evidence: string): Steps<Known> {
  const words = yield* gathered(request, contentWords);
  const questions = (yield* sentencesInSteps(request, 1)).filter(({ text }) => ASKS.test(text));
  const asked = yield* gathered(questions.map(({ text }) => text).join(' '), contentWords);
  return {
    words,
    asked,
    told: new Set(lacking(words, asked)),
    familiar: yield* gathered(`${request}\n${evidence}`, contentWords),
    requestFigures: yield* gathered(request, figuresIn),
    evidenceFigures: yield* gathered(evidence, figuresIn),
  };
}

export function hasNewFigure(text: string, { requestFigures, evidenceFigures }: Known): boolean {
  return lacking(figuresIn(text), requestFigures, evidenceFigures).length > 0;
}
