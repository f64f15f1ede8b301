import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { writeFiles } from '../support/scratch.js';
import { type Block, faultAt, ownName, type Page } from './pages.js';
import type { Project } from './project.js';
import { SET_UPS } from './set-ups.js';

export const isCode = ({ language }: Block) => language === 'ts' || language === 'js';

/** Jest gives its tests globals, and cannot load them as ES modules without a flag. */
export const isJestTest = ({ language, text }: Block) =>
  language === 'js' && /^test\(/m.test(text) && !/^import /m.test(text);

/** The file that runs. The compiler writes that of a `ts` block. */
export function runnableName(block: Block): string {
  const kind = /from 'vitest'/.test(block.text) ? 'test.mjs' : isJestTest(block) ? 'test.cjs' : 'mjs';
  return ownName(block) ?? `line-${block.line}.${kind}`;
}

const OPTIONS = {
  strict: true,
  verbatimModuleSyntax: true,
  allowJs: true,
  checkJs: true,
  skipLibCheck: true,
  target: 'es2023',
  lib: ['es2023'],
  module: 'nodenext',
  moduleDetection: 'force',
  types: ['node'],
  rootDir: 'sources',
  outDir: 'pages',
};

/** Compiles every block in one run, into its page's folder. Gives the faults, each of which starts with its page. */
export function compile(project: Project, pages: readonly Page[]): string[] {
  const blocks = new Map<string, Block>();
  for (const block of pages.flatMap((page) => page.blocks).filter(isCode)) {
    const name = block.language === 'ts' ? runnableName(block).replace(/js$/, 'ts') : runnableName(block);
    const file = `sources/${block.page}/${name}`;
    const globals = isJestTest(block) ? (SET_UPS[block.page]?.jestGlobals ?? '') : '';
    writeFiles(project.root, { [file]: globals.replaceAll('\n', ' ') + block.text });
    blocks.set(file, block);
  }
  writeFiles(project.root, {
    'tsconfig.json': JSON.stringify({ compilerOptions: OPTIONS, files: [...blocks.keys()] }),
  });
  const tsc = [resolve('node_modules/typescript/bin/tsc'), '--pretty', 'false'];
  const { status, stdout, stderr } = spawnSync(process.execPath, tsc, { cwd: project.root, encoding: 'utf8' });
  const errors = stdout.split(/\n(?=\S)/).filter((error) => error.trim() !== '');
  if (status !== 0 && errors.length === 0) throw new Error(`tsc failed: ${stderr}`);
  return errors.map((error) => {
    const [, file = '', line, code, message] = /^(.+?)\((\d+),\d+\): error (TS\d+): (.*)/s.exec(error) ?? [];
    const block = blocks.get(file);
    if (!block) throw new Error(`tsc failed: ${error}`);
    const fault = faultAt({ ...block, line: block.line + Number(line) }, `${code}: ${message?.trim()}`);
    // After a syntax error in one file the compiler checks the types of none, so no page may pass.
    if (/^TS1[01]\d\d$/.test(code ?? '')) throw new Error(fault);
    return fault;
  });
}
