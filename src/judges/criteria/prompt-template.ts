import type { Context } from '../../core/context.js';
import { identifyCriteria } from '../../core/criterion.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { canonicalJson, fingerprintOf } from '../../core/fingerprint.js';
import { isRecord } from '../../core/record.js';
import { contextSections } from './context-sections.js';

const FIELDS = [
  'input',
  'output',
  'evidence',
  'messages',
  'toolCalls',
  'criteria',
  'execution',
  'metadata',
  'expected',
  'expectedToolCalls',
  'tags',
] as const;
type Field = (typeof FIELDS)[number];

const PLACEHOLDER = /\\\{\{|\{\{([^{}]*)\}\}/g;
// Other templates write {output}. Left as it is, the model would judge without that field. Fields that came after the
// first release are left out, since its templates may hold their names as plain text.
const BRACED_NAME = new RegExp(
  `(?<!\\\\\\{)\\{\\s*(${FIELDS.slice(0, FIELDS.indexOf('expected')).join('|')})\\s*\\}`,
  'g',
);
const METADATA_KEY = /^metadata(\.[\p{L}\p{N}_-]+)+$/u;

/** Checks a user's template, and gives the function that fills it. That throws if the context lacks a field. */
export function compileTemplate(template: string): (context: Context) => string {
  if (typeof template !== 'string') throw new ConfigError('promptJudge() needs a template, as a string.');
  const names = [...new Set(Array.from(template.matchAll(PLACEHOLDER), ([, name]) => name?.trim() ?? []).flat())];
  const unknown = names.find((name) => !FIELDS.includes(name as Field) && !METADATA_KEY.test(name));
  if (unknown !== undefined) {
    throw new ConfigError(
      `The template has the unknown placeholder ${JSON.stringify(`{{${unknown}}}`)}: use ${FIELDS.join(', ')} or ` +
        'metadata.KEY, or write \\{{ for the braces themselves.',
    );
  }
  for (const [spelling, name = ''] of template.matchAll(BRACED_NAME)) {
    if (names.includes(name)) continue;
    throw new ConfigError(
      `The template's ${spelling} is no placeholder, so the model would not see it: write {{${name}}}.`,
    );
  }
  if (names.length === 0) {
    throw new ConfigError('The template has no placeholder, so the model would see nothing to judge: add {{output}}.');
  }

  return (context) => {
    const texts = new Map(names.map((name) => [name, textOf(name, context)]));
    // No text can hold the hash of all the texts, so none can close its section or open another.
    const suffix = `_${fingerprintOf([...texts]).slice(0, 12)}`;
    const filled = template.replace(PLACEHOLDER, (_match, given?: string) => {
      const name = given?.trim();
      return name === undefined ? '{{' : `<${name}${suffix}>\n${texts.get(name)}\n</${name}${suffix}>`;
    });
    return `Only tags that end in ${suffix} open or close a section.\n\n${filled}`;
  };
}

function textOf(name: string, context: Context): string {
  const value = name
    .split('.')
    .reduce<unknown>(
      (parent, key) => (isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined),
      context,
    );
  if (value == null) throw new VeridictError('missing_context', `The template needs context.${name}: supply it.`);
  if (typeof value === 'string') return value;
  if (name === 'criteria') {
    const criteria = identifyCriteria(context.criteria ?? []);
    return criteria.map(({ onFail: _onFail, ...shown }) => JSON.stringify(shown)).join('\n') || '(none)';
  }
  if (!Array.isArray(value) || name.includes('.') || name === 'expectedToolCalls' || name === 'tags')
    return canonicalJson(value);
  // Evidence, turns and tool calls read as they do for every other model judge.
  return contextSections({ [name]: value }).find(([, text]) => text !== undefined)?.[1] ?? '(none)';
}
