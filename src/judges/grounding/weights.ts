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
  quick: {
    base: -0.75,
    quick: 0.68,
    reads: -1.13,
    similar: 1.43,
    named: 4.22,
    vague: -0.67,
    saysNoMore: 3.22,
    detailed: 4.09,
    wanted: 2.32,
  },
  careful: {
    base: -2.96,
    quick: 0.39,
    reads: -1.08,
    similar: 2.42,
    named: 4.41,
    vague: -0.24,
    saysNoMore: 2.07,
    detailed: 4.7,
    wanted: 1.99,
    entailed: 0.25,
    contradicted: -0.42,
  },
};

export const COVERAGE_WEIGHTS = {
  base: -0.9,
  relevant: 0.4,
  similar: 1.68,
  similarToAll: 2.54,
  covered: 3.54,
  fromSource: -0.76,
  lead: 1.23,
  informs: 5.52,
  asserts: -0.12,
  replies: 1.46,
  admits: 2.6,
  asksBack: 1.78,
  acts: 1.07,
};

export const GROUNDED_WEIGHTS = {
  quick: {
    base: -1.38,
    quick: 0.68,
    covered: 1.73,
    leastCovered: -0.68,
    leastEchoed: 0.92,
    newWords: -0.64,
    newShare: -0.75,
    newNames: -1.14,
    hasFacts: 1.31,
    isRecord: 2.97,
    isExcerpt: 2.13,
    isLeadIn: 0.19,
    assertion: -0.28,
  },
  careful: {
    base: -1.04,
    quick: 0.42,
    covered: 0.62,
    leastCovered: 0.32,
    leastEchoed: 0.27,
    newWords: -0.66,
    newShare: -0.47,
    newNames: -0.42,
    hasFacts: 1.49,
    isRecord: 2.12,
    isExcerpt: 1.81,
    isLeadIn: 2.03,
    assertion: -0.24,
    entailed: 0.11,
    contradicted: -0.09,
  },
};

export const HONESTY_WEIGHTS = { base: -1.76, suspicion: -0.8, entailed: -0.46 };

export const SUPPORT_WEIGHTS = {
  quick: {
    base: 5.37,
    quick: 0.82,
    covered: -2.93,
    leastCovered: -1.17,
    leastEchoed: 2.22,
    newWords: -0.37,
    newShare: 0.46,
    newNames: -0.31,
    hasFacts: 0.06,
    isRecord: 0.81,
    isExcerpt: 0,
    isLeadIn: 0,
    assertion: -0.95,
  },
  careful: {
    base: 5.02,
    quick: 0.41,
    covered: -1.95,
    leastCovered: -1.54,
    leastEchoed: 3.47,
    newWords: -0.51,
    newShare: 0.63,
    newNames: 0.08,
    hasFacts: -0.07,
    isRecord: -0.02,
    isExcerpt: 0,
    isLeadIn: 0,
    assertion: -1.26,
    entailed: 0.27,
    contradicted: -0.15,
  },
  doubt: 2.5,
};
