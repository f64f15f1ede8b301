// Each run has texts of its own, so that no cache helps. They hold dates, amounts and long numbers, which masking must
// look at.
const TERMS =
  'Returns take 14 days from the day on which the parcel reaches our warehouse at 27 Mill Lane. Items bought after ' +
  '2024-03-01 for more than $49.90 are sent back free of charge, and the refund goes to the original means of payment. ';

const filled = (start, length) => start.padEnd(length, TERMS);

export const requestFor = (index) => ({
  input: `How long does the return of order ${10_000_000 + index} take?`,
  evidence: [filled(`Order ${10_000_000 + index} was delivered. `, 3000)],
});

export const answerFor = (index) => filled(`Your case has the number ${20_000_000 + index}. `, 1500);
