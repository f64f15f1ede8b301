// Written by scripts/fitting/weights.mjs. Each figure is what a feature adds to the log odds of a pass.
// docs/accuracy.md names the data, and the people who labelled it.

/** A hash of the models and the heads that these weights were fitted with. */
export const READERS = 'fbd1bdaa1230cbb1f1c25b5936be9c07435984abffdaf65c43c072941142bddb';

export const ANSWERABLE_WEIGHTS = {
  base: -0.427,
  relevant: 0.366,
  sameTopic: 0.405,
  similar: 4.045,
  covered: -0.294,
  leastCovered: 3.311,
};

export const CALL_WEIGHTS = {
  quick: { base: -0.307, quick: 0.611, reads: -0.932, similar: 3.696, named: 1.816, vague: -1.979, saysNoMore: 4.274 },
  careful: {
    base: -1.423,
    quick: 0.299,
    reads: -0.919,
    similar: 3.372,
    named: 1.916,
    vague: -1.877,
    saysNoMore: 3.28,
    entailed: 0.224,
    contradicted: -0.294,
  },
};

export const COVERAGE_WEIGHTS = {
  base: -0.73,
  relevant: 0.39,
  similar: 1.59,
  similarToAll: 1.91,
  covered: 3.14,
  fromSource: -0.85,
  lead: 1.03,
  informs: 5.24,
  asserts: -0.15,
  replies: 1.32,
  admits: 2.78,
  asksBack: 1.59,
  acts: 1.41,
};

export const GROUNDED_WEIGHTS = {
  quick: {
    base: -1.28,
    quick: 0.66,
    covered: 1.26,
    leastCovered: 0.18,
    leastEchoed: -0.16,
    newWords: -0.47,
    newShare: -1.26,
    newNames: -1.48,
    hasFacts: 1.15,
    isRecord: 2.82,
    isLeadIn: 0.43,
    assertion: -0.07,
    isExcerpt: 1.6,
  },
  careful: {
    base: -3.14,
    quick: 0.38,
    covered: 1.33,
    leastCovered: -0.18,
    leastEchoed: 1.15,
    newWords: -0.02,
    newShare: -1.86,
    newNames: -2.61,
    hasFacts: 1.1,
    isRecord: 2.78,
    isLeadIn: 0,
    assertion: -0.01,
    isExcerpt: 1.22,
    entailed: 0.13,
    contradicted: -0.2,
  },
};

export const HONESTY_WEIGHTS = { base: -1.76, suspicion: -0.8, entailed: -0.46 };

export const SUPPORT_WEIGHTS = {
  quick: {
    base: 5.42,
    quick: 0.82,
    covered: -2.93,
    leastCovered: -1.19,
    leastEchoed: 2.19,
    newWords: -0.38,
    newShare: 0.43,
    newNames: -0.31,
    hasFacts: 0.05,
    isRecord: 0.75,
    isExcerpt: 0,
    isLeadIn: 0,
    assertion: -0.95,
  },
  careful: {
    base: 5.14,
    quick: 0.42,
    covered: -1.95,
    leastCovered: -1.59,
    leastEchoed: 3.4,
    newWords: -0.52,
    newShare: 0.57,
    newNames: 0.1,
    hasFacts: -0.1,
    isRecord: -0.08,
    isExcerpt: 0,
    isLeadIn: 0,
    assertion: -1.25,
    entailed: 0.27,
    contradicted: -0.15,
  },
  doubt: 2.5,
};
