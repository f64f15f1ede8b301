// Takes docs/images/NAME.png from NAME.yaml and NAME.json, where NAME is review or held-call.
// Usage, after `npm run build`: node web/picture/take.mjs /path/to/chromium NAME
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { loadPolicy } from 'veridict/policy';
import { serve } from 'veridict/server';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const [executablePath, name = 'review'] = process.argv.slice(2);
if (!executablePath) throw new Error('Name the browser: node web/picture/take.mjs /usr/bin/chromium');

const cases = JSON.parse(await readFile(beside(`${name}.json`), 'utf8'));
const generate = ({ input }) => cases.find((one) => one.input === input).draft;
const policy = await loadPolicy(beside(`${name}.yaml`));
const folder = await mkdtemp(join(tmpdir(), 'veridict-'));
const server = await serve({
  policies: { support: { ...policy, loop: async () => ({ ...(await policy.loop()), generate }) } },
  db: join(folder, 'picture.db'),
  port: 0,
  env: {
    VERIDICT_LOG_LEVEL: 'warn',
    VERIDICT_API_KEYS: 'storefront:caller-key-for-the-picture',
    VERIDICT_REVIEWER_KEYS: 'reviewer:key-for-the-picture',
  },
});
const browser = await chromium.launch({
  executablePath,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking'],
});
try {
  for (const { draft: _, ...request } of cases) {
    const response = await fetch(`${server.url}/v1/${request.action ? 'actions' : 'runs'}`, {
      method: 'POST',
      headers: { authorization: 'Bearer caller-key-for-the-picture', 'content-type': 'application/json' },
      body: JSON.stringify(request),
    });
    const { status, decision, message } = await response.json();
    if (!response.ok) throw new Error(message);
    console.log(status ?? decision, request.input ?? request.action.name);
  }
  const page = await browser.newPage({ viewport: { width: 1380, height: 872 } });
  await page.goto(server.url);
  await page.getByLabel('Reviewer key').fill('key-for-the-picture');
  await page.keyboard.press('Enter');
  await page.locator('[value=approve][aria-disabled=false]').waitFor();
  await page.setViewportSize({ width: 1380, height: Math.ceil((await page.locator('body').boundingBox()).height) });
  await page.screenshot({ path: beside(`../../docs/images/${name}.png`) });
} finally {
  await browser.close();
  await server.close();
  await policy.close();
  await rm(folder, { recursive: true });
}
