import { readdirSync, readFileSync } from 'node:fs';

/** A fenced block. `line` is that of its opening fence. */
export interface Block {
  readonly page: string;
  readonly line: number;
  readonly language: string;
  readonly text: string;
}

export interface Page {
  readonly path: string;
  readonly blocks: readonly Block[];
  /** All that is not in a block. */
  readonly prose: string;
}

const FENCED = /^([ >]*)(`{3,}|~{3,})[ \t]*(\w*).*\n([\s\S]*?)^\1\2[ \t]*$/gm;

export function parsePage(path: string, markdown: string): Page {
  const blocks = Array.from(markdown.matchAll(FENCED), ({ 1: indent = '', 3: language = '', 4: body = '', index }) => ({
    page: path,
    line: markdown.slice(0, index).split('\n').length,
    language,
    text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
  const prose = markdown.replace(FENCED, '');
  if (/```|~~~/.test(prose.replace(/`[^`\n]+`/g, ''))) throw new Error(`${path} has a fence that is never closed.`);
  return { path, blocks, prose };
}

export const readPage = (path: string): Page => parsePage(path, readFileSync(path, 'utf8').replaceAll('\r\n', '\n'));

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`)
    .filter((path) => !path.includes('/node_modules/'))
    .sort();

export const MANUAL = filesIn('docs').filter((path) => path.endsWith('.md'));

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...MANUAL,
  ...filesIn('examples').filter((path) => path.endsWith('/README.md')),
].map(readPage);

/** The name that a block gives itself in a comment on its first line, such as `# veridict.yaml`. */
export const ownName = ({ text }: Block) => /^(?:#|\/\/) ([\w-]+\.(?:yaml|[cm]js))\b/.exec(text)?.[1];

export const faultAt = ({ page, line }: Block, problem: string) => `${page}:${line}: ${problem}`;
