import { splitSentences } from '../../text/sentences.js';

/** Cuts text that is still being written into sentences, code blocks and tables. Joined, the pieces are the text. */
export interface Cutter {
  /** Takes more text, and gives the pieces that it completes. White space goes with the piece that follows it. */
  push(text: string): string[];
  /** What has not been cut off yet. */
  readonly rest: string;
}

type Answer = 'cut' | 'join' | 'wait';

const PLACE =
  /[.!?…]["'”’)\]*_]{0,8}(?=\s)|[。！？]["'”’)\]*_」』）]{0,8}(?=[^。！？"'”’)\]*_」』）])|\S(?=[ \t]{0,8}[\r\n])/g;
/** More than the longest match of `PLACE`, with what it looks at. */
const RESCAN = 24;
const LOOK = 120;
const LINE_END = /^[ \t]*[\r\n]/;
const FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?!.*`)|~{3,})(.*)$/;
/** Whatever follows starts like one of these, as far as the end of a sentence is concerned. */
const POSSIBLE_WORDS = ['x ', '1 ', 'Xx '];

export function cutter(): Cutter {
  let rest = '';
  let scanned = 0;
  let lineStart = 0;
  let fence: string | undefined;

  function answerAt(end: number): Answer {
    const ahead = rest.slice(end, end + LOOK);
    const line = rest.slice(lineStart, end).replace(/^\s*[\r\n]/, '');
    const endsLine = LINE_END.test(ahead);
    const [, marks, info] = FENCE.exec(line) ?? [];
    if (fence !== undefined) {
      if (!endsLine || !marks?.startsWith(fence) || info?.trim()) return 'join';
      fence = undefined;
      return 'cut';
    }
    if (marks !== undefined) {
      if (endsLine) fence = marks;
      return 'join';
    }
    if (line.trimStart().startsWith('|')) return endsLine ? tableEnds(ahead) : 'join';
    if (!endsLine && hasOpenMarkup(line)) return 'join';
    const sentence = sentenceEnds(line.slice(-LOOK), ahead);
    return sentence === 'cut' ? codeEnds(line.slice(-LOOK), ahead) : sentence;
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
        const answer = answerAt(end);
        if (answer === 'wait') return pieces;
        if (answer === 'cut') {
          pieces.push(rest.slice(0, end));
          rest = rest.slice(end);
          scanned = lineStart = 0;
        } else {
          scanned = end;
          if (LINE_END.test(rest.slice(end, end + LOOK))) lineStart = end;
        }
      }
      scanned = Math.max(scanned, rest.length - RESCAN);
      return pieces;
    },
  };
}

function tableEnds(ahead: string): Answer {
  if (/\n[ \t\r]*\n/.test(/^\s*/.exec(ahead)?.[0] ?? '')) return 'cut';
  const next = ahead.trimStart();
  if (next === '') return ahead.length < LOOK ? 'wait' : 'cut';
  return next.startsWith('|') ? 'join' : 'cut';
}

/** A reader would see the bare marks, and a mended text could not be trusted to close them. */
function hasOpenMarkup(line: string): boolean {
  const count = (mark: string): number => line.split(mark).length - 1;
  return count('`') % 2 === 1 || count('**') % 2 === 1 || count('[') > count(']');
}

function sentenceEnds(line: string, ahead: string): Answer {
  const endsBefore = (text: string): boolean => splitSentences(line + text).some(({ end }) => end === line.length);
  if (/\S\s/.test(ahead) || ahead.length === LOOK) return endsBefore(ahead) ? 'cut' : 'join';
  return POSSIBLE_WORDS.every((word) => endsBefore(ahead + word)) ? 'cut' : 'wait';
}

/** A card number, an account or a key can run on over a break, and no judge knows its first half for what it is. */
function codeEnds(line: string, ahead: string): Answer {
  const mayRunOn = /[.!?…。！？]\W*$/.test(line)
    ? /\d{4}[ -]\d{4}\.$/
    : /(?:\d[\w+/=-]*|[A-Z]{2}|[\w+/=-]{16})\W{0,8}$/;
  if (!mayRunOn.test(line.normalize('NFKC'))) return 'cut';
  const word = /^[^\p{L}\p{N}]*([\p{L}\p{N}][\p{L}\p{N}+/=_-]*)[^\p{L}\p{N}+/=_-]/u.exec(ahead)?.[1];
  if (word === undefined) return ahead.length < LOOK ? 'wait' : 'join';
  return /\p{N}|[A-Z]{2}|[a-z][A-Z]|.{16}/u.test(word) ? 'join' : 'cut';
}
