/** Q8_0 stores this many weights as one 16-bit scale and a signed byte each. */
export const Q8_BLOCK = 32;
export const Q8_BLOCK_BYTES = 2 + Q8_BLOCK;

const HALF_MAX = 65_504;
const HALF_MIN_NORMAL = 2 ** -14;
const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The weights as Q8_0 blocks, or `undefined` if one of them is not a number that the format can hold. */
export function quantizeQ8(weights: Float32Array): Uint8Array | undefined {
  const out = new Uint8Array((weights.length / Q8_BLOCK) * Q8_BLOCK_BYTES);
  let at = 0;
  for (let start = 0; start < weights.length; start += Q8_BLOCK) {
    const end = start + Q8_BLOCK;
    let largest = 0;
    for (let i = start; i < end; i++) largest = Math.max(largest, Math.abs(weights[i] as number));
    const scale = largest / 127;
    if (!(scale <= HALF_MAX)) return undefined;
    const half = halfBits(scale);
    out[at++] = half;
    out[at++] = half >> 8;
    const inverse = scale === 0 ? 0 : 1 / scale;
    // Truncating a positive number rounds without a branch, several times as fast as Math.round.
    for (let i = start; i < end; i++) out[at++] = (((weights[i] as number) * inverse + 128.5) | 0) - 128;
  }
  return out;
}

/** The nearest 16-bit float to a number from 0 to `HALF_MAX`. */
function halfBits(value: number): number {
  if (value < HALF_MIN_NORMAL) return Math.round(value * 2 ** 24);
  single[0] = value;
  const bits = singleBits[0] as number;
  const rounded = bits + 0xfff + ((bits >> 13) & 1);
  return (rounded >> 13) - ((127 - 15) << 10);
}
