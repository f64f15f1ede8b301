import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseSync } from 'vite';

/** A top-level name of an emitted .d.ts file. Overloads, and a class with its interface, are one. */
export interface Declaration {
  readonly name: string;
  readonly file: string;
  /** Without comments, `export` or `declare`. */
  text: string;
  isValue: boolean;
  readonly mentions: Reference[];
}

/** A name in a file. Where `from` is set, it is that module's export. */
interface Reference {
  readonly name: string;
  readonly from?: string;
}

interface Module {
  readonly declared: Map<string, Declaration>;
  readonly imported: Map<string, Reference>;
  readonly exported: Map<string, Reference>;
  /** `declare module` and `declare global` blocks. */
  readonly augmentations: Declaration[];
}

const modules = new Map<string, Module>();

function moduleAt(file: string): Module {
  const known = modules.get(file);
  if (known) return known;
  const source = readFileSync(file, 'utf8');
  const { program, comments, errors } = parseSync(file, source);
  if (errors[0]) throw new Error(`${file} cannot be parsed: ${errors[0].message}`);
  const module: Module = { declared: new Map(), imported: new Map(), exported: new Map(), augmentations: [] };
  modules.set(file, module);

  const textOf = ({ start, end }) =>
    comments
      .filter((comment) => comment.start >= start && comment.end <= end)
      .reduceRight(
        (text, comment) => text.slice(0, comment.start - start) + text.slice(comment.end - start),
        source.slice(start, end),
      )
      .replace(/^declare /, '')
      .replace(/import\((['"])\.[^)]*\)\./g, '')
      .split(/\r?\n/)
      .filter((line) => line.trim() !== '')
      .map((line) => line.replace(/^ +/, (indent) => ' '.repeat(indent.length / 2)).trimEnd())
      .join('\n');

  for (const statement of program.body) {
    const from = statement.source?.value;
    for (const { type, local, imported, exported } of statement.specifiers ?? []) {
      if (type === 'ExportSpecifier') module.exported.set(exported.name, { name: local.name, from });
      else module.imported.set(local.name, { name: imported?.name ?? 'default', from });
    }
    const node = statement.declaration ?? statement;
    const id = node.id ?? node.declarations?.[0].id;
    if (!id) continue;
    const name = id.name ?? id.value;
    const isValue = !/^TS(Interface|TypeAlias|Module)Declaration$/.test(node.type);
    const found = { name, file, text: textOf(node), isValue, mentions: mentionsIn(node) };
    const earlier = module.declared.get(name);
    if (node.type === 'TSModuleDeclaration') module.augmentations.push(found);
    else if (!earlier) module.declared.set(name, found);
    else {
      earlier.text += `\n${found.text}`;
      earlier.isValue ||= isValue;
      earlier.mentions.push(...found.mentions);
    }
    if (statement.declaration) module.exported.set(name, { name });
  }
  return module;
}

function mentionsIn(node): Reference[] {
  if (typeof node !== 'object' || node === null) return [];
  const { type, typeName, exprName, superClass, expression, qualifier, source } = node;
  const leftmost = (name) => name.name ?? leftmost(name.left ?? name.object);
  const named = typeName ?? exprName ?? superClass ?? (/Heritage|Implements/.test(type) ? expression : undefined);
  const own = named && named.type !== 'TSImportType' ? [{ name: leftmost(named) }] : [];
  const inline = type === 'TSImportType' && qualifier ? [{ name: leftmost(qualifier), from: source.value }] : [];
  return [...own, ...inline, ...Object.values(node).flatMap(mentionsIn)];
}

/** A declaration of ours, the name of the package that declares it, or nothing for a global or a type parameter. */
function lookUp(file: string, { name, from }: Reference): Declaration | string | undefined {
  if (from === undefined) {
    const { declared, imported } = moduleAt(file);
    const source = imported.get(name);
    return declared.get(name) ?? (source && lookUp(file, source));
  }
  if (!from.startsWith('.')) return `${name} from '${from}'`;
  const other = resolve(dirname(file), from).replace(/\.js$/, '.d.ts');
  const exported = moduleAt(other).exported.get(name);
  if (!exported) throw new Error(`${file} names ${name}, which ${other} does not declare. Is it marked @internal?`);
  return lookUp(other, exported);
}

/** What an entry point's .d.ts file exports, by the exported name. */
export function exportsOf(file: string): Map<string, Declaration> {
  return new Map([...moduleAt(file).exported].map(([name, to]) => [name, lookUp(file, to) as Declaration]));
}

export function augmentationsOf(file: string): Declaration[] {
  return moduleAt(file).augmentations;
}

/** The declarations that one names. Those of other packages are strings. */
export function mentionedBy({ file, mentions }: Declaration): (Declaration | string)[] {
  return mentions.flatMap((mention) => lookUp(file, mention) ?? []);
}

/** `roots`, and all that they name at any depth. */
export function reachableFrom(roots: Iterable<Declaration>): Set<Declaration | string> {
  const reached = new Set<Declaration | string>(roots);
  for (const each of reached) if (typeof each !== 'string') for (const next of mentionedBy(each)) reached.add(next);
  return reached;
}
