import { VeridictError } from '../../core/errors.js';
import { type Sentence, splitSentences } from '../../text/sentences.js';
import { answerIn } from '../generator.js';
import { cutter } from './cutter.js';

/** The answer during one attempt: what the reader had before it, and what the generator has added. */
export interface GrowingAnswer {
  /** All of it, up to the last complete piece. */
  readonly text: string;
  /** Where each of this attempt's pieces ends in `text`. */
  readonly ends: readonly number[];
  readonly isClosed: boolean;
  write(text: string): void;
  /** Takes the generator's whole output, and adds what `write` has not heard. An unfinished last piece stays out. */
  catchUp(output: string): void;
  /** Adds the last piece. */
  close(): void;
}

const OPENS_TAG = /^<[a-z]{0,9}$/i;
const BLOCK = /^[ \t]*(?:```|~~~|\||#{1,6}\s|[-*+>]\s|\d{1,3}[.)]\s)/;
/** A shorter sentence, such as "Yes.", may rightly stand twice, and so may an item in two lists. */
const TELLING_LENGTH = 20;

/** `gap` is the white space that stood before the sentence which is being replaced. */
export function growingAnswer(released: string, gap: string | undefined): GrowingAnswer {
  const pieces = cutter();
  const said = new Set(splitSentences(released).map(wordsOf));
  const ends: number[] = [];
  let text = released;
  /** The generator's text until its reasoning is over, and then its answer. */
  let heard = '';
  let isAnswering = false;
  let isClosed = false;
  let isRepeating = true;

  function add(written: string): void {
    const isFirst = ends.length === 0;
    const isTelling = written.length > TELLING_LENGTH && !BLOCK.test(written.trimStart());
    const piece = isRepeating || isTelling ? withoutRepeat(written, said) : written;
    isRepeating = (isFirst ? piece.trim() : piece) === '';
    if (isRepeating) return;
    text += isFirst ? joined(released, gap, piece) : piece;
    ends.push(text.length);
  }

  function answer(more: string): void {
    heard += more;
    for (const piece of pieces.push(more)) add(piece);
  }

  return {
    ends,
    get text() {
      return text;
    },
    get isClosed() {
      return isClosed;
    },
    write(more) {
      if (isAnswering) return answer(more);
      heard += more;
      const start = answerIn(heard);
      if (!start?.trim() || OPENS_TAG.test(start.trimStart())) return;
      isAnswering = true;
      heard = '';
      answer(start);
    },
    catchUp(output) {
      if (!isAnswering) {
        isAnswering = true;
        heard = '';
        return answer(output);
      }
      const [before, whole] = [heard.trimStart(), output.trimStart()];
      if (whole.startsWith(before)) return answer(whole.slice(before.length));
      if (whole === before.trimEnd()) {
        heard = heard.trimEnd();
        return;
      }
      throw new VeridictError(
        'invalid_draft',
        'Its output is not the text that it streamed: stream the answer alone, without reasoning.',
      );
    },
    close() {
      isClosed = true;
      // A model's reply is trimmed, and a function's is kept as it is.
      const last = heard === heard.trimEnd() ? pieces.rest.trimEnd() : pieces.rest;
      if (last !== '') add(last);
    },
  };
}

/** A sentence without what a model changes when it copies one: case, spacing, emphasis and the marks at its ends. */
function wordsOf({ text }: Sentence): string {
  const words = text.toLowerCase().replace(/[\s*_`"'“”‘’]/g, '');
  return words.replace(/^[.…]+|(?<![.!。…])[.!。…]+$/g, '');
}

/** Models that are asked to go on often start again. A table or code is dropped only whole, as another may share its head. */
function withoutRepeat(piece: string, said: ReadonlySet<string>): string {
  if (said.size === 0) return piece;
  const sentences = splitSentences(piece);
  const firstNew = sentences.findIndex((sentence) => !said.has(wordsOf(sentence)));
  if (firstNew < 0) return sentences.length > 0 ? '' : piece;
  return /```|~~~|\$\$|\|/.test(piece) ? piece : piece.slice(sentences[firstNew - 1]?.end);
}

/** The first piece of an attempt, with the white space that it needs after the released text. */
function joined(released: string, gap: string | undefined, piece: string): string {
  const words = piece.trimStart();
  if (released === '') return words;
  const own = piece.slice(0, piece.length - words.length);
  const withBreak = [own, gap].find((space) => space?.includes('\n'));
  if (withBreak !== undefined) return withBreak + words;
  const lastLine = released.slice(released.lastIndexOf('\n') + 1);
  if (BLOCK.test(words) || (gap === undefined && BLOCK.test(lastLine))) return `\n\n${words}`;
  return (/\s$/.test(released) ? '' : own || (gap ?? ' ')) + words;
}
