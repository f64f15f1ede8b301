// Stands in for a web framework: it bundles the page, and serves it beside the route.
import { fileURLToPath } from 'node:url';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { build } from 'vite';
import { POST } from './route.mjs';

const root = fileURLToPath(new URL('.', import.meta.url));
const { output } = await build({ root, configFile: false, logLevel: 'error', build: { write: false } });

const app = new Hono().post('/api/chat', ({ req }) => POST(req.raw));
for (const { fileName, code, source } of output) {
  if (code === undefined) app.get('/', (context) => context.html(source));
  else app.get(`/${fileName}`, (context) => context.body(code, 200, { 'content-type': 'text/javascript' }));
}
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT ?? 0) }, ({ port }) =>
  console.log(`Open http://127.0.0.1:${port}`),
);
