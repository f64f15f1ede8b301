import type { Block } from './pages.js';

/**
 * What a block or a command is spared.
 * - `all`: every check.
 * - `running`: a command's flags, script and paths are still checked.
 * - `output`: the block runs, but what it prints is not compared.
 * - `policy`: it must parse, and any `veridict` command in it is checked.
 */
type Spared = 'all' | 'running' | 'output' | 'policy';

interface Exemption {
  readonly from: Spared;
  readonly language?: string;
  /** Matched against the whole block. */
  readonly block?: RegExp;
  /** Matched against each command of a shell block. */
  readonly command?: RegExp;
  readonly because: string;
}

export const EXEMPTIONS: readonly Exemption[] = [
  { from: 'all', language: 'text', because: 'It is what a terminal shows, or a query for another program.' },
  {
    from: 'all',
    command: /\bnpm (ci|install|pack)\b/,
    because: 'It needs a registry. `npm run test:package` installs.',
  },
  { from: 'running', command: /^npm (test|run)\b|\bnpx vitest /, because: 'It would build or test the project again.' },
  { from: 'running', command: /^node (bench|scripts)\//, because: 'It measures for minutes, often on real models.' },
  { from: 'running', block: /--root examples\/rag-tests/, because: 'test/testing/runners.test.ts replays it.' },
  { from: 'running', block: /examples\/spring-boot/, because: 'It needs Maven. test/cli/tutorial.test.ts runs it.' },
  {
    from: 'running',
    block: /examples\/coding-agent/,
    because: 'It needs an agent. test/bridges/example.test.ts has one.',
  },
  { from: 'running', block: /examples\/chat/, because: 'test/bridges/chat-example.test.ts runs it.' },
  { from: 'running', block: /examples\/refund-agent/, because: 'test/guard/examples.test.ts runs it.' },
  { from: 'running', block: /TRACES\.jsonl/, because: "It needs tau-bench's traces." },
  { from: 'running', block: /postgres:\/\//, because: "It names the reader's own database." },
  { from: 'running', command: /^start=\$\(git /, because: "The page's set-up gives that commit." },
  { from: 'running', command: /^veridict fit /, because: 'It needs real readers. test/measure/fit.test.ts fits.' },
  { from: 'running', command: /^veridict label /, because: 'It waits for a person. test/cli/label.test.ts has one.' },
  { from: 'all', command: /^docker /, because: 'It needs an engine. scripts/package/docker-steps.mjs runs the steps.' },
  {
    from: 'running',
    command: /^kill -HUP /,
    because: "It names the reader's process. test/server/reload.test.ts has one.",
  },
  { from: 'output', block: /\bload(Local)?Model\(/, because: 'A real model decides it.' },
  { from: 'policy', block: /"hooks":|scrape_configs:/, because: "It is another program's configuration." },
];

export function covers(exemption: Exemption, block: Block, command = ''): boolean {
  const { language = block.language } = exemption;
  return (
    language === block.language &&
    exemption.block?.test(block.text) !== false &&
    exemption.command?.test(command) !== false
  );
}

export function isExempt(from: Spared, block: Block, command?: string): boolean {
  return EXEMPTIONS.some((exemption) => exemption.from === from && covers(exemption, block, command));
}
