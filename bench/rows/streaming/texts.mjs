export const TOKEN_MS = 25;
export const JUDGE_MS = 300;

/** A word or a mark is one token, which makes about twelve a sentence. */
export const SENTENCES = [
  'You can return the lamp within 30 days of its delivery.',
  'Please pack it in the box in which it came.',
  'The return label costs $6, which we take off the refund.',
  'You can print the label from the page of your order.',
  'Any post office will take the parcel from you.',
  'Keep the receipt until the refund has reached your account.',
  'We check each lamp on the day on which it arrives.',
  'The refund then takes 5 days to reach your card.',
  'If the lamp was damaged, the return is free.',
  'Write to us again if anything is still unclear.',
];

export const ANSWER = SENTENCES.join(' ');
