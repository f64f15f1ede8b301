// Fitted for the embedded checker by scripts/grounded/fit.mjs. Each is in log odds of support.

/** For any answer. */
export const GROUNDED_WEIGHTS = {
  base: -1.88,
  entailed: 0.52,
  newPhrase: -0.61,
  newNames: -0.86,
  firstPerson: -1.62,
  aboutSources: 0.57,
  length: -0.12,
  answerLength: 0.76,
  answerNewWords: -0.67,
  answerCopied: 1.17,
  evidenceLength: 0.21,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
};

/** For the short answers of the support preset, where each clause stands alone. */
export const SUPPORT_WEIGHTS = {
  base: 3.74,
  entailed: 0.65,
  entailedByClosest: 0.3,
  length: -1,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
  echoesRequest: -1.5,
};
