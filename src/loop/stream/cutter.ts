import { splitSentences } from '../../text/sentences.js';

/** Cuts text that is still being written into sentences, code blocks and tables. Joined, the pieces are the text. */
export interface Cutter {
  /** Takes more text, and gives the pieces that it completes. White space goes with the piece that follows it. */
  push(text: string): string[];
  /** What has not been cut off yet. */
  readonly rest: string;
}

type Answer = 'cut' | 'join' | 'wait';

const STOP = String.raw`\p{Sentence_Terminal}…\u037e។៕།`;
const CLOSER = String.raw`"'”’»)\]*_~」』）》`;
const ENDING = String.raw`[${STOP}][${CLOSER}]{0,8}(?:[\[【][^\s\[\]【】]{1,16}[\]】]){0,4}`;
/** Where a piece may end: at a sentence's stop, which most scripts follow with a space, and at the end of a line. */
const PLACE = new RegExp(
  [
    String.raw`${ENDING}(?=[\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])`,
    String.raw`(?![.!?…])${ENDING}(?=[^${STOP}${CLOSER}\[【])`,
    String.raw`\S(?=[ \t]{0,64}[\r\n])`,
  ].join('|'),
  'gu',
);
const ENDS_IN_STOP = new RegExp(`${ENDING}$`, 'u');
/** More than the longest match of `PLACE`, with what it looks at. */
const RESCAN = 96;
/** A mark that has stayed open for this many characters was no markup. */
const LONGEST_MARKUP = 2000;
const LOOK = 120;
const LINE_END = /^[ \t]*[\r\n]/;
const ROW = /^[\s>]*\|/;
const FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?!.*`)|~{3,}|\$\$(?=$))(.*)$/;
/** Whatever follows starts like one of these, as far as the end of a sentence is concerned. */
const POSSIBLE_WORDS = ['x ', '1 ', 'Xx '];

export function cutter(): Cutter {
  let rest = '';
  let scanned = 0;
  let lastPlace = 0;
  let lineStart = 0;
  /** The end of what was cut off this line. A sentence at the end of a long line may be wrapped. */
  let lead = '';
  let fence: string | undefined;

  function answerAt(end: number): Answer {
    const ahead = rest.slice(end, end + LOOK);
    const line = rest.slice(lineStart, end);
    const endsLine = LINE_END.test(ahead);
    // Whether the line ends here is not known yet.
    const join = ahead.length < LOOK && /^[ \t]*$/.test(ahead) ? 'wait' : 'join';
    const [, marks, info] = (lead === '' && FENCE.exec(line)) || [];
    if (fence !== undefined) {
      if (!endsLine || !marks?.startsWith(fence) || info?.trim()) return join;
      fence = undefined;
      return 'cut';
    }
    if (marks !== undefined) {
      if (endsLine) fence = marks;
      return join;
    }
    if (lead === '' && ROW.test(line)) return endsLine ? tableEnds(ahead) : join;
    if (!endsLine && line.length < LONGEST_MARKUP && hasOpenMarkup(line)) return join;
    const before = (lead + line.slice(-LOOK)).slice(-LOOK);
    const sentence = sentenceEnds(before, ahead);
    return sentence === 'cut' ? codeEnds(before, ahead) : sentence;
  }

  return {
    get rest() {
      return rest;
    },
    push(text) {
      rest += text;
      const pieces: string[] = [];
      for (;;) {
        PLACE.lastIndex = scanned;
        const place = PLACE.exec(rest);
        if (!place) break;
        const end = place.index + place[0].length;
        const lineBreak = rest.slice(lastPlace, end).search(/[\r\n][^\r\n]*$/);
        if (lineBreak >= 0) [lineStart, lead] = [lastPlace + lineBreak + 1, ''];
        const answer = answerAt(end);
        if (answer === 'wait') return pieces;
        scanned = lastPlace = end;
        if (answer === 'join') continue;
        pieces.push(rest.slice(0, end));
        lead = (lead + rest.slice(lineStart, end)).slice(-LOOK);
        rest = rest.slice(end);
        scanned = lastPlace = lineStart = 0;
      }
      scanned = Math.max(scanned, rest.length - RESCAN);
      return pieces;
    },
  };
}

function tableEnds(ahead: string): Answer {
  if (/\n[ \t\r]*\n/.test(/^\s*/.exec(ahead)?.[0] ?? '')) return 'cut';
  const next = ahead.replace(/^[\s>]+/, '');
  if (next === '') return ahead.length < LOOK ? 'wait' : 'cut';
  return next.startsWith('|') ? 'join' : 'cut';
}

/** A reader would see the bare marks, and a mended text could not be trusted to close them. */
function hasOpenMarkup(line: string): boolean {
  const count = (mark: string): number => line.split(mark).length - 1;
  const isInItalics = /(?:^|\s)([*_])(?=[\p{L}\p{N}])(?:(?!\1).)*$/u.test(line);
  return isInItalics || ['`', '**', '~~'].some((mark) => count(mark) % 2 === 1) || count('[') > count(']');
}

function sentenceEnds(line: string, ahead: string): Answer {
  const endsBefore = (text: string): boolean => splitSentences(line + text).some(({ end }) => end === line.length);
  // What matters is the next word, or in a script without capitals its first letter.
  if (/\S\s|\p{Lo}/u.test(ahead) || ahead.length === LOOK) return endsBefore(ahead) ? 'cut' : 'join';
  return POSSIBLE_WORDS.every((word) => endsBefore(ahead + word)) ? 'cut' : 'wait';
}

/** A card number, an account or a key can run on over a break, and no judge knows its first half for what it is. */
function codeEnds(line: string, ahead: string): Answer {
  const mayRunOn = ENDS_IN_STOP.test(line)
    ? /\d{4}[ -]\d{4}\.$/
    : /(?:\d[\w+/=-]*|[A-Z]{2}|[\w+/=-]{16})[^\p{L}\p{N}]{0,8}$/u;
  if (!mayRunOn.test(line.normalize('NFKC'))) return 'cut';
  const word = /^[^\p{L}\p{N}]*([\p{L}\p{N}][\p{L}\p{N}+/=_-]*)[^\p{L}\p{N}+/=_-]/u.exec(ahead)?.[1];
  if (word === undefined) return ahead.length < LOOK ? 'wait' : 'join';
  return /\p{N}|[A-Z]{2}|[a-z][A-Z]|.{16}/u.test(word) ? 'join' : 'cut';
}
