import { figuresIn } from './figures.js';
import { contentWords, lacking, plain } from './words.js';

const KIND = '(?:passage|document|source|article|context|text|information)s?';
const NUMBERS = '\\d{1,2}(?:(?:,|, and| and| &|-) ?(?:passage )?\\d{1,2}){0,5}';
const SOURCE = `(?:(?:(?:all |both )?(?:of )?(?:the|these|our) )?(?:(?:provided|given|available|above|three|first|second|third) ){0,2}${KIND}(?: ${NUMBERS})?(?: (?:provided|given|available|above|i have|you provided))?)`;
const SOURCES = `${SOURCE}(?: (?:in|from) ${SOURCE})?`;
const SAYS = '(?:state|add|mention|suggest|say|note|explain|indicate|describe|highlight|recommend|advise)s?';
const SAID = '(?:mentioned|stated|described|noted|suggested|outlined|explained|indicated|shown|seen|per)';
const POINTERS = [
  ` ?[([](?:(?:see|from|source:|refer to|according to|(?:as )?${SAID} in) )?(?:passage|document|source)s? ${NUMBERS}[)\\]]`,
  ` ?\\[${NUMBERS}\\]`,
  `(?:^|,? )(?:according to|based on|as ${SAID}(?: in| by)?) ${SOURCES}(?:[,:]|(?=[.!]?$))`,
  `^(?:in |from )?(?:passage|document|source) ${NUMBERS}[,:]`,
  `\\b(?:(?:the|these) (?:provided |given )?(?:passage|document)s?|passages? ${NUMBERS}) (?:also )?${SAYS} that\\b`,
  `^step \\d{1,2}[:.]`,
].map((pattern) => new RegExp(pattern, 'gi'));

/** A sentence without its pointers to the evidence, such as "(Passage 2)", which the evidence never holds itself. */
export function withoutAttribution(sentence: string): string {
  return POINTERS.reduce((text, pointer) => text.replace(pointer, '').trim(), sentence);
}

const FRAMING = contentWords(`answer question brief briefly summary steps step follow following below instructions guide
  general main key several few various include includes including ways tips example examples points list information
  details overview note differences factors reasons benefits options methods use using make try take based provided
  given passages follows ingredients recipe directions consider additional other two three four five types kinds contribute`);

const COUNT = /\b(?:two|three|four|five)(?= (?:\w+ )?(?:steps|ways|types|kinds|tips|reasons|options|factors)\b)/;

/** Whether a clause only announces what follows, in the request's own words: "Here is how to reset a password:". */
export function isLeadIn(clause: string, requestWords: ReadonlySet<string>): boolean {
  const text = plain(clause);
  if (!text.endsWith(':') || figuresIn(text.replace(COUNT, '')).size > 0) return false;
  // "The three main causes are:" is completed, and so checked, by what follows.
  const isOpenEnded = /\b(?:is|are|includes?|including|as follows|the following):$/.test(text) && !/, /.test(text);
  if (isOpenEnded) return lacking(contentWords(text), FRAMING, requestWords).length <= 1 && !/\bfree\b/.test(text);
  // A heading such as "Returns are free:" may repeat the request and still assert it.
  const opens = /^(?:here(?:'s| is| are)|to|how to|the following)\b/.test(text);
  return lacking(contentWords(text), FRAMING, opens ? requestWords : FRAMING).length === 0;
}
