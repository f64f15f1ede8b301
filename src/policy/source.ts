import { type Document, isCollection, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { ConfigError, messageOf } from '../core/errors.js';

export type Path = readonly PropertyKey[];

/** A `ConfigError` that already names its file and line. */
export class PolicyError extends ConfigError {}

/** A parsed YAML or JSON file that can say where each value stands. */
export interface Source {
  readonly value: unknown;
  error(path: Path, message: string): PolicyError;
}

const MAX_DEPTH = 64;
const QUOTE_IT = 'put text that holds ": " or starts with a symbol in quotes, and check the indentation';
const REMEDIES: Readonly<Record<string, string>> = {
  DUPLICATE_KEY: 'keep one of the two',
  TAB_AS_INDENT: 'indent with spaces',
  MULTIPLE_DOCS: 'keep one document in the file',
  BAD_DQ_ESCAPE: "double each backslash, or use 'single quotes'",
  RESOURCE_EXHAUSTION: `nest at most ${MAX_DEPTH} deep`,
};

export function parseSource(text: string, file: string): Source {
  const lineCounter = new LineCounter();
  const errorAt = (offset: number, message: string): PolicyError =>
    new PolicyError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
  // A warning is an unknown tag, whose text would be dropped.
  const problem = document.errors[0] ?? document.warnings[0];
  if (problem) {
    const remedy = REMEDIES[problem.code] ?? remedyFor(text);
    throw errorAt(problem.pos[0], `${problem.message.split(/[;\n]/)[0]}: ${remedy}.`);
  }
  visit(document, {
    Node(_key, node, ancestors) {
      const offset = node.range?.[0] ?? 0;
      if (ancestors.filter(isCollection).length > MAX_DEPTH) throw errorAt(offset, `Nest at most ${MAX_DEPTH} deep.`);
      if (isScalar(node) && node.type === 'PLAIN' && typeof node.value === 'string' && /^\d/.test(node.comment ?? '')) {
        throw errorAt(offset, `YAML reads "#${node.comment}" as a comment: put the whole text in quotes.`);
      }
    },
  });
  let value: unknown;
  try {
    value = document.toJS();
    // Refuses an alias to its own ancestor.
    JSON.stringify(value);
  } catch (thrown) {
    throw errorAt(0, `${messageOf(thrown).split('\n')[0]}: check the aliases, and quote text that starts with "*".`);
  }
  return { value, error: (path, message) => errorAt(offsetOf(document, path), message) };
}

function remedyFor(text: string): string {
  if (/^```/m.test(text)) return 'remove the ``` lines around it';
  if (/^\s*\/[/*]/m.test(text)) return 'write comments with #, since JSON has none';
  if (/:\u00a0|^ *\u00a0/m.test(text)) return 'replace the non-breaking spaces by plain ones';
  return /^\s*\{/.test(text) ? 'check the commas, quotes and brackets' : QUOTE_IT;
}

/** A policy that stands in no file. */
export function builtInSource(value: unknown): Source {
  return { value, error: (_path, message) => new PolicyError(message) };
}

/** Where the path's last key stands, or else its nearest ancestor that does. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}
