import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const SECRET = Buffer.from('a secret of thirty-two bytes....');

/** An application that takes webhooks, and answers each with the next status. The last repeats. */
export async function receiver(statuses = [204]) {
  const received: { path?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    received.push({ path: request.url, headers: request.headers, body });
    response.writeHead(statuses[received.length - 1] ?? statuses.at(-1) ?? 204, { location: '/elsewhere' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    received,
    events: () => received.map(({ body }) => JSON.parse(body)),
    webhook: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hook`, secretEnv: 'HOOK_SECRET' },
    env: { HOOK_SECRET: `whsec_${SECRET.toString('base64')}` },
  };
}
