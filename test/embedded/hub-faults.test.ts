import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listen, mockHub, WEIGHTS } from '../support/mock-hub.js';
import { folderWith, safetensorsFile, tinyGguf, tinyT5, tinyT5Tensors } from '../support/tiny-models.js';

const IMPORTED = ['manifest.json', 'model.onnx', 'tokenizer.json', 'weights.bin'];
const OFFLINE = { env: { HF_HUB_OFFLINE: '1' } };
const weights = tinyT5()[WEIGHTS] as Buffer;
const fault = (code: string, message: RegExp) => ({ code, message: expect.stringMatching(message) });
const rangesOf = (hub) => hub.downloads().map((request) => request.headers.range);

const SCRIPT = `
  const { prepareModel } = await import(${JSON.stringify(new URL('../../dist/models/embedded/prepare.js', import.meta.url))});
  process.on('SIGXFSZ', () => {}); // A limit on file sizes sends it; a full disk does not.
  const onProgress = ({ phase, done }) => {
    if (phase === process.env.DIE_IN && done > 100000) process.kill(process.pid, 'SIGKILL');
  };
  console.log(JSON.stringify(await prepareModel('local:acme/tiny', { onProgress }).catch(({ code, message }) => ({ code, message }))));`;
const NODE_ARGS = ['--input-type=module', '-e', SCRIPT];

async function inProcess(env: NodeJS.ProcessEnv, setUp = 'true') {
  const args = ['-c', `${setUp} && exec "$0" "$@"`, process.execPath, ...NODE_ARGS];
  return JSON.parse((await promisify(execFile)('/bin/sh', args, { env })).stdout);
}

describe('the network', () => {
  test('a download that keeps breaking resumes for as long as it advances', async () => {
    const hub = await mockHub();
    hub.onWeights((response, rest) => response.end(rest.subarray(0, 40_000)), 6);
    await hub.prepare();
    expect(rangesOf(hub)).toEqual([undefined, ...[1, 2, 3, 4, 5, 6].map((n) => `bytes=${n * 40_000}-`)]);
  });

  test('a stalled download is dropped and resumed', async () => {
    const hub = await mockHub();
    hub.onWeights((response, rest) => response.write(rest.subarray(0, 1000)), 1);
    await hub.prepare(undefined, { env: { HF_HUB_DOWNLOAD_TIMEOUT: '1' } });
    expect(rangesOf(hub)).toEqual([undefined, 'bytes=1000-']);
  });

  test('a server that ignores ranges starts the file again', async () => {
    const hub = await mockHub();
    hub.onWeights((response) =>
      response.writeHead(200).end(hub.downloads().length > 1 ? weights : weights.subarray(0, 9)),
    );
    await hub.prepare();
    expect(rangesOf(hub)).toEqual([undefined, 'bytes=9-']);
  });

  test('an outage gets five tries', async () => {
    const hub = await mockHub();
    hub.intercept = (_, response) => response.writeHead(503).end();
    await expect(hub.prepare()).rejects.toMatchObject(fault('hub_unreachable', /HTTP 503.*run again/));
    expect(hub.requests).toHaveLength(5);
  });

  test.each([
    [401, {}, fault('hub_refused', /HF_TOKEN/)],
    [403, {}, fault('hub_refused', /HF_TOKEN/)],
    [404, {}, fault('hub_not_found', /check the name/)],
    [429, { 'retry-after': '3600' }, fault('hub_unreachable', /429/)],
    [429, { ratelimit: '"api";r=0;t=3600' }, fault('hub_unreachable', /429/)],
    [200, {}, fault('hub_reply', /unreadable/)],
  ])('HTTP %i with %j and a web page is final', async (status, headers, error) => {
    const hub = await mockHub();
    hub.intercept = (_, response) => response.writeHead(status, headers).end('<html>');
    await expect(hub.prepare()).rejects.toMatchObject(error);
    expect(hub.requests).toHaveLength(1);
  });

  test('HF_HUB_OFFLINE forbids every request', async () => {
    const hub = await mockHub();
    await expect(hub.prepare('local', OFFLINE)).rejects.toMatchObject(fault('hub_offline', /HF_HUB_OFFLINE/));
    expect(hub.requests).toEqual([]);
  });

  test('HF_TOKEN goes to the hub, and not to where it redirects', async () => {
    const [hub, storage] = [await mockHub(), await mockHub()];
    hub.onWeights((response) => response.writeHead(302, { location: `${storage.url}/resolve/x/${WEIGHTS}` }).end());
    await hub.prepare(undefined, { env: { HF_TOKEN: 'hf_made_up\n' } });
    expect(new Set(hub.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(['Bearer hf_made_up']));
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('a loop of redirects ends', async () => {
    const hub = await mockHub();
    hub.intercept = ({ url }, response) => response.writeHead(307, { location: url }).end();
    await expect(hub.prepare()).rejects.toMatchObject(fault('hub_reply', /without end/));
  });

  test('HTTP_PROXY is used, except for the hosts in NO_PROXY', async () => {
    const hub = await mockHub();
    const proxy = await listen();
    const tunnels = [];
    proxy.server.on('connect', (request, client) => {
      tunnels.push(`http://${request.url}`);
      const upstream = connect(Number(new URL(hub.url).port), '127.0.0.1', () =>
        client.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      client
        .on('error', () => {})
        .pipe(upstream.on('error', () => {}))
        .pipe(client);
    });
    await hub.prepare('local:acme/direct', { env: { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' } });
    expect(tunnels).toEqual([]);
    await hub.prepare('local:acme/proxied', { env: { HTTP_PROXY: proxy.url } });
    expect(tunnels).toContain(hub.url);
  });

  test.each(['HF_ENDPOINT', 'HTTPS_PROXY', 'HF_TOKEN'])('a bad %s is named and not shown', async (variable) => {
    const error = await (await mockHub()).prepare(undefined, { env: { [variable]: 'a secret' } }).catch((e) => e);
    expect(error).toMatchObject(fault('config', new RegExp(`^${variable}(?!.*secret)`)));
  });
});

describe('what the hub sends', () => {
  test.each(['config.json', 'tokenizer.json', WEIGHTS])('a changed byte in %s is refused', async (name) => {
    const hub = await mockHub();
    const changed = Buffer.from(tinyT5()[name]).fill('#', 20, 21);
    hub.intercept = ({ url }, response) => url.endsWith(name) && response.end(changed);
    await expect(hub.prepare()).rejects.toMatchObject(fault('checksum', new RegExp(`^${name}`)));
    expect(hub.cached()).not.toContain(name);
    await expect(hub.prepare(undefined, OFFLINE)).rejects.toMatchObject({ code: 'hub_offline' });
  });

  test("a default's files must match the sums in the source, not the hub's", async () => {
    await expect((await mockHub()).prepare('local:checker')).rejects.toMatchObject({ code: 'checksum' });
  });

  test('a file that was damaged once is fetched again from its start', async () => {
    const hub = await mockHub();
    hub.onWeights((response) => response.end('damage'), 1);
    await hub.prepare();
    expect(rangesOf(hub)).toEqual([undefined, 'bytes=6-', undefined]);
  });

  test('a reply that runs past the size is not read to its end', async () => {
    const hub = await mockHub();
    hub.onWeights((response) => response.write(Buffer.concat([weights, weights])));
    await expect(hub.prepare()).rejects.toMatchObject({ code: 'checksum' });
  });

  test('masked sums are explained as a gated repository', async () => {
    const hub = await mockHub();
    hub.entries.find(({ lfs }) => lfs).lfs.oid = '*'.repeat(64);
    await expect(hub.prepare()).rejects.toMatchObject(fault('hub_refused', /gated/));
  });

  test.each(['../../../../x.gguf', '/x.gguf', '..\\..\\x.gguf', 'C:x.gguf'])(
    'the file name %s is refused',
    async (name) => {
      const hub = await mockHub({ [name]: tinyGguf() });
      await expect(hub.prepare()).rejects.toMatchObject(fault('hub_reply', /unsafe file name/));
      expect([hub.cached(), readdirSync(dirname(hub.cache))]).toEqual([[], ['folder']]);
    },
  );

  test('weights that cannot be imported are not kept', async () => {
    const hub = await mockHub({ ...tinyT5(), [WEIGHTS]: weights.subarray(0, -1) });
    await expect(hub.prepare()).rejects.toMatchObject(fault('config', /cut short/));
    expect(hub.cached()).toEqual([]);
  });
});

describe('the disk', () => {
  test('a model that cannot fit is refused before its download', async () => {
    const hub = await mockHub();
    hub.entries.find(({ lfs }) => lfs).size = 1e15;
    await expect(hub.prepare()).rejects.toMatchObject(fault('disk_full', /needs .* GB.*VERIDICT_CACHE_DIR/));
    expect(hub.downloads()).toEqual([]);
  });

  test('a cache that cannot be written names the remedy', async () => {
    const env = { VERIDICT_CACHE_DIR: join(folderWith({ file: '' }), 'file') };
    const failure = (await mockHub()).prepare(undefined, { env });
    await expect(failure).rejects.toMatchObject(fault('cache_unwritable', /VERIDICT_CACHE_DIR/));
  });

  // Weights in 16 bits, so that the import is larger than the download.
  const halved = safetensorsFile(
    Object.fromEntries(
      Object.entries(tinyT5Tensors()).map(([name, { shape, data }]) => [
        name,
        { dtype: 'BF16', shape, data: new Uint16Array(data.byteLength / 4) },
      ]),
    ),
  );

  // A limit on the size of files, in blocks of 512 bytes, fails writes as a full disk does.
  test.skipIf(process.platform === 'win32').each([
    ['download', 200, [undefined, 'bytes=102400-']],
    ['import', Math.ceil(halved.length / 512), [undefined]],
  ])('a disk that fills during the %s leaves no model, and the next run goes on', async (_, blocks, ranges) => {
    const hub = await mockHub({ ...tinyT5(), [WEIGHTS]: halved });
    expect(await inProcess(hub.env, `ulimit -f ${blocks}`)).toMatchObject(fault('disk_full', /make room/));
    expect(hub.cached()).not.toContain('manifest.json');
    await hub.prepare();
    expect([hub.cached(), rangesOf(hub)]).toEqual([IMPORTED, ranges]);
  });
});

describe('interrupts and rivals', () => {
  test.each(['download', 'verify', 'import'])(
    'cancelling the %s leaves no model and keeps the bytes',
    async (phase) => {
      const hub = await mockHub();
      const controller = new AbortController();
      const onProgress = (step) => step.phase === phase && step.done > 100_000 && controller.abort();
      await expect(hub.prepare(undefined, { signal: controller.signal, onProgress })).rejects.toMatchObject({
        code: 'cancelled',
      });
      await expect(hub.prepare(undefined, OFFLINE)).rejects.toMatchObject({ code: 'hub_offline' });
      await hub.prepare();
      expect(hub.progress[0].done).toBeGreaterThan(100_000);
      expect(hub.cached()).toEqual(IMPORTED);
    },
  );

  test.each(['download', 'import'])('a process killed during the %s is taken over', async (phase) => {
    const hub = await mockHub();
    const child = spawn(process.execPath, NODE_ARGS, { env: { ...hub.env, DIE_IN: phase }, stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    await once(child, 'exit');
    await expect(hub.prepare(undefined, OFFLINE)).rejects.toMatchObject({ code: 'hub_offline' });

    const next = hub.prepare();
    await vi.waitFor(() => expect(hub.progress).toMatchObject([{ phase: 'wait' }]), 30_000);
    const models = join(hub.cache, 'models');
    utimesSync(
      join(
        models,
        readdirSync(models).find((name) => name.endsWith('.lock')),
      ),
      0,
      0,
    );
    await next;
    expect(hub.progress[1].done).toBeGreaterThan(100_000);
    expect(hub.cached()).toEqual(IMPORTED);
  });

  test.skipIf(process.platform === 'win32')('two processes at once share one download', async () => {
    const hub = await mockHub();
    const isWaiting = () => expect(hub.progress).toMatchObject([{ phase: 'wait' }]);
    hub.onWeights((response, rest) => vi.waitFor(isWaiting, 30_000).then(() => response.end(rest)));
    const first = inProcess(hub.env);
    await vi.waitFor(() => expect(hub.downloads()).toHaveLength(1), 30_000);
    expect(await hub.prepare()).toEqual(await first);
    expect([hub.downloads().length, hub.cached()]).toEqual([1, IMPORTED]);
  });

  test('cancelling one of two callers does not fail the other', async () => {
    const hub = await mockHub();
    hub.onWeights((response, rest) => response.write(rest.subarray(0, 1000)), 1);
    const controller = new AbortController();
    const first = hub.prepare(undefined, { signal: controller.signal, onProgress: () => {} });
    await vi.waitFor(() => expect(hub.downloads()).toHaveLength(1), 30_000);
    const second = hub.prepare(undefined, { onProgress: () => controller.abort() });
    await expect(first).rejects.toMatchObject({ code: 'cancelled' });
    await expect(second).resolves.toMatchObject({ engine: 't5' });
  });
});
