import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { type FetchProgress, type PrepareOptions, prepareModel } from '../../src/models/embedded/prepare.js';
import { type Files, folderWith, tinyT5 } from './tiny-models.js';

export const COMMIT = 'c0ffee'.padEnd(40, '0');
export const WEIGHTS = 'model.safetensors';
const PAGE = 2;

export interface Entry {
  type: string;
  path: string;
  size: number;
  oid: string;
  lfs?: { oid: string };
}

/** A server on loopback that lasts as long as the test. */
export async function listen(listener?: RequestListener): Promise<{ server: Server; url: string }> {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

/** A hub on which every repository holds `files`, with an empty cache to fetch them into. */
export async function mockHub(files: Files = tinyT5()) {
  const { server, url } = await listen();
  const cache = folderWith();
  const hub = {
    url,
    cache,
    env: { HF_ENDPOINT: url, VERIDICT_CACHE_DIR: cache } as NodeJS.ProcessEnv,
    requests: [] as IncomingMessage[],
    progress: [] as FetchProgress[],
    entries: Object.entries(files).map(([path, content]) => entryOf(path, Buffer.from(content))),
    /** Answers a request in the hub's place, unless it gives `false`. */
    intercept: (_request: IncomingMessage, _response: ServerResponse): unknown => false,
    /** Has `answer` serve the next `times` requests for the weights. */
    onWeights(answer: (response: ServerResponse, rest: Buffer) => unknown, times = Number.POSITIVE_INFINITY) {
      let left = times;
      hub.intercept = (request, response) => {
        if (!request.url?.endsWith(WEIGHTS) || left-- <= 0) return false;
        answer(response, startReply(request, response, Buffer.from(files[WEIGHTS])));
      };
    },
    downloads: (name = WEIGHTS) => hub.requests.filter((request) => request.url?.endsWith(name)),
    cached: () =>
      readdirSync(cache, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => entry.name)
        .sort(),
    prepare: (name = 'local:acme/tiny', { env, ...options }: PrepareOptions = {}) =>
      prepareModel(name, { env: { ...hub.env, ...env }, onProgress: (step) => hub.progress.push(step), ...options }),
  };
  server.on('request', (request, response) => {
    hub.requests.push(request);
    if (hub.intercept(request, response) !== false) return;
    const { pathname, searchParams } = new URL(request.url as string, url);
    const file = files[decodeURIComponent(pathname.replace(/^.*?\/resolve\/\w+\//, ''))];
    if (pathname.includes('/revision/')) return response.end(JSON.stringify({ sha: COMMIT }));
    if (pathname.endsWith(`/tree/${COMMIT}`)) {
      const start = Number(searchParams.get('cursor'));
      if (start + PAGE < hub.entries.length)
        response.setHeader('link', `<${url}${pathname}?cursor=${start + PAGE}>; rel="next"`);
      return response.end(JSON.stringify(hub.entries.slice(start, start + PAGE)));
    }
    if (file === undefined) return response.writeHead(404).end();
    response.end(startReply(request, response, Buffer.from(file)));
  });
  return hub;
}

function startReply(request: IncomingMessage, response: ServerResponse, content: Buffer): Buffer {
  const start = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? '')?.[1] ?? 0);
  response.statusCode = start > 0 ? 206 : 200;
  return content.subarray(start);
}

function entryOf(path: string, content: Buffer): Entry {
  const oid = createHash('sha1').update(`blob ${content.length}\0`).update(content).digest('hex');
  const entry = { type: 'file', path, size: content.length, oid };
  const lfs = { oid: createHash('sha256').update(content).digest('hex') };
  return /\.(safetensors|gguf)$/.test(path) ? { ...entry, oid: '0'.repeat(40), lfs } : entry;
}
