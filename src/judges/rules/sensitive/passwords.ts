import { blocksIn } from '../../../text/blocks.js';
import { codeSpans, type Span, spanAt } from '../../../text/markdown.js';
import { each, matchesOf, type Steps } from '../../../text/steps.js';
import { isReal } from './credentials.js';
import { type Detector, matching } from './detector.js';

const NAME = '(?:pass(?:word|wd|phrase|code)|pwd|\\bpw\\b)';
const NAMED = new RegExp(NAME, 'i');
const MARKS = String.raw`["'*\x60]`;
const VALUE = String.raw`(?<open>${MARKS}{0,3})(?<secret>[^\s"'\x60*=|<>][^\s"'\x60]{3,200}[^\s"'\x60*.,;:)|])`;
/** Whose password it is: "for the guest network", "(temporary)". */
const WHOSE = String.raw`(?: (?:for|of|on|to) (?:[^\s:=]{0,60}[^\s:=.,;!?] ){0,4}?[^\s:=]{0,60}[^\s:=.,;!?]| \([^()\n]{1,30}\)| (?:that|which|you|we|I)(?: (?!is )[a-z']{1,12}){1,4}?)?`;
const AUXILIARIES = String.raw`(?:'s\b| (?:has|have|had|been|was|is|will|would|should|be|now|still|just|remains|\w{1,20}ly)\b){1,5}`;
const SETS = `(?:(?:re)?set|changed?|updated?|defaults)`;
const GAP = String.raw`[ \t*]{0,5}(?:\r?\n){0,2}(?:\x60{3}\w{0,12}\r?\n)?[ \t]{0,8}`;

/** The ways to give a value after the word, each with the value in the group `secret`. */
const GIVEN = [
  `${NAME}${MARKS}{0,3}${WHOSE}(?:${AUXILIARIES})?(?: ?(?:=>|:=|[:=>→])| [-–—](?= ))${GAP}${VALUE}`,
  `${NAME}${MARKS}{0,3}${WHOSE}${AUXILIARIES} ${VALUE}`,
  `${NAME}${MARKS}{0,3}${WHOSE}(?:${AUXILIARIES})?(?<sets> ${SETS}) (?:back )?(?:to|as):?${GAP}${VALUE}`,
  String.raw`(?<sets>\b${SETS}) (?:\S{1,30} ){0,4}?${NAME}${WHOSE} (?:back )?(?:to|as):?${GAP}${VALUE}`,
  `${NAME}(?<bare> )${VALUE}`,
  String.raw`${NAME}(?<bare>, | \(|\*{0,2}\r?\n{1,2})${VALUE}(?=${MARKS}{0,3}(?:[,)\r\n]|$))`,
  String.raw`(?<!\S)${VALUE}(?<bare>)(?=${MARKS}{0,3} (?:as|is) (?:your|the|a) (?:[\w-]{1,12} ){0,2}${NAME}(?! [a-z]{5}))`,
].map((source) => new RegExp(source, 'gi'));
const IN_URL = /:\/\/[^\s:/@]{0,200}:(?<secret>[^\s/]{1,200})(?=@[\w[])/g;

const IN_COMMAND =
  /\b(?:mysql\w{0,8} [^\n]{0,200}?(?<= )-p['"]?|curl [^\n]{0,200}?(?<= )(?:-u|--user) ['"]?[^\s:]{1,64}:)(?<secret>[^\s'"`]{4,200})/g;
/** Quotes after "is", or in JSON, show that even plain words are the value. */
const IN_QUOTES = new RegExp(
  String.raw`${NAME}(?:${WHOSE}${AUXILIARIES}:?|":) ?"(?<secret>[^\s"<{$%][^"\n]{4,80})(?=")`,
  'gi',
);
/** A schema, a translation or a form says these of a password. */
const ABOUT_A_PASSWORD = /pass|pwd|secret|^string$|ed$|^in(?:valid|correct)$|[.!?]$|\d+ char/i;

/** These have digits, and a form of their own. */
const OTHER_FORM = new RegExp(
  [
    String.raw`^\d{1,3}[-–+](?:$|\d{1,3}\b|[a-z])|^\d{1,4}[-/.:]\d\d?(?:\b|[ap]m)`, // 12-character, a date, a time
    String.raw`^(?:sha|md|aes|rsa|pbkdf|hmac-sha|argon|base|utf|tls|chacha|blake)-?\d{1,4}(?:i?d?|[-/+][\w/+-]*)$|^1password$`,
    String.raw`^[\w$.:>-]*[([]|:\/\/|^~?\/[\w/]|@[\w.-]+\.[a-z]{2,}$`, // a call, a link, a path, an e-mail address
    String.raw`^[a-z\d]+-[a-z]{3,}ed$`, // 2FA-protected
    String.raw`^\$?\{|^%\w+%$`, // a variable
  ].join('|'),
  'i',
);
const EXPRESSION =
  /^\$[A-Z_][A-Z\d_]*$|^(?=.*(?:[Pp]ass|[Pp]wd|PASS|[Ss]ecret|env\.))[$a-z_]\w*(?:(?:\.|->)[A-Za-z_]\w*)+$/;
/** In these, unlike in programs, a value needs no quotes. */
const SETTINGS_FENCE =
  /^[\s>]*[`~]+(?:sh|bash|zsh|shell|console|env|dotenv|ini|conf|cfg|properties|ya?ml|te?xt|plaintext|dockerfile|xml)?\s/i;

function looksLikePassword(value: string): boolean {
  return value.length >= 6 && isReal(value) && /\d|[!@#$%^&]./.test(value) && !OTHER_FORM.test(value);
}

/** Values that a sentence, a setting or a command gives as a password. */
function* findGiven(text: string): Steps<Span[]> {
  if (!NAMED.test(text)) return [];
  const code = codeSpans(text);
  const isInProgram = (index: number): boolean => {
    const start = spanAt(code, index)?.start;
    const opening = start === undefined ? '' : text.slice(start, start + 60);
    return /^[\s>]*(?:```|~~~)/.test(opening) ? !SETTINGS_FENCE.test(opening) : /^`[^`]* = /.test(opening);
  };
  const spans: Span[] = [];
  for (const pattern of GIVEN) {
    yield* each(
      matchesOf(text, pattern),
      ({ 0: whole, index, groups: { secret: written = '', open = '', sets, bare } = {} }) => {
        const start = index + whole.length - written.length;
        const secret = written.replace(/<\/\w.*/, '');
        const end = start + secret.length;
        const isQuoted = /["'`]/.test(open);
        if (!isQuoted && (EXPRESSION.test(secret) || (isInProgram(index) && isInProgram(start) && /[:=]/.test(whole))))
          return;
        // In "is FIPS-140 certified" the word describes what follows it.
        if (/^[A-Z]{2,8}-\d{1,5}$/.test(secret) && /^ [a-z]{2,20}(?:ed|ant|ble)\b/.test(text.slice(end, end + 24)))
          return;
        if (bare !== undefined && !(/[a-z]/i.test(secret) && /\d/.test(secret))) return;
        const isWord = sets !== undefined && isQuoted && isReal(secret) && !OTHER_FORM.test(secret);
        if (isWord || looksLikePassword(secret)) spans.push({ start, end });
      },
    );
    yield;
  }
  return spans;
}

/** Cells in a column of passwords, or beside a row's heading that names one. */
function* findInTables(text: string): Steps<Span[]> {
  if (!NAMED.test(text) || !/[|\t,;<]/.test(text)) return [];
  const heading = new RegExp(String.raw`${NAME}\W{0,3}(?:\(.{1,30}\))?$`, 'i');
  const spans: Span[] = [];
  yield* each(blocksIn(text), (block) => {
    if (block.kind !== 'row' && block.kind !== 'heading') return;
    for (const [column, { name, value, start, end }] of block.cells.entries()) {
      const isNamed =
        heading.test(name.slice(-60)) || (column > 0 && heading.test(block.cells[0]?.value.slice(-60) ?? ''));
      if (!isNamed || /\s/.test(value) || !looksLikePassword(value)) continue;
      const at = start + text.slice(start, end).indexOf(value);
      spans.push(at < start ? { start, end } : { start: at, end: at + value.length });
    }
  });
  return spans;
}

export const PASSWORD_DETECTORS: readonly Detector[] = [
  matching(IN_URL, (password) => isReal(password) && !/^pass(?:word)?$/i.test(password)),
  matching(IN_COMMAND, (password) => looksLikePassword(password) && !EXPRESSION.test(password)),
  matching(IN_QUOTES, (password) => isReal(password) && !ABOUT_A_PASSWORD.test(password) && !OTHER_FORM.test(password)),
  findGiven,
  findInTables,
];
