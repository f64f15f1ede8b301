import { Hono } from 'hono';
import { expect, test } from 'vitest';
import type { Refusal } from '../../src/server/refusal.js';
import { webRoutes } from '../../src/server/web.js';

const app = new Hono()
  .route('/', webRoutes())
  .onError((error, context) => context.text(error.message, (error as Refusal).status));

test('the page may run only its own files, and each of them is served with its type', async () => {
  const page = await app.request('/');
  const policy = page.headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|\*|data:/);
  expect(page.headers.get('cache-control')).toBe('no-cache');

  const links = Array.from((await page.text()).matchAll(/(?:src|href)="\.([^"]+)"/g), ([, path]) => path ?? '');
  const assets = await Promise.all(links.map((path) => app.request(path)));
  expect(assets.map(({ headers }) => headers.get('content-type')?.split(';')[0]).sort()).toEqual([
    'image/svg+xml',
    'text/css',
    'text/javascript',
  ]);
});

test.each(['/assets/missing.js', '/assets/..%2Findex.html', '/assets/..%2F..%2Findex.js'])(
  '%s is 404',
  async (path) => {
    expect((await app.request(path)).status).toBe(404);
  },
);
