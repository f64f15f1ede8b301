// Writes docs/api.md from the doc comments of all that the entry points export. Run it with `npm run reference`.
// With --check it writes nothing, and exits with 1 if the page is not current.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseSync } from 'vite';

const PAGE = 'docs/api.md';
const checks = process.argv.includes('--check');
const modules = new Map();

/** A .d.ts file's declarations, and what its imports and exports stand for. Overloads share one declaration. */
function moduleAt(file) {
  if (modules.has(file)) return modules.get(file);
  const source = readFileSync(file, 'utf8');
  const { program, comments } = parseSync(file, source);
  const module = { file, source, comments, declared: new Map(), imported: new Map(), exported: new Map() };
  modules.set(file, module);
  for (const statement of program.body) {
    const from = statement.source?.value;
    for (const { local, imported, exported } of statement.specifiers ?? []) {
      if (exported) module.exported.set(exported.name, { name: local.name, from });
      else module.imported.set(local.name, { name: imported?.name, from });
    }
    const node = statement.declaration ?? statement;
    const name = (node.id ?? node.declarations?.[0].id)?.name;
    if (!name) continue;
    if (!module.declared.has(name)) module.declared.set(name, { name, module, nodes: [], doc: '' });
    const declaration = module.declared.get(name);
    declaration.nodes.push(node);
    declaration.doc ||= docOf(module, statement);
    if (statement.declaration) module.exported.set(name, { name });
  }
  return module;
}

function lookUp(module, { name, from }) {
  if (from === undefined) {
    return (
      module.declared.get(name) ?? (module.imported.has(name) ? lookUp(module, module.imported.get(name)) : undefined)
    );
  }
  if (!from.startsWith('.')) return undefined;
  const other = moduleAt(resolve(dirname(module.file), from).replace(/\.js$/, '.d.ts'));
  return other.exported.has(name) ? lookUp(other, other.exported.get(name)) : undefined;
}

function docOf({ source, comments }, node) {
  const comment = comments.findLast(({ end }) => end <= node.start);
  if (!comment?.value.startsWith('*') || source.slice(comment.end, node.start).trim() !== '') return '';
  return comment.value.replace(/^[ \t]*\*+ ?/gm, '').trim();
}

/** A node's source on one line, without comments. */
function codeOf({ source }, { start, end }) {
  return source
    .slice(start, end)
    .replace(/\/\*\*[\s\S]*?\*\/|\b(?:declare|readonly) |import\(['"][^)]*\)\./g, '')
    .replace(/\s+/g, ' ')
    .replace(/;( \}|$)/g, '$1')
    .trim();
}

/** Our own declarations that a node names. */
function mentionsOf(module, node) {
  if (typeof node !== 'object' || node === null) return [];
  const named = node.typeName ?? node.exprName ?? node.superClass ?? node.expression ?? node.qualifier;
  const found = named?.name && lookUp(module, { name: named.name, from: node.qualifier && node.source.value });
  return [...(found ? [found] : []), ...Object.values(node).flatMap((inner) => mentionsOf(module, inner))];
}

const code = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);
const bodyOf = (node) => node.body?.body ?? node.typeAnnotation?.members;
const isOptions = ({ name }) => name.endsWith('Options');
const isValue = ({ nodes }) => nodes.some(({ type }) => !/^TS(?:Interface|TypeAlias)Declaration$/.test(type));

function prose(doc) {
  const [text, ...examples] = doc.split(/^@example\s*/m);
  const paragraphs = text.split(/\n\s*\n/).map((paragraph) => paragraph.replace(/\s*\n\s*/g, ' ').trim());
  const shown = examples.map((example) => example.replace(/^```.*\n?/gm, '').trim());
  return [
    ...paragraphs,
    ...shown.map((one) => (one.includes('\n') ? `\`\`\`text\n${one}\n\`\`\`` : `Example: ${code(one)}`)),
  ];
}

/** The members of the object types that an alias joins, if any of them has a comment. */
function documentedMembers(module, type) {
  const members = (type?.types ?? [type]).flatMap((part) => part?.members ?? []);
  return members.filter((member) => docOf(module, member));
}

/** An interface of options that one function alone takes is listed under that function. */
function optionsOf(declaration, users) {
  if (declaration.nodes[0].type !== 'TSDeclareFunction') return [];
  return [...new Set(mentionsOf(declaration.module, declaration.nodes))].filter(
    (one) => isOptions(one) && one.nodes[0].body?.body && users.get(one).size === 1,
  );
}

/** One line for each member with a comment, and one for all the others. */
function membersOf({ module, nodes }) {
  const members = nodes
    .flatMap((node) => bodyOf(node) ?? documentedMembers(module, node.typeAnnotation))
    .filter(({ accessibility, key }) => accessibility !== 'private' && key?.type !== 'PrivateIdentifier')
    .map((member) => ({ text: code(codeOf(module, member)), said: prose(docOf(module, member)).join(' ') }));
  const plain = members.flatMap(({ text, said }) => (said ? [] : text));
  const lines = [plain.join(', '), ...members.flatMap(({ text, said }) => (said ? `${text} ${said}` : []))];
  return lines.filter(Boolean).map((line) => `- ${line}`);
}

function headsOf({ name, module, nodes }) {
  return nodes.flatMap((node) => {
    if (node.typeAnnotation?.members)
      return node.typeParameters ? code(name + codeOf(module, node.typeParameters)) : [];
    if (!node.body?.body) return code(codeOf(module, node).replace(/^function /, ''));
    const head = codeOf(module, { start: node.start, end: node.body.start });
    return head === `interface ${name}` ? [] : code(head.replace(/^interface /, ''));
  });
}

function section(declaration, options) {
  const parts = [declaration, ...options].flatMap((one) => [
    headsOf(one).join('<br>\n'),
    ...prose(one.doc),
    membersOf(one).join('\n'),
  ]);
  return [`### ${declaration.name}`, ...parts].filter(Boolean).join('\n\n');
}

function pageFrom(folder) {
  const { exports: targets } = JSON.parse(readFileSync('package.json', 'utf8'));
  const listed = new Set();
  const groups = Object.entries(targets)
    .filter(([, file]) => file.endsWith('.js'))
    .map(([subpath, file]) => {
      const module = moduleAt(join(folder, file.replace('./dist/', '').replace(/\.js$/, '.d.ts')));
      const all = [...module.exported.values()].map((reference) => lookUp(module, reference));
      return { title: `veridict${subpath.slice(1)}`, own: all.filter((one) => !listed.has(one) && listed.add(one)) };
    })
    .filter(({ own }) => own.length > 0);
  const undocumented = [...listed].filter((one) => isValue(one) && !one.doc);
  // A type that is not exported is listed only where it holds members of one that is, as a base does.
  const parts = [];
  const users = new Map();
  for (const one of listed) {
    for (const other of mentionsOf(one.module, one.nodes)) users.set(other, (users.get(other) ?? new Set()).add(one));
    const bases = one.nodes.map((node) => node.extends ?? node.typeAnnotation?.types);
    const unlisted = [
      ...mentionsOf(one.module, bases).filter((base) => !isValue(base)),
      ...mentionsOf(one.module, one.nodes).filter(isOptions),
    ];
    parts.push(...unlisted.filter((other) => !listed.has(other) && listed.add(other)));
  }
  groups.push({ title: 'Parts of those types', own: parts });

  const folded = new Set([...listed].flatMap((one) => optionsOf(one, users)));
  const inOrder = (list) => list.toSorted((a, b) => isValue(b) - isValue(a) || a.name.localeCompare(b.name, 'en'));
  const text = [
    '# API reference',
    'This page lists every export, by entry point: functions and classes first, each with its own options, and then types. ' +
      '`npm run reference` writes it from the doc comments, so edit those.',
    groups.map(({ title }) => `[${title}](#${title.toLowerCase().replace('/', '').replaceAll(' ', '-')})`).join(' · '),
    ...groups.flatMap(({ title, own }) => [
      `## ${title}`,
      ...inOrder(own.filter((one) => !folded.has(one))).map((one) => section(one, optionsOf(one, users))),
    ]),
  ];
  return { text: `${text.join('\n\n')}\n`, undocumented };
}

function pageFromSource() {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-types-'));
  try {
    const flags = ['-p', '.', '--emitDeclarationOnly', '--outDir', folder];
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { stdio: 'inherit' });
    return pageFrom(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const { text, undocumented } = pageFromSource();
if (!checks) writeFileSync(PAGE, text);
const isCurrent = existsSync(PAGE) && readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n') === text;
if (!isCurrent) console.error(`${PAGE} is not current: run "npm run reference".`);
if (undocumented.length > 0)
  console.error(`Give a doc comment to: ${undocumented.map(({ name }) => name).join(', ')}.`);
process.exitCode = isCurrent && undocumented.length === 0 ? 0 : 1;
