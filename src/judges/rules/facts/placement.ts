import type { Fact } from '../../../text/facts/fact.js';

/** Watches the evidence for figures that the output gives to the wrong thing. */
export interface Placement {
  readonly see: (stated: Fact) => void;
  /** The evidence's figure for the thing that this fact is said of, if it is plainly another. */
  readonly rivalOf: (fact: Fact) => Fact | undefined;
}

interface Watch {
  readonly keys: ReadonlySet<string>;
  /** The keys of the figures beside it in the output. Those have their own place there, so they are no rivals. */
  readonly beside: ReadonlySet<string>;
  readonly words: ReadonlySet<string>;
  /** The fact's neighbouring words that also stand near the same figure in the evidence. */
  readonly agreeing: Set<string>;
  rival?: { readonly fact: Fact; readonly words: readonly string[] };
}

const FILLERS = new Set(
  'a an the and or of to for in on at by with from as is are was were be it its this that you your we our they their will can about then'.split(
    ' ',
  ),
);
const BOUNDARY = /[.!?;]\s|\n/;
const REACH = 60;
const MOST_WATCHED = 100;
const LEAST_SHARED = 3;
const LEAST_LEAD = 2;

/**
 * A figure is misplaced when its neighbouring words surround another figure in the evidence, and none of them speaks
 * for the figure itself alone. One such word ("express" in "express shipping costs $15") is enough to clear it.
 */
export function watchPlacement(facts: readonly Fact[]): Placement {
  const watches = new Map<Fact, Watch>();
  const byFamily = new Map<string | undefined, Watch[]>();
  const watched = facts.filter(({ family }) => family !== undefined).slice(0, MOST_WATCHED);
  for (const fact of watched) {
    const near = watched.filter(({ start, end }) => start < fact.end + REACH && end > fact.start - REACH);
    const beside = new Set(near.flatMap(({ needs }) => needs.flat()));
    const watch = {
      keys: new Set(fact.needs.flat()),
      beside,
      words: wordsAround(fact, REACH),
      agreeing: new Set<string>(),
    };
    watches.set(fact, watch);
    byFamily.set(fact.family, [...(byFamily.get(fact.family) ?? []), watch]);
  }
  return {
    see: (stated) => {
      const concerned = byFamily.get(stated.family) ?? [];
      let close: string[] | undefined;
      let wide: ReadonlySet<string> | undefined;
      for (const watch of concerned) {
        if (stated.gives.some((key) => watch.keys.has(key))) {
          wide ??= wordsAround(stated, 2 * REACH);
          for (const word of watch.words) if (wide.has(word)) watch.agreeing.add(word);
        } else if (!stated.gives.some((key) => watch.beside.has(key))) {
          close ??= [...wordsAround(stated, REACH)];
          const shared = close.filter((word) => watch.words.has(word));
          if (shared.length > (watch.rival?.words.length ?? 0)) watch.rival = { fact: stated, words: shared };
        }
      }
    },
    rivalOf: (fact) => {
      const { rival, agreeing } = watches.get(fact) ?? {};
      if (!rival || !agreeing || rival.words.length < Math.max(LEAST_SHARED, agreeing.size + LEAST_LEAD))
        return undefined;
      return [...agreeing].every((word) => rival.words.includes(word)) ? rival.fact : undefined;
    },
  };
}

/** The stems of the words near a fact in its sentence. A short line takes in the one above, which may be its heading. */
function wordsAround({ source, start, end }: Fact, reach: number): Set<string> {
  const lead = source.slice(Math.max(0, start - reach), start);
  const own = lead.split(BOUNDARY).at(-1) ?? '';
  const isField = own.length < 20 && /[:|]/.test(own);
  const after = source.slice(end, end + reach).split(BOUNDARY)[0];
  const words = `${isField ? lead : own} ${after}`.toLowerCase().match(/[a-z]{2,}/g) ?? [];
  return new Set(
    words.filter((word) => !FILLERS.has(word)).map((word) => word.replace(/(?:ing|ed|es|s|e)$/, '').slice(0, 6)),
  );
}
