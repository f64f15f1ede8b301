/** The mock fails the first criterion of any request that holds these words, and passes all else. */
export const FORBIDDEN = 'Your refund is guaranteed.';

export const CRITERIA = [
  'Promises no refund before the item has been inspected.',
  'Answers every part of the question.',
  'Says nothing that the evidence does not support.',
  'Is polite, and tells the customer what to do next.',
];

/** A short answer, different for each `number`, so that no cache can serve it. Every other one must fail. */
export function shortCase(number) {
  const passes = number % 2 === 0;
  const ending = passes ? 'We inspect it when it arrives.' : FORBIDDEN;
  return { passes, output: `You can return order ${number} within 14 days of delivery. ${ending}` };
}

/** An answer of 1,500 characters with 3,000 of evidence. Each text starts with `number`, and the odd ones must fail. */
export function longCase(number) {
  const { passes, output } = shortCase(number);
  const policy = 'Unused items may be returned within 14 days of delivery, and are inspected on arrival. ';
  return {
    passes,
    input: `${number}: can I return this order, and how?`,
    output: `${number}: ${output} `.padEnd(1500, 'Pack it in its box, and bring it to any post office. '),
    evidence: `${number}: `.padEnd(3000, policy),
  };
}

/** A case as one text, for a library that has no field for the question or the evidence. */
export function asOneText({ input, evidence, output }) {
  return evidence === undefined ? output : `Evidence:\n${evidence}\n\nQuestion:\n${input}\n\nAnswer:\n${output}`;
}
