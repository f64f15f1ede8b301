import { parseSync } from 'vite';

const isFunction = ({ type }) => /^(?:Arrow)?Function|^Class/.test(type);
const isPattern = (node) =>
  node.regex !== undefined || (node.type === 'NewExpression' && node.callee.name === 'RegExp');

/** Every node from this one down, each with its parent and the key under which it hangs there. */
function nodesOf(node, parent, key, found = []) {
  found.push({ node, parent, key });
  for (const name in node) {
    const value = node[name];
    if (value?.type) nodesOf(value, node, name, found);
    else if (Array.isArray(value)) for (const inner of value) if (inner?.type) nodesOf(inner, node, name, found);
  }
  return found;
}

/** Whether a call can take this identifier's place. Any other use, such as an export or a new binding, rules it out. */
function isRead({ parent, key }) {
  if (parent.type === 'Property') return key === 'value' && !parent.shorthand;
  if (parent.type === 'MemberExpression') return key === 'object';
  if (parent.type === 'ArrayExpression') return true;
  return ['arguments', 'argument', 'expressions', 'init', 'right', 'consequent', 'alternate'].includes(key);
}

/**
 * A module's code, with its regular expressions made when they are first used. V8 checks each as it loads the file, and
 * builds the whole set of characters for every `\p{...}`. A program should pay that only for the judges that it asks.
 */
export function deferPatterns(code) {
  const { program } = parseSync('module.js', code);
  const nodes = nodesOf(program);
  const byName = new Map();
  for (const found of nodes.filter(({ node }) => node.type === 'Identifier')) {
    if (byName.get(found.node.name)?.push(found) === undefined) byName.set(found.node.name, [found]);
  }
  const edits = [];
  const insert = (at, text) => edits.push({ start: at, end: at, text });
  let slots = 0;
  const slot = () => `deferred$[${slots++}]`;

  const deferred = [];
  for (const { id, init } of program.body.flatMap(({ declarations }) => declarations ?? [])) {
    if (!id.name || !init || isFunction(init) || !nodesOf(init).some(({ node }) => isPattern(node))) continue;
    const uses = byName.get(id.name).filter(({ node }) => node !== id);
    if (!uses.every(isRead)) continue;
    deferred.push(init);
    insert(init.start, `() => ${slot()} ??= (`);
    insert(init.end, ')');
    for (const { node } of uses) edits.push({ ...node, text: `${id.name}()` });
  }
  for (const { node } of nodes.filter(({ node }) => /\\p\{/i.test(node.regex?.pattern ?? ''))) {
    const { pattern, flags } = node.regex;
    const made = `new RegExp(${JSON.stringify(pattern)}, "${flags}")`;
    // A literal gives a new object each time, and one with these flags keeps its place in the text.
    if (!/[gy]/.test(flags)) edits.push({ ...node, text: ` (${slot()} ??= ${made})` });
    else if (deferred.includes(node)) edits.push({ ...node, text: made });
  }

  let [result, at] = [`const deferred$ = new Array(${slots});\n`, 0];
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    result += code.slice(at, start) + text;
    at = end;
  }
  return result + code.slice(at);
}
