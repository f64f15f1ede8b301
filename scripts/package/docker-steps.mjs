// Runs the Dockerfile's steps in a clean folder, then starts what they installed and uses it as docs/deploying.md does.
// It needs no container engine, and so says nothing of the base image, the user or the volume.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';

const linesOf = (file) =>
  readFileSync(file, 'utf8')
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line.trim() && !line.startsWith('#'));

function buildImage(scratch) {
  const [everything, ...kept] = linesOf('.dockerignore');
  assert.equal(everything, '*');
  const context = join(scratch, 'context');
  for (const name of kept.map((line) => line.slice(1))) cpSync(name, join(context, name), { recursive: true });
  const roots = new Map();
  let stage;
  for (const line of linesOf('Dockerfile')) {
    console.log(line);
    const [instruction, ...words] = line.split(/\s+/);
    const rest = line.slice(instruction.length).trim();
    if (instruction === 'FROM') {
      stage = { root: join(scratch, `stage-${roots.size}`), env: { ...process.env } };
      roots.set(words[2], stage.root);
    } else if (instruction === 'WORKDIR') {
      stage.cwd = join(stage.root, rest);
      mkdirSync(stage.cwd, { recursive: true });
    } else if (instruction === 'COPY') {
      const from = /^--from=(.+)/.exec(words[0]);
      const source = join(from ? roots.get(from[1]) : context, words.at(-2));
      const name = statSync(source).isFile() ? basename(source) : '';
      cpSync(source, join(stage.cwd, words.at(-1), name), { recursive: true });
    } else if (instruction === 'ENV' || instruction === 'ARG') {
      Object.assign(stage.env, Object.fromEntries(words.map((pair) => pair.replaceAll('"', '').split('='))));
    } else if (instruction === 'RUN') {
      execFileSync('sh', ['-c', rest], { cwd: stage.cwd, env: stage.env, stdio: 'inherit' });
    } else if (['HEALTHCHECK', 'ENTRYPOINT', 'CMD'].includes(instruction)) {
      stage[instruction] = JSON.parse(rest.slice(rest.indexOf('[')));
    } else assert(['USER', 'VOLUME', 'EXPOSE'].includes(instruction), `This script cannot run ${instruction}.`);
  }
  return stage;
}

async function tryImage({ cwd, env: own, ENTRYPOINT: [program], CMD, HEALTHCHECK: [checker, ...check] }) {
  const env = { ...own, VERIDICT_API_KEYS: 'shop:shop-key', OPENAI_API_KEY: 'never-used' };
  const allow = (max) =>
    writeFileSync(
      join(cwd, 'policies/veridict.yaml'),
      `generator: openai:unused\nmandatory: [{ type: max-length, max: ${max} }]`,
    );
  allow(100);
  const flags = ['--host', '127.0.0.1', '--port', '0', '--json'];
  const server = spawn(join(cwd, program), [...CMD, ...flags], { cwd, env, timeout: 120_000 });
  const exited = once(server, 'exit');
  const said = createInterface(server.stderr).on('line', console.log);
  const unlessEnded = (awaited) => Promise.race([awaited, exited.then(() => assert.fail('The server ended.'))]);
  try {
    const { url } = JSON.parse(await unlessEnded(once(server.stdout, 'data')));
    execFileSync(
      checker,
      check.map((part) => part.replace('http://127.0.0.1:8080', url)),
    );
    async function submit() {
      const headers = { authorization: 'Bearer shop-key', 'content-type': 'application/json' };
      const reply = await fetch(`${url}/v1/runs`, { method: 'POST', headers, body: '{"output":"Hello."}' });
      return (await reply.json()).status;
    }
    assert.equal(await submit(), 'ACCEPTED');
    assert.match(await (await fetch(url)).text(), /<script/);
    allow(1);
    server.kill('SIGHUP');
    await unlessEnded(new Promise((resolve) => said.on('line', (line) => line.startsWith('Reloaded') && resolve())));
    assert.equal(await submit(), 'FAILED');
    const backup = execFileSync(join(cwd, program), ['backup', 'data/copy.db', '--json'], { cwd, env });
    assert.equal(JSON.parse(backup).runs, 2);
  } finally {
    server.kill('SIGTERM');
  }
  assert.deepEqual(await exited, [0, null]);
  assert(existsSync(join(cwd, 'node_modules/pg-boss')));
}

const scratch = mkdtempSync(join(tmpdir(), 'veridict-image-'));
try {
  await tryImage(buildImage(scratch));
  console.log("The Dockerfile's steps work.");
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
