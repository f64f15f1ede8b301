const SOFTENER =
  /^(?:(?:unfortunately|sadly|honestly|happily|in fact|(?:well|oh)(?=,)|you'll be (?:glad|pleased|happy) to (?:hear|know)(?: that)?|(?:the )?good news is(?: that)?|however|also|additionally|and|but|so|just|actually|(?:to (?:check|confirm|be sure|clarify)|before i (?:go ahead|do(?: that| anything)?))(?=[,:])|what i can (?:tell you|say|confirm) is(?: that)?|in that case|of course(?=,)|sure(?=,)|therefore|thus|hence|alternatively|similarly|on the other hand|in (?:contrast|short|general)|we can (?:infer|conclude|see|understand) that|it(?:'s| is) clear that|it can be (?:inferred|concluded) that|overall|finally|furthermore|moreover|in (?:summary|conclusion|addition(?=,))|please note(?: that)?|note(?: that|(?=:))|it(?:'s| is) (?:also )?(?:important to note|worth noting) that|good news|i(?:'m| am) afraid(?: that)?|(?:according to|based on) (?:the|our) (?:\w+ )?information(?: provided| given| i have)?)\b[,:]? )+/i;
const SALUTATION = /^(?:Hi|Hello|Hey|Dear)(?: there| [A-Z][a-z]+\.?){1,2}, /;
/** After "and", these start a clause. A noun does so only if a verb follows: not in "the safety of others". */
const SUBJECT =
  "(?:(?:i|we|you|it|they|there|this|that|please|no)\\b|(?:the|your|our|an?)(?= (?:(?!(?:of|for|to|in|that|which) )\\S+ ){1,4}(?:is|are|was|were|has|have|can|will|must|may|should|does|\\w+n't|we|\\w+(?:s|ed)(?= (?!of\\b|for\\b|and\\b)))\\b))";
const JOINT = new RegExp(
  `; | [-–—] |,? but (?!not\\b)|, (?:so|though|although|however,?) |,?(?<!\\bboth [^,]{1,60}) and (?!a half)(?=${SUBJECT} \\S+ \\S)|, and (?=(?:\\S+ ){1,3}(?:is|are|costs?|can|will|must|takes?) )|(?<=\\b(?:sorry|thanks|thank you|hello|hi|sure|certainly|of course|worry|worries|problem|questions?|else)), |, and (?=i'm |i'd |thank you |fingers crossed )|, (?:as|because|since) (?=nothing i\\b|my (?:notes|information)\\b)|(?<=\\b(?:worry|worries|news)): `,
  'i',
);

/** A sentence's clauses, without softeners such as "Unfortunately". */
export function clausesIn(sentence: string): string[] {
  const parts = sentence.replace(SALUTATION, '').split(JOINT);
  return parts.map((part) => part.trim().replace(SOFTENER, '')).filter((clause) => /[\p{L}\p{N}]/u.test(clause));
}
