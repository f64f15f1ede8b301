import { openSession, type SessionSettings } from '../onnx/session.js';
import { loadBertTokenizer } from './tokenizer.js';

const WIDTH = 384;
/** The encoder was trained on no more. It only ranks and sorts texts, so the rest of a longer one is left out. */
const MAX_TOKENS = 256;
const MAX_CHARACTERS = 4000;
/** The layers, counted from 0, whose states the heads read. The earlier ones know more of tense and mood. */
const LAYERS = [1, 3, 5];

/** What the sentence encoder makes of a text. */
export interface Encoded {
  /** Its meaning, of length 1. */
  readonly sentence: Float32Array;
  /** Each token's meaning in its place, of length 1. */
  readonly tokens: readonly Float32Array[];
  /** How much of the sentence's meaning each token carries. */
  readonly salience: readonly number[];
  /** What the heads read: the mean over the tokens, in some layers. */
  readonly features: Float32Array;
}

export async function openVectors(
  path: string,
  settings?: SessionSettings,
): Promise<(text: string) => Promise<Encoded>> {
  const { start, end, encode } = await loadBertTokenizer(path);
  const run = await openSession<'states'>(path, settings);
  return async (text) => {
    const ids = [start, ...encode(text.slice(0, MAX_CHARACTERS)).slice(0, MAX_TOKENS - 2), end];
    const { states } = await run(ids);
    const layer = (index: number): Float32Array[] =>
      ids.map((_, at) => states.subarray((index * ids.length + at) * WIDTH, (index * ids.length + at + 1) * WIDTH));
    const last = layer(states.length / ids.length / WIDTH - 1);
    const sentence = unit(mean(last));
    const words = last.slice(1, -1);
    return {
      sentence,
      tokens: words.map(unit),
      salience: words.map((token) => Math.max(dot(token, sentence), 0)),
      features: Float32Array.from(LAYERS.map(layer).flatMap((rows) => [...mean(rows)])),
    };
  };
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return vector.map((value) => value / length);
}

function mean(rows: readonly Float32Array[]): Float32Array {
  return new Float32Array(WIDTH).map((_, at) => rows.reduce((sum, row) => sum + (row[at] as number), 0) / rows.length);
}
