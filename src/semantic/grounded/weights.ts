// Fitted for the embedded checker by scripts/grounded/fit.mjs. Each is in log odds of support.

/** For any answer. */
export const GROUNDED_WEIGHTS = {
  base: -2.1,
  entailed: 0.51,
  newPhrase: -0.26,
  newNames: -1.04,
  firstPerson: -1.38,
  aboutSources: 0.49,
  length: -0.19,
  answerLength: 0.68,
  answerNewWords: -0.8,
  answerCopied: 1.56,
  evidenceLength: 0.27,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
};

/** For the short answers of the support preset, where each clause stands alone. */
export const SUPPORT_WEIGHTS = {
  base: 4.9,
  entailed: 0.55,
  entailedByClosest: 0.49,
  newWords: -0.47,
  length: -1.99,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
};
