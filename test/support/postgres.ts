import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { afterAll, type TestContext } from 'vitest';

export interface Postgres {
  readonly password: string;
  /** The URL of a new, empty database. */
  newDatabase(): Promise<string>;
  /** Ends the server as a crash would, cutting every connection. */
  stop(): Promise<void>;
  /** Starts it again, on the same port and data. */
  start(): Promise<void>;
}

/**
 * Call it at the top of a test file. The function that it gives starts the file's own throwaway server on first use.
 * Without PostgreSQL's programs it skips the test, saying why; under VERIDICT_REQUIRE_TOOLCHAINS=1 it fails instead.
 */
export function usePostgres(): (context: TestContext) => Promise<Postgres> {
  let made: ReturnType<typeof makeServer> | undefined;
  afterAll(async () => (await made?.catch(() => undefined))?.remove());
  return async (context) => {
    const programs = findPrograms();
    if (!programs) {
      const missing = 'PostgreSQL is missing (no initdb and postgres on the PATH or under /usr/lib/postgresql)';
      if (process.env.VERIDICT_REQUIRE_TOOLCHAINS === '1')
        throw new Error(`VERIDICT_REQUIRE_TOOLCHAINS=1, but ${missing}.`);
      process.stderr.write(`Skipped "${context.task.name}": ${missing}.\n`);
      return context.skip(missing);
    }
    made ??= makeServer(programs);
    const server = await made;
    // An earlier test may have failed while it had the server stopped.
    await server.start();
    return server;
  };
}

/** Runs statements on a connection of its own. */
export async function queryPostgres(url: string, statements: string) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(statements)).rows;
  } finally {
    await client.end();
  }
}

function findPrograms(): string | undefined {
  const debian = '/usr/lib/postgresql';
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...versions.map((each) => join(debian, each, 'bin'))];
  return folders.find((folder) => ['initdb', 'postgres'].every((program) => existsSync(join(folder, program))));
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function makeServer(programs: string): Promise<Postgres & { remove(): Promise<void> }> {
  const folder = mkdtempSync(join(tmpdir(), 'veridict-postgres-'));
  const data = join(folder, 'data');
  const password = `pw-${randomUUID()}`;
  writeFileSync(join(folder, 'password'), password);
  // PostgreSQL refuses to run as root.
  const idOfNobody = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  const user = process.getuid?.() === 0 ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;
  if (user) for (const path of [folder, join(folder, 'password')]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  const init = ['-D', data, '-U', 'veridict', '-A', 'password', '--pwfile=password', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(join(programs, 'initdb'), init, options);

  const port = await freePort();
  const urlOf = (database: string) => `postgres://veridict:${password}@127.0.0.1:${port}/${database}`;
  const settings = [
    `port=${port}`,
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'fsync=off',
    'shared_buffers=32MB',
  ];
  let child: ChildProcess | undefined;
  let databases = 0;
  const quit = () => void child?.kill('SIGQUIT');
  process.on('exit', quit);

  async function start(): Promise<void> {
    if (child) return;
    const flags = ['-D', data, ...settings.flatMap((setting) => ['-c', setting])];
    const started = spawn(join(programs, 'postgres'), flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    child = started;
    // Its own log is the proof that it is this server which has the port.
    await new Promise<void>((resolve, reject) => {
      let log = '';
      started.stderr.on('data', (text) => {
        log = (log + text).slice(-4000);
        if (log.includes('ready to accept connections')) resolve();
      });
      started.on('error', reject).on('exit', () => {
        child = undefined;
        reject(new Error(`PostgreSQL ended:\n${log}`));
      });
    });
  }

  async function stop(): Promise<void> {
    const ended = child && once(child, 'exit');
    quit();
    await ended;
  }

  return {
    password,
    start,
    stop,
    async newDatabase() {
      const name = `test_${++databases}`;
      await queryPostgres(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async remove() {
      await stop();
      process.off('exit', quit);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
