import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { type Context, Hono } from 'hono';
import { Refusal } from './refusal.js';

const BUILT = new URL('../../dist/web/', import.meta.url);

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

// The page shows what customers and models wrote, and holds a reviewer's key: it may run and reach nothing but us.
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

type Files = ReadonlyMap<string, string>;

/** The web page at `/` and its files under `/assets/`. They hold no data, so they need no key. */
export function webRoutes(): Hono {
  let files: Files | undefined;
  async function send(context: Context, name: string, caching: string): Promise<Response> {
    files ??= await readBuilt();
    const text = files.get(name);
    if (text === undefined) throw new Refusal(404, 'The web page has no such file: reload the page.');
    return context.body(text, 200, {
      'content-type': TYPES[extname(name)] ?? 'text/plain; charset=utf-8',
      'cache-control': caching,
      'content-security-policy': POLICY,
      'cross-origin-resource-policy': 'same-origin',
      'referrer-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    });
  }
  // An asset's name holds a hash of its content.
  return new Hono()
    .get('/', (context) => send(context, 'index.html', 'no-cache'))
    .get('/assets/:name', (context) =>
      send(context, `assets/${context.req.param('name')}`, 'public, max-age=31536000, immutable'),
    );
}

/** Reads every file at once, so that no request's path ever reaches the disk. */
async function readBuilt(): Promise<Files> {
  try {
    const names = ['index.html', ...(await readdir(new URL('assets/', BUILT))).map((name) => `assets/${name}`)];
    return new Map(
      await Promise.all(names.map(async (name) => [name, await readFile(new URL(name, BUILT), 'utf8')] as const)),
    );
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new Refusal(404, 'The web page has not been built: run "npm run build".');
  }
}
