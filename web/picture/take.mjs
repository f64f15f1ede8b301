// Takes docs/images/review.png. Usage, after `npm run build`: node web/picture/take.mjs /path/to/chromium
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { loadPolicy } from 'veridict/policy';
import { serve } from 'veridict/server';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const [executablePath] = process.argv.slice(2);
if (!executablePath) throw new Error('Name the browser: node web/picture/take.mjs /usr/bin/chromium');

const cases = JSON.parse(await readFile(beside('cases.json'), 'utf8'));
const generate = ({ input }) => cases.find((one) => one.input === input).draft;
const policy = await loadPolicy(beside('veridict.yaml'));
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
  for (const { input, evidence } of cases) {
    const response = await fetch(`${server.url}/v1/runs`, {
      method: 'POST',
      headers: { authorization: 'Bearer caller-key-for-the-picture', 'content-type': 'application/json' },
      body: JSON.stringify({ input, evidence }),
    });
    const { status, message } = await response.json();
    if (!response.ok) throw new Error(message);
    console.log(status, input);
  }
  const page = await browser.newPage({ viewport: { width: 1380, height: 872 } });
  await page.goto(server.url);
  await page.getByLabel('Reviewer key').fill('key-for-the-picture');
  await page.keyboard.press('Enter');
  await page.getByRole('article').waitFor();
  await page.screenshot({ path: beside('../../docs/images/review.png') });
} finally {
  await browser.close();
  await server.close();
  await policy.close();
  await rm(folder, { recursive: true });
}
