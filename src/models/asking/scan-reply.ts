import { outlineJson } from '../../text/json.js';

/** A reply taken apart, or why it cannot be. */
export type ScannedReply =
  | { readonly objects: readonly FoundObject[]; readonly prose: string; readonly fault?: undefined }
  | { readonly fault: 'open_think' | 'malformed' | 'repeated_key' };

export interface FoundObject {
  readonly source: string;
  readonly value: unknown;
}

const MAX_DEPTH = 64;
const MAX_OBJECTS = 100;
/** Too short to nest dangerously deep. */
const LONGEST_UNSCANNED = 2000;
const THINK = 'think|thinking|reasoning';
const LANDMARK = new RegExp(`<(/?)(${THINK})>|\\{(?=\\s*["'}])`, 'gi');
const HOLDS_CLOSING_TAG = new RegExp(`</(?:${THINK})>`, 'i');

/**
 * The outermost JSON objects of a reply and the prose around them, leaving out think blocks. Nothing is repaired, and
 * nothing is taken from inside a broken object. `judged` is the text that the model was shown.
 */
export function scanReply(reply: string, judged: string): ScannedReply {
  const whole = compactObject(reply);
  if (whole) return { objects: [whole], prose: '' };
  LANDMARK.lastIndex = 0;
  let objects: FoundObject[] = [];
  let prose = '';
  let position = 0;
  for (let found = LANDMARK.exec(reply); found; found = LANDMARK.exec(reply)) {
    const [, slash, tag] = found;
    prose += `${reply.slice(position, found.index)} `;
    position = LANDMARK.lastIndex;
    if (tag === undefined) {
      const object = readObject(reply, found.index);
      if (typeof object === 'string') {
        const thinkingEnd = endOfUnopenedThinking(reply, position, judged);
        if (thinkingEnd === undefined) return { fault: object };
        position = thinkingEnd;
      } else {
        if (objects.push(object) > MAX_OBJECTS) return { fault: 'malformed' };
        position = found.index + object.source.length;
      }
    } else if (!slash) {
      const closing = new RegExp(`</${tag}>`, 'gi');
      closing.lastIndex = position;
      if (!closing.test(reply)) return { fault: 'open_think' };
      position = closing.lastIndex;
    } else if (!HOLDS_CLOSING_TAG.test(judged)) {
      // Some chat templates write the opening tag themselves, so all up to here was thinking.
      objects = [];
      prose = '';
    }
    LANDMARK.lastIndex = position;
  }
  return { objects, prose: prose + reply.slice(position) };
}

/** The usual reply needs no scan: an object that prints as it was written can repeat no key. */
function compactObject(source: string): FoundObject | undefined {
  if (!source.startsWith('{"') || source.length > LONGEST_UNSCANNED) return undefined;
  try {
    const value: unknown = JSON.parse(source);
    return JSON.stringify(value) === source ? { source, value } : undefined;
  } catch {
    return undefined;
  }
}

/** Where a closing tag stands that nothing after `from` opened, unless the model may just be quoting one. */
function endOfUnopenedThinking(reply: string, from: number, judged: string): number | undefined {
  const next = new RegExp(`<(/?)(?:${THINK})>`, 'gi');
  next.lastIndex = from;
  const found = next.exec(reply);
  return found?.[1] && !HOLDS_CLOSING_TAG.test(judged) ? found.index : undefined;
}

function readObject(text: string, start: number): FoundObject | 'malformed' | 'repeated_key' {
  const { end, repeatedKey } = outlineJson(text, start, MAX_DEPTH);
  const source = text.slice(start, end ?? start);
  try {
    const value: unknown = JSON.parse(source);
    return repeatedKey === undefined ? { source, value } : 'repeated_key';
  } catch {
    return 'malformed';
  }
}
