import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const TRUE = 'Refunds take 5 days. Shipping costs $4.';
const FALSE = 'Refunds take 5 days. Shipping costs $9. Goodbye.';

async function ask(script: string[], policy: string, ...flags: string[]) {
  const { env } = await mockProvider(script);
  const cwd = scratchFolder({
    'veridict.yaml': `generator: openai:writer\nmandatory: [{ type: facts-match }]\n${policy}`,
  });
  return runCli(['ask', 'How do refunds work?', '--info', TRUE, ...flags], { cwd, env });
}

test('--stream --json prints one event a line, and never the false sentence', async () => {
  const { status, stdout, stderr } = await ask([FALSE, 'Shipping costs $4.'], '', '--stream', '--json');
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { type: 'text', text: 'Refunds take 5 days.' },
    { type: 'text', text: ' Shipping costs $4.' },
    { type: 'outcome', outcome: { response: TRUE } },
  ]);
  expect([status, (stdout + stderr).includes('$9')]).toEqual([0, false]);
});

test("a policy's stream that is not accepted ends in its fallback message, and exits with 1", async () => {
  const { status, stdout } = await ask([FALSE], 'stream: sentences\nfallback: Sorry.');
  expect([status, stdout]).toEqual([1, 'Refunds take 5 days.\nSorry.\n']);
});
