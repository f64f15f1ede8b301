import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';
import { requireToolchain } from '../support/toolchains.js';

const EXAMPLE = resolve('examples/spring-boot');

test('the jury of four passes the Spring Boot project, and fails one that does not compile', async (context) => {
  requireToolchain(context, 'maven');
  const mock = await mockProvider();
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [join(EXAMPLE, 'tutorial.mjs'), '--model', 'openai:judge'],
    {
      env: { ...process.env, ...mock.env },
    },
  );
  expect(stdout.match(/^[A-Z]+(?= )/gm)).toEqual(['PASS', 'PASS', 'PASS', 'PASS', 'FAIL']);
  expect(stdout).toMatch(/FAIL build \(weight 2\).*HelloController\.java.*';' expected/s);
  expect(mock.requests[0]?.prompt).toContain('@RestController');

  const workspace = scratchFolder();
  cpSync(join(EXAMPLE, 'project'), workspace, { recursive: true });
  const controller = join(workspace, 'src/main/java/com/example/greeting/HelloController.java');
  writeFileSync(controller, readFileSync(controller, 'utf8').replace('"!";', '"!"'));
  const flags = ['--policy', join(EXAMPLE, 'veridict.yaml'), '--judge-model', 'openai:judge', '--input', 'Add /hello.'];
  const judged = await runCli(['judge', ...flags, '--json'], { cwd: workspace, env: mock.env });
  expect(judged.status).toBe(1);
  expect(JSON.parse(judged.stdout).checks[0].checks).toMatchObject([
    { name: 'file-exists', status: 'PASS', weight: 1 },
    { name: 'build', status: 'FAIL', weight: 2 },
    { name: 'file-content', status: 'PASS', weight: 1 },
    { name: 'correctness', status: 'PASS', weight: 1.5 },
  ]);
}, 600_000);
