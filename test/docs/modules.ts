import { resolve } from 'node:path';
import { isExempt } from './exemptions.js';
import { type Block, faultAt, ownName } from './pages.js';
import type { Finished, Stage } from './stage.js';
import { isJestTest, runnableName } from './type-check.js';

/** A file that stands for a block: the block itself, or a program that loads it. */
export interface Module {
  readonly block: Block;
  readonly file: string;
}

/** Runs a page's modules in one process, and each test in its runner. Gives the faults. */
export async function runModules(stage: Stage, modules: readonly Module[]): Promise<string[]> {
  const faults: string[] = [];
  const plain: Module[] = [];
  for (const module of modules) {
    const runner = runnerOf(module, modules);
    if (!runner) plain.push(module);
    else faults.push(...exitFaults(module.block, await stage.node(...runner, module.file)));
  }
  if (plain.length === 0) return faults;

  const finished = await stage.node(resolve('test/docs/fixtures/run-modules.mjs'), ...plain.map(({ file }) => file));
  const outputs = finished.stdout.split('\0').slice(1);
  for (const [index, { block }] of plain.entries()) {
    const [printed, thrown] = outputs[index]?.split('\x01') ?? [];
    if (printed === undefined) faults.push(faultAt(block, `It never ran. ${finished.stderr}`));
    else if (thrown !== undefined) faults.push(faultAt(block, `It threw ${thrown}`));
    else if (index === outputs.length - 1 && finished.status !== 0) faults.push(...exitFaults(block, finished));
    else faults.push(...outputFaults(block, printed));
  }
  return faults;
}

function runnerOf({ block }: Module, all: readonly Module[]): string[] | undefined {
  if (/from 'node:test'/.test(block.text)) return [];
  if (/from 'vitest'/.test(block.text))
    return [resolve('node_modules/vitest/vitest.mjs'), 'run', '--no-cache', '--testTimeout=0'];
  if (!isJestTest(block)) return undefined;
  const environment = all.find((other) => other.block.text.includes('TestEnvironment') && ownName(other.block));
  const config = {
    testEnvironment: environment ? `./${runnableName(environment.block)}` : 'node',
    testMatch: ['**/*.test.cjs'],
    testTimeout: 600_000,
    transform: {},
  };
  return [
    resolve('node_modules/jest/bin/jest.js'),
    '--runInBand',
    '--no-watchman',
    `--config=${JSON.stringify(config)}`,
  ];
}

export function exitFaults(block: Block, { status, stdout, stderr }: Finished): string[] {
  return status === 0 ? [] : [faultAt(block, `It exited with ${status}: ${stderr}${stdout}`.slice(0, 3000))];
}

/** A block shows its output in a comment after `console.log(...);`, or in the comment lines right below. */
const SHOWN = /console\.log\(.*\);(?: \/\/ (.*)|((?:\n *\/\/ .*)+))/g;

function outputFaults(block: Block, output: string): string[] {
  const printed = output.trimEnd().split('\n');
  const comments = Array.from(isExempt('output', block) ? [] : block.text.matchAll(SHOWN));
  const shown = comments.flatMap(([, beside, below = '']) => beside ?? below.split(/\n *\/\/ /).slice(1));
  const rest = [...shown];
  const unshown = printed.filter((line) => line !== rest[0] || rest.shift() === undefined);
  const showsAll = comments.length === block.text.split('console.').length - 1 && comments.length > 0;
  const erred = unshown.some((line) => /\bERROR\b/.test(line));
  const agrees = rest.length === 0 && !erred && !(showsAll && unshown.length > 0);
  return agrees ? [] : [faultAt(block, `It shows ${JSON.stringify(shown)} and printed ${JSON.stringify(printed)}.`)];
}
