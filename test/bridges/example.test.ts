import { describe, expect, test } from 'vitest';
import { runProcess } from '../../src/judges/workspace/process.js';
import { mockProvider } from '../support/mock-provider.js';
import { hasGit } from '../support/project-folder.js';
import { project, requireToolchain } from '../support/toolchains.js';

const module = (body: string) => `Here it is:\n\`\`\`js\nexport const slugify = (title) => ${body};\n\`\`\``;

function drive(agent: string[], env: Record<string, string> = {}) {
  const command = [process.execPath, 'examples/coding-agent/drive.mjs', ...agent];
  return runProcess(command, { cwd: process.cwd(), env: { ...env, TMPDIR: project() } });
}

describe.skipIf(!hasGit)('the coding agent example', { timeout: 180_000 }, () => {
  test("the failed tests go back to the agent's model until they pass", async (context) => {
    requireToolchain(context, 'npm');
    const mock = await mockProvider([
      module('title.toLowerCase()'),
      module("title.trim().toLowerCase().replaceAll(' ', '-')"),
    ]);
    const { exitCode, stdout, stderr } = await drive([], { ...mock.env, AGENT_MODEL: 'openai:mock' });
    expect(stdout.text, stderr.text).toContain('ACCEPTED (accepted) at attempt 2.');
    expect(stdout.text).toContain('+export const slugify = (title) => title.trim()');
    expect(exitCode).toBe(0);
    expect(mock.requests[1]?.prompt).toMatch(/<issues.*replaces every space with a hyphen/s);
  });

  test('an agent that empties the tests is not accepted', async () => {
    const { exitCode, stdout, stderr } = await drive([
      process.execPath,
      '-e',
      'fs.writeFileSync("test/slugify.test.js", "")',
    ]);
    expect(stderr.text).toMatch(/FAIL changed-only: .*test\/slugify.test.js/);
    expect([exitCode, stdout.text]).toEqual([1, expect.stringContaining('FAILED (no_progress)')]);
  });
});
