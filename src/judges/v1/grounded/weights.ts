// Fitted for the embedded checker by scripts/grounded/fit.mjs of the first release. Each is in log odds of support.

/** For any answer. */
export const GROUNDED_WEIGHTS = {
  base: -1.99,
  entailed: 0.49,
  newNames: -0.71,
  firstPerson: -1.95,
  length: -0.27,
  answerLength: 0.82,
  answerNewWords: -0.9,
  answerCopied: 1.26,
  evidenceLength: 0.12,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
};

/** For the short answers of the support preset, where each clause stands alone. */
export const SUPPORT_WEIGHTS = {
  base: 3.61,
  entailed: 0.66,
  entailedByClosest: 0.31,
  dropsNot: -1.5,
  swapsFigure: -1.5,
  invented: -10,
  echoesRequest: -1.5,
  length: -1,
};
