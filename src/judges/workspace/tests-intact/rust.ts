/** The name of the modules that hold the examples of the base's documentation. */
export const BASE_EXAMPLE = 'example_at_the_base';

interface Item {
  /** With the comments and attributes before it. */
  readonly text: string;
  /** Such as `mod tests` or `fn adds`. */
  readonly name?: string;
  readonly isTest: boolean;
  /** Of a module: what stands before and between its braces. */
  readonly module?: { readonly head: string; readonly body: string };
}

const TOKEN = /\/\/.*|\/\*|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;
const ATTRIBUTES = /^(?:\s*#!?\[ *\])*/;
const TEST_ATTRIBUTE = /#\[\s*(?:cfg\s*\(\s*(?:all\s*\([^()]*?)?\btest\b|(?:\w+::)*(?:test|rstest|test_case)\b)/;
const NAME = /^\s*(?:pub(?:\( *\))?\s+)?(?:(?:async|unsafe|const)\s+)*(mod|fn)\s+(\w+)/;
const DOC_EXAMPLE = /^[ \t]*\/\/[/!] *```.*\n(?:[ \t]*\/\/[/!].*\n)*?[ \t]*\/\/[/!] *``` *$/gm;

/** Rust keeps tests inside its source files. This gives the work's file with the base's tests in place of its own. */
export function withBaseTests(base: string, work: string): string {
  const examplesOf = (text: string): string[] =>
    Array.from(text.replaceAll('\r\n', '\n').matchAll(DOC_EXAMPLE), ([block]) =>
      block.replace(/^\s*\/\/[/!]/gm, '///'),
    );
  const kept = new Set(examplesOf(work));
  const examples = examplesOf(base).filter((example) => !kept.has(example));
  const modules = examples.map((example, at) => `\n${example}\n#[cfg(doctest)]\nmod ${BASE_EXAMPLE}_${at + 1} {}\n`);
  return swapTests(base, work) + modules.join('');
}

/** Whether a file holds a test. */
export function hasRustTests(source: string): boolean {
  return TEST_ATTRIBUTE.test(withoutText(source)) || source.search(DOC_EXAMPLE) >= 0;
}

function swapTests(base: string, work: string): string {
  const before = itemsOf(base);
  const tests = before.filter(({ isTest }) => isTest);
  const source = itemsOf(work).map(({ text, name, isTest, module }) => {
    // By name too, since the work may have taken the attribute off.
    if (isTest || (name !== undefined && tests.some((test) => test.name === name))) return '';
    if (!module) return text;
    const twin = before.find((item) => item.name === name)?.module;
    return `${module.head}{${swapTests(twin?.body ?? '', module.body)}}`;
  });
  return [source.join(''), ...tests.map(({ text }) => text)].join('\n');
}

/** The items of a file or a module, which together are all of its text. */
function itemsOf(source: string): Item[] {
  const code = withoutText(source);
  const items: Item[] = [];
  // The present item with nothing between its brackets.
  let outline = '';
  let [start, depth, opened] = [0, 0, 0];
  function end(at: number): void {
    const attributes = ATTRIBUTES.exec(outline)?.[0].length ?? 0;
    const [, kind, name] = NAME.exec(outline.slice(attributes)) ?? [];
    const isModule = kind === 'mod' && outline.endsWith('}');
    items.push({
      text: source.slice(start, at),
      name: kind && `${kind} ${name}`,
      isTest: TEST_ATTRIBUTE.test(code.slice(start, start + attributes)),
      module: isModule ? { head: source.slice(start, opened), body: source.slice(opened + 1, at - 1) } : undefined,
    });
    [start, outline] = [at, ''];
  }
  // What describes the module itself must stay first in it, whatever becomes of its first item.
  const [preface = ''] = /^(?:\s*\/\/(?!\/).*)*/.exec(source) ?? [];
  if (preface) end(preface.length);
  for (let at = start; at < code.length; at++) {
    const character = code.charAt(at);
    if (')]}'.includes(character)) depth--;
    outline += depth === 0 ? character : ' ';
    if ('([{'.includes(character) && depth++ === 0) opened = at;
    if (depth !== 0) continue;
    const endsBlock = character === '}' && !/^\s*;/.test(code.slice(at + 1, at + 20));
    const endsInnerAttribute = character === ']' && code.startsWith('#!', opened - 2);
    if (character === ';' || endsBlock || endsInnerAttribute) end(at + 1);
  }
  end(code.length);
  return items;
}

/** The source with spaces in place of its comments and literals. */
function withoutText(source: string): string {
  const tokens = new RegExp(TOKEN);
  let code = '';
  for (let token = tokens.exec(source); token; token = tokens.exec(source)) {
    if (token[0] === '/*') tokens.lastIndex = endOfComment(source, tokens.lastIndex);
    code += source.slice(code.length, token.index) + ' '.repeat(tokens.lastIndex - token.index);
  }
  return code + source.slice(code.length);
}

// Rust's block comments nest.
function endOfComment(source: string, from: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  for (let depth = 1, mark = marks.exec(source); mark; mark = marks.exec(source)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return source.length;
}
