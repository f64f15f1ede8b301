import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { REAL_MODELS } from '../support/real-models.js';
import { writeFiles } from '../support/scratch.js';
import { testLibrary } from './library.js';
import { installLine, projectAfter } from './project.js';
import { attempt, usersEnvironment } from './shell.js';

// One draft and one real question, so that both engines run. So small a model may answer either way.
const POLICY = `generator: ${REAL_MODELS.llama}
judge: ${REAL_MODELS.t5}
maxAttempts: 1
maxOutputTokens: 60
temperature: 0
instructions: Answer in one short sentence.
mandatory:
  - type: grounded
`;

/** Tests of what the README's install line gives when it is run with this source. */
export function testReadmeLine(source: string): void {
  const project = projectAfter(installLine('README.md', /node-llama-cpp/, source));

  test('no install script downloaded or compiled anything', () => {
    const paths = ['onnxruntime-node/bin', 'node-llama-cpp/llama'].flatMap((folder) =>
      readdirSync(join(project, 'node_modules', folder), { recursive: true, encoding: 'utf8' }),
    );
    expect(paths.join()).toContain('onnxruntime_binding.node');
    expect(paths.filter((path) => /providers_(cuda|tensorrt)|^(localBuilds|llama\.cpp)$/.test(path))).toEqual([]);
  });

  test('ask drafts and judges on the embedded models', async () => {
    writeFiles(project, { 'small.yaml': POLICY });
    const ask = 'ask "How long do returns take?" --info "Returns take 14 days." --policy small.yaml';
    const { status, stderr } = await attempt(`npx --no-install veridict ${ask}`, project);
    expect([0, 1], stderr).toContain(status);
    expect(stderr).toMatch(/^ {2}> .*\b(returns?|days)\b.*^ {2}(PASS|FAIL) grounded \(score [\d.]+/ims);
  });

  test('serve opens its store, and serves the web page with its assets', async () => {
    writeFiles(project, { 'served.yaml': `generator: ${REAL_MODELS.llama}\nmandatory:\n  - type: non-empty\n` });
    const args = ['serve', '--policy', 'served.yaml', '--port', '0', '--json'];
    const server = spawn(join(project, 'node_modules/.bin/veridict'), args, {
      cwd: project,
      env: { ...usersEnvironment(), VERIDICT_LOG_LEVEL: 'warn' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const ended = once(server, 'close');
    onTestFinished(async () => {
      server.kill();
      await ended;
    });
    let url = '';
    for await (const line of createInterface(server.stdout)) {
      url = line.includes('"policies"') ? JSON.parse(line).url : '';
      if (url) break;
    }
    server.stdout.resume();
    expect(url, 'the address that serve printed').toMatch(/^http:/);

    const page = await (await fetch(url)).text();
    const assets = Array.from(page.matchAll(/(?:src|href)="([^"]+)"/g), ([, path]) => new URL(path, url));
    const replies = await Promise.all(assets.map((asset) => fetch(asset)));
    expect(replies.map(({ status, headers }) => `${status} ${headers.get('content-type')}`).sort()).toEqual([
      '200 image/svg+xml',
      '200 text/css; charset=utf-8',
      '200 text/javascript; charset=utf-8',
    ]);
    expect(await (await fetch(new URL('/v1/runs', url))).json()).toMatchObject({ items: [] });
  });

  testLibrary(project);
}
