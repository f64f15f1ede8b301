import { plain } from './words.js';

const PHRASE =
  '(?:hi|hello|hey|hiya)(?: there| again)?|good (?:morning|afternoon|evening|night)|how are you(?: doing| today)?|' +
  '(?:many )?(?:thanks|thank you|thx|cheers)(?: (?:so|very) much| a lot| again)?(?: for (?:the|your) help)?|' +
  '(?:good)?bye|see you|have a (?:good|great|nice|lovely) (?:day|evening|weekend|one)|' +
  "that(?:'s| is) (?:all|great|helpful)|that helps|got it";
/** Alone, these may agree to something that was offered. */
const FILLER = 'ok|okay|great|perfect|and';
const SMALL_TALK = new RegExp(`^(?:(?:${FILLER}) )*(?:${PHRASE})(?: (?:${PHRASE}|${FILLER}))*$`);
const LONGEST = 100;

/** Whether a request only greets, thanks or takes leave, so that it asks for nothing. */
export function isSmallTalk(request: string): boolean {
  return (
    request.length <= LONGEST &&
    SMALL_TALK.test(
      plain(request)
        .replace(/[^\p{L}\p{N}']+/gu, ' ')
        .trim(),
    )
  );
}
