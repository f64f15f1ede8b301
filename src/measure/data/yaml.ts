import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
  visit,
} from 'yaml';
import { messageOf } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { type Columns, LIST_NAMES } from './columns.js';
import { dataError, type Entry, type Place, quoted } from './entry.js';
import { exportedRows } from './exports.js';
import { type Text, wholeText } from './text.js';

const MAX_MIB = 16;
const MAX_ALIASES = 100_000;
const TYPED = /^(?:toolCalls|expectedToolCalls|metadata)$/;

/** YAML: a list of rows, a map that holds such a list, or one row a document. */
export async function* yamlEntries(text: Text, columns: Columns): AsyncGenerator<Entry> {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(await wholeText(text, MAX_MIB), {
    lineCounter,
    merge: true,
    prettyErrors: false,
  });
  const placeAt = (offset = 0): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  const placeOf = (node: unknown): Place => placeAt(isNode(node) ? node.range?.[0] : 0);
  const fault = (node: unknown, problem: string): Error => dataError(text.name, placeOf(node), problem);

  for (const document of documents) {
    const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    if (error)
      throw dataError(
        text.name,
        placeAt(error.pos[0]),
        `${error.message}: indent with spaces, and put text that holds ": " in quotes.`,
      );
    keepAsWritten(document, columns, fault);
    linkAliases(document);
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (thrown) {
      throw fault(
        document.contents,
        `${messageOf(thrown)}: put text that starts with * in quotes, or use fewer aliases.`,
      );
    }
    let node: unknown = document.contents;
    if (isMap(node) && isRecord(value)) {
      const record = value;
      const [list, second] = Object.keys(record).filter(
        (name) => LIST_NAMES.includes(name.toLowerCase()) && Array.isArray(record[name]),
      );
      if (second) throw fault(node, `Both "${list}" and "${second}" could be the rows: keep one.`);
      for (const key of list ? [list] : (exportedRows(record, columns) ?? [])) {
        [node, value] = [isMap(node) ? node.get(key, true) : node, (value as Record<string, unknown>)[key]];
      }
    }
    for (const [at, row] of (Array.isArray(value) ? value : [value]).entries()) {
      if (row == null) continue;
      const own = isSeq(node) ? node.items[at] : node;
      if (!isRecord(row)) throw fault(own, `A row must be a map, such as "output: ...", not ${quoted(row)}.`);
      const names = Object.keys(row);
      const place = (index = -1): Place => placeOf((isMap(own) && own.get(names[index], true)) || own);
      yield { names, values: Object.values(row), place };
    }
  }
}

/** The parser searches the whole document for each alias, which is quadratic when rows share an anchor. */
function linkAliases(document: Document): void {
  const anchors = new Map<string, Node>();
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) return void (node.anchor && anchors.set(node.anchor, node));
      const source = anchors.get(node.source);
      const resolve = node.resolve.bind(node);
      // The parser's own look-up still runs, over this one anchor, since it also refuses aliases that multiply.
      node.resolve = (whole, context) =>
        context ? resolve(whole, { ...context, aliasResolveCache: source ? [source] : [] }) : (source as never);
    },
  });
}

/** YAML would read 0042 as 42, 1.50 as 1.5 and "Order #12" as "Order". Only tool calls and metadata keep their types. */
function keepAsWritten(document: Document, columns: Columns, fault: (node: unknown, problem: string) => Error): void {
  visit(document, {
    Scalar(key, node, path) {
      if (key === 'key' || node.type !== 'PLAIN') return;
      if (node.comment && /^\S/.test(node.comment)) {
        throw fault(
          node,
          `YAML takes ${quoted(`#${node.comment}`)} for a comment: put the text in quotes, or a space after #.`,
        );
      }
      if (node.value === null || typeof node.value === 'string') return;
      const isTyped = path.some(
        (step) => isPair(step) && isScalar(step.key) && TYPED.test(columns.fieldOf(String(step.key.value)) ?? ''),
      );
      if (!isTyped) node.value = node.source;
    },
  });
}
