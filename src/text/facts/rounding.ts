import { type Fact, type Meaning, textBefore } from './fact.js';

interface Figure {
  readonly start: number;
  readonly end: number;
  readonly value: number;
  readonly scale: number;
  readonly digits?: string;
}

const HEDGE =
  /(?:\b(?:(about|around|roughly|approximately|approx\.?|circa|some|close to|an estimated|rounded(?: up| down)?(?: to)?|ca?\.)|(nearly|almost|just under)|(just over)|(over|more than|above|at least)|(under|less than|fewer than|below)|up to|within|at most) |([~≈约約]) ?)\*{0,2}$/i;
const HEDGE_AFTER = /^\**(?: or so\b| \((?:rounded|approx)|, (?:roughly|approximately)[.;)])/;
/** No rounding moves a figure by more than this share of it, so "about 100" is not 140. */
const FURTHEST = 0.1;

/** Whether a figure is openly rounded, as in "about 73%", "over 1,200" and "$4.2 million", and from what. */
export function hedgeOf(text: string, figure: Figure): Pick<Meaning, 'rounds' | 'isHedged'> {
  const { start, end, value, scale, digits = String(value / scale) } = figure;
  const isPlus = text[end] === '+' && !/\d/.test(text.charAt(end + 1));
  const [hedge, about, nearly, justOver, over, under, sign] =
    HEDGE.exec(isPlus ? 'over ' : textBefore(text, start, 20)) ?? [];
  const decimals = /\.(\d+)$/.exec(digits)?.[1]?.length;
  const isAbout =
    about ??
    sign ??
    (hedge === undefined && ((decimals && scale >= 1000) || HEDGE_AFTER.test(text.slice(end, end + 20))));
  const [isBelow, isAbove] = [nearly ?? under, justOver ?? over];
  if (value <= 0 || !(isAbout || isBelow || isAbove) || /^(?:19|20)\d\d$/.test(digits))
    return hedge ? { isHedged: true } : {};
  const plain = digits.replace(/\D/g, '');
  const zeros = decimals ? 0 : plain.length - plain.replace(/0+$/, '').length;
  const step = (scale * 10 ** (zeros - (decimals ?? 0))) / value;
  const reach = Math.min(isAbout ? step / 2 : step, FURTHEST);
  const rounds = {
    low: isAbove ? 1 : 1 - reach,
    high: isBelow ? 1 : 1 + reach,
    digits: (over ?? under) ? plain.length - zeros + 2 : 0,
  };
  return { rounds, isHedged: hedge !== undefined };
}

/** Collects the sources' exact figures in the units of these facts, to tell which of the facts are their roundings. */
export function watchRoundings(facts: readonly Fact[]): {
  see: (stated: Fact) => void;
  bearsOut: (fact: Fact) => boolean;
} {
  const seen = new Map<string, Set<number>>();
  const sorted = new Map<string, Float64Array>();
  for (const { rounds, needs } of facts)
    if (rounds) for (const [unit] of needs.flat().map(split)) seen.set(unit, new Set());
  return {
    see: ({ gives, isHedged, bound, kind }) => {
      if (seen.size === 0 || isHedged || bound || (kind !== 'amount' && kind !== 'percentage')) return;
      for (const [unit, value] of gives.map(split)) if (Number.isFinite(value)) seen.get(unit)?.add(value);
    },
    bearsOut: ({ rounds, needs }) =>
      rounds !== undefined &&
      needs.flat().some((key) => {
        const [unit, value] = split(key);
        const values = sorted.get(unit) ?? Float64Array.from(seen.get(unit) ?? []).sort();
        sorted.set(unit, values);
        for (let at = firstFrom(values, value * rounds.low); (values[at] ?? Number.NaN) <= value * rounds.high; at++) {
          const exact = String(values[at]);
          if (exact.includes('.') || exact.replace(/0+$/, '').length >= rounds.digits) return true;
        }
        return false;
      }),
  };
}

function split(key: string): [unit: string, value: number] {
  const colon = key.indexOf(':');
  return [key.slice(0, colon), Number(key.slice(colon + 1))];
}

function firstFrom(values: Float64Array, least: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((values[middle] as number) < least) low = middle + 1;
    else high = middle;
  }
  return low;
}
