export interface Span {
  readonly start: number;
  readonly end: number;
}

const FENCE = /^[ \t>]{0,12}(`{3,}(?=[^`\n]*$)|~{3,})/gm;
const INLINE_CODE = /(?<!`)(`{1,3})(?!`)[^\n]{1,1000}?(?<!`)\1(?!`)/g;
const TARGET = String.raw`\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}\)`;
const LINK = new RegExp(String.raw`!?\[((?:[^[\]\n]|\[[^[\]\n]{0,40}\]){0,500})\](?:${TARGET}|\[[\w -]{0,40}\])`, 'g');
const LINE_MARK = /^[ \t]{0,12}(?:> ?){0,8}(?:#{1,6} |[-*+•] (?:\[[ xX]\] )?)?/gm;
const EMPHASIS =
  /(\*\*|~~)(?=\S)([^\n]{1,500}?)(?<=\S)\1|(?<![\w\\])(__|[*_])(?=[^\s*_])([^\n]{1,500}?)(?<=\S)\3(?!\w)/g;
const TAG = /<\/?(?:b|i|u|s|em|strong|mark|code|kbd|span|a)(?: [^<>\n]{0,500})?>|<(https?:[^<>\s]{1,2000})>/gi;
const ENTITY = /&(?:#(\d{1,6})|#x([\da-f]{1,5})|([a-z]{2,6}));/gi;
const ENTITIES = new Map(
  Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', shy: '' }).concat(
    ['lsquo', 'rsquo'].map((name) => [name, "'"]),
    ['ldquo', 'rdquo'].map((name) => [name, '"']),
    ['ndash', 'mdash'].map((name) => [name, '-']),
  ),
);

const NUMBERS = String.raw`\d{1,3}(?:(?:[,;] ?| ?[-–] ?)\d{1,3}){0,9}`;
/** `doc2`, `Source: 3`: a short name for the kind of source, before its numbers. */
const NAME = '[A-Za-z]{1,12}(?:[ _-](?:id|ID))?[:.]?[ _#-]?';
const NAMED = `(?:${NAME})?${NUMBERS}(?:[,;] ?${NAME}${NUMBERS}){0,9}`;
const PAGE = String.raw`(?:, ?(?:pp?\.|pages?|§) ?\d{1,4}(?:[-–]\d{1,4})?)?`;
const CITATION = new RegExp(
  [
    String.raw`\[\[\^?${NAMED}\]\]`,
    String.raw`\[\^[\w-]{1,30}\]`,
    String.raw`\[(?:#\d\d?| ${NUMBERS} )\]`,
    String.raw`\\?\[†?${NAMED}${PAGE}(?:†[^[\]\n]{0,60})?\\?\]`,
    String.raw`\((?=[A-Za-z]{3})${NAMED}${PAGE}\)`,
    String.raw`[[(](?:[Ss]ources?|[Cc]itation|[Cc]ite): [^[\]()\n$€£%]{1,120}[\])]`,
    String.raw`【(?:[^【】†\n]{0,40}†[^【】\n]{0,80}|[^【】\d\n$€£¥￥]{0,10}\d{1,3}(?:[,:-] ?\d{1,3}){0,9})】|［${NUMBERS}］|〔${NUMBERS}〕`,
    String.raw`<sup>[[(]?${NUMBERS}[\])]?</sup>|\^\[?${NUMBERS}\]?\^`,
    String.raw`</?(?:cite|citation|ref|source|co)\b[^<>\n]{0,200}>`,
    // ChatGPT's marks, between characters for private use or without them.
    String.raw`\ue200[^\ue200\ue201\n]{1,200}\ue201|:?contentReference\[oaicite:\d{1,3}\](?:\{index=\d{1,3}\})?`,
    String.raw`\b(?:(?:file)?cite)?(?:turn\d{1,3}[a-z]{3,12}\d{1,3})+`,
  ]
    .map((mark) => `(?:${mark})`)
    .join('|'),
  'g',
);
const ANCHOR = /\(#[^()\s]{0,200}\)/y;
/** In brackets these are as likely a placeholder, a link's text or an identifier. */
const NAMES_A_SOURCE =
  /^(?:[a-z]|doc(?:ument)?s?|sources?|src|refs?|references?|cite|citations?|oaicite|passages?|chunks?|context|ctx|web|results?|notes?|footnote|pages?|pp|evidence|snippet|file|id)(?:id)?$/i;

/** Fenced blocks with their fences, and inline code with its backticks, in order. An open fence runs to the end. */
export function codeSpans(text: string): Span[] {
  if (!text.includes('`') && !text.includes('~~~')) return [];
  const spans: Span[] = [];
  const addInline = (from: number, to: number): void => {
    for (const { 0: code, index } of text.slice(from, to).matchAll(INLINE_CODE)) {
      spans.push({ start: from + index, end: from + index + code.length });
    }
  };
  let from = 0;
  let open: string | undefined;
  for (const { 0: line, 1: fence = '', index } of text.matchAll(FENCE)) {
    if (open === undefined) {
      addInline(from, index);
      [open, from] = [fence, index];
    } else if (fence.startsWith(open)) {
      spans.push({ start: from, end: index + line.length });
      [open, from] = [undefined, index + line.length];
    }
  }
  if (open === undefined) addInline(from, text.length);
  else spans.push({ start: from, end: text.length });
  return spans;
}

/** The one of these ordered spans that holds a place. */
export function spanAt<T extends Span>(spans: readonly T[], index: number): T | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle] as T).end <= index) low = middle + 1;
    else high = middle;
  }
  const span = spans[low];
  return span && span.start <= index ? span : undefined;
}

/** Marks that point to a source, such as `[1]`, `[^note]`, `[doc2]` and `[[3]](#cite-3)`. A web address is no part. */
export function citationMarks(text: string): Span[] {
  const marks: Span[] = [];
  for (const { 0: mark, index } of text.matchAll(CITATION)) {
    const isNamed = /^\\?[[(](?!\^|(?:source|cit)[a-z]*: )/i.test(mark);
    const names = isNamed ? (mark.replace(/†.*/, '').match(/[a-z]+/gi) ?? []) : [];
    if (!names.every((name) => NAMES_A_SOURCE.test(name)) || /\b(?:[a-z]|id|ref)\W{0,2}\d{3}/i.test(mark)) continue;
    ANCHOR.lastIndex = index + mark.length;
    marks.push({ start: index, end: index + mark.length + (ANCHOR.exec(text)?.[0].length ?? 0) });
  }
  return marks;
}

/** The text without its citation marks. */
export function withoutCitations(text: string): string {
  let [kept, from] = ['', 0];
  for (const { start, end } of citationMarks(text))
    [kept, from] = [kept + text.slice(from, start), Math.max(from, end)];
  return kept + text.slice(from);
}

/** The words that a reader sees once the Markdown is shown: no emphasis, link targets, bullets or escapes. */
export function withoutMarkdown(text: string): string {
  let [shown, from] = ['', 0];
  for (const { start, end } of codeSpans(text)) {
    // Escaped, code comes through the steps below as it is.
    const code = text.slice(start, end).replace(/^[ \t>]{0,12}(?:`{3,}|~{3,})[\w+-]*$|^`+|`{1,12}$/gm, '');
    shown += text.slice(from, start) + code.replace(/[\\*_~[<&#>+-]/g, (mark) => `&#${mark.charCodeAt(0)};`);
    from = end;
  }
  const unemphasised = (some: string): string => some.replace(EMPHASIS, '$2$4');
  const prose = (shown + text.slice(from))
    .replace(/\\([!-/:-@[-`{-~])/g, (_, mark: string) => `&#${mark.charCodeAt(0)};`)
    .replace(LINE_MARK, '')
    .replace(LINK, '$1')
    .replace(/<br ?\/?>/gi, '\n')
    .replace(TAG, '$1');
  return unemphasised(unemphasised(prose)).replace(ENTITY, (whole, decimal?: string, hex?: string, name?: string) =>
    name ? (ENTITIES.get(name) ?? whole) : String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal)),
  );
}
