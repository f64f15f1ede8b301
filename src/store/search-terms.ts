import { hash } from 'node:crypto';
import { stemmer } from 'stemmer';
import { isRecord } from '../core/record.js';
import { maskSensitive } from '../judges/rules/sensitive/find.js';
import type { RunQuery, StoredRun } from './run.js';
import type { Wanted } from './sql/term-index.js';

// Both databases index the very same terms, so a search means the same on each. Terms are stored: any change to how
// they are made needs a migration that makes them again.

// Together these keep a run's terms within the 1 MB of a PostgreSQL text vector.
const MAX_WORDS = 3000;
const MAX_WORD_LENGTH = 40;
const MAX_METADATA_VALUES = 200;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}`;
/** A word; or, in a script whose words run together, one character with a look at the next. */
const WORD = new RegExp(
  String.raw`[${UNSPACED}](?=([${UNSPACED}])?)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]){1,${MAX_WORD_LENGTH}}`,
  'gu',
);
/** Accents, invisible characters and the commas between thousands. */
const IGNORED = /[\u0300-\u036f]|\p{Cf}|(?<=\d),(?=\d{3}\b)/gu;

/** A word that only reviewers may find. A caller could otherwise learn a refused draft by searching for its words. */
const hidden = (word: string): string => `_${word}`;
const field = (name: string, value: unknown): string =>
  `__${hash('sha1', JSON.stringify([name, String(value)])).slice(0, 16)}`;

/** What finds a run, made of its text as it is stored, and so masked. */
export function termsOf(run: StoredRun): string[] {
  const { owner, policy, status, version, request, served, drafts } = run;
  // A reviewer's edit is stored as it was written, since it must reach the customer.
  const answer = served && served.attempt === undefined ? maskSensitive(served.text) : served?.text;
  const asked = request.messages?.filter(({ role }) => role === 'user').map(({ content }) => content) ?? [];
  const words = wordsOf([answer, request.input, ...asked.reverse()]);
  const refused = served?.attempt === undefined ? wordsOf([drafts.at(-1)?.draft]) : [];
  return [
    ...words,
    ...[...refused].filter((word) => !words.has(word)).map(hidden),
    ...Object.entries({ owner, policy, version, status: indexed(status) }).flatMap(([name, value]) =>
      value === undefined ? [] : field(name, value),
    ),
    ...valuesOf(request.metadata ?? {}, 'metadata')
      .slice(0, MAX_METADATA_VALUES)
      .map(([name, value]) => field(name, value)),
  ];
}

/** What a query asks of the index. It has an empty entry, which nothing meets, if `q` holds no word. */
export function wantedBy({ q = '', metadata = {}, owner, policy, policies, status, version }: RunQuery): Wanted {
  const words = [...wordsOf([q])].map((word) => (owner === undefined ? [word, hidden(word)] : [word]));
  return [
    ...(words.length === 0 && q.trim() !== '' ? [[]] : words),
    ...Object.entries(metadata).map(([name, value]) => [field(`metadata.${name}`, value)]),
    ...Object.entries({ owner, policy, version, status: status && indexed(status) }).flatMap(([name, value]) =>
      value === undefined ? [] : [[field(name, value)]],
    ),
    ...(policies ? [policies.map((name) => field('policy', name))] : []),
  ];
}

/** A run is indexed again when it ends or is decided, but not when a worker starts it. */
function indexed(status: StoredRun['status']): string {
  return status === 'RUNNING' ? 'QUEUED' : status;
}

function wordsOf(texts: readonly (string | undefined)[]): Set<string> {
  const words = new Set<string>();
  for (const text of texts) {
    const plain = (text ?? '').normalize('NFKD').toLowerCase().replace(IGNORED, '').normalize('NFC');
    for (const [word, next] of plain.matchAll(WORD)) {
      if (words.size >= MAX_WORDS) break;
      words.add(word);
      if (next) words.add(word + next);
    }
  }
  return new Set([...words].map((word) => (/^[a-z]+$/.test(word) ? stemmer(word) : word)));
}

/** Each plain value by its dotted name. Every item of a list has the list's name. */
function valuesOf(value: unknown, name: string): [string, unknown][] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesOf(item, name));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, inner]) => valuesOf(inner, `${name}.${key}`));
  return [[name, value]];
}
