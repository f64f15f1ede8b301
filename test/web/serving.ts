import { join } from 'node:path';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { loadPolicy } from '../../src/policy/load.js';
import { serve } from '../../src/server/serve.js';
import { openPage } from '../support/browser.js';
import { scratchFolder } from '../support/scratch.js';

export const KEYS = { ana: 'ana-key-0123456789', ben: 'ben-key-0123456789', shop: 'shop-key-0123456789' };
export const EVIDENCE = 'A return label costs $6.';
export const HTML = '<img src=x onerror="alert(1)"><script>alert(2)</script><b>bold</b>';
export const HELD = 'I have refunded your order.';
export const UNDO_MS = 5000;
export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

export const POLICY = `
generator: ollama:unused
mandatory: [{ type: facts-match, kinds: [amount] }, { type: actions-verified, onFail: review }]
`;

/** A draft, or a function that writes it piece by piece. */
type Draft = string | (() => AsyncIterable<string>);

/** A real server, whose generator gives each question's drafts in turn. Any other question gets one that is held. */
export async function start(
  drafts: Record<string, Draft[]> = {},
  { keys = false, service = '{}', policy = POLICY } = {},
) {
  async function* generate({ input = '', attempt }: { input?: string; attempt: number }) {
    const draft = drafts[input]?.[attempt - 1] ?? HELD;
    yield* typeof draft === 'string' ? [draft] : draft();
  }
  async function load(text: string) {
    const folder = scratchFolder({ 'veridict.yaml': `${text}\nservice: ${service}` });
    const loaded = await loadPolicy(join(folder, 'veridict.yaml'));
    return { policy: { ...loaded, loop: async () => ({ ...(await loaded.loop()), generate }) } };
  }
  const server = await serve({
    ...(await load(policy)),
    db: join(scratchFolder(), 'runs.db'),
    port: 0,
    env: {
      VERIDICT_LOG_LEVEL: 'silent',
      ...(keys && {
        VERIDICT_REVIEWER_KEYS: `ana:${KEYS.ana},ben:${KEYS.ben}`,
        VERIDICT_API_KEYS: `shop:${KEYS.shop}`,
      }),
    },
  });
  onTestFinished(() => server.close());
  async function call(path: string, body?: object, method = body ? 'POST' : 'GET') {
    const headers = { authorization: `Bearer ${KEYS.ben}`, 'content-type': 'application/json' };
    const response = await fetch(server.url + path, { method, headers, body: JSON.stringify(body) });
    return response.status === 204 ? undefined : response.json();
  }
  const ask = async (input: string) => (await call('/v1/runs', { input, evidence: [EVIDENCE, HTML] })).id as string;
  /** Holds the answers to "Question 1", "Question 2" and so on, in that order. */
  async function askMany(count: number) {
    const ids: string[] = [];
    while (ids.length < count) ids.push(await ask(`Question ${ids.length + 1}`));
    return ids;
  }
  const waiting = async () => (await call('/v1/reviews')).waiting.held;
  const reload = async (text: string) => server.reload(await load(text));
  return { url: server.url, server, reload, call, ask, askMany, waiting };
}

export async function signIn(page: Page, name: keyof typeof KEYS) {
  await page.getByLabel('Reviewer key').fill(KEYS[name]);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
}

/** A page whose clock a test can move on, to pass the time for reading, undoing or refreshing. */
export async function visit(context: TestContext, address: string, options?: BrowserContextOptions) {
  const opened = await openPage(context, options);
  await opened.page.clock.install();
  await opened.page.goto(address);
  return opened;
}

export async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

export const eventually = (check: () => Promise<unknown>) => expect.poll(check, { timeout: 30_000 });
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const shown = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();
export const turnedTo = (page: Page, name: string) => page.getByRole('heading', { name, exact: true }).waitFor();
export const button = (page: Page, name: string) => page.getByRole('button', { name: new RegExp(`^${name}`) });
export const readable = (page: Page) => page.locator('[value=reject][aria-disabled=false]').waitFor();

/** Whether all of it is on the screen, without scrolling. */
export function inView(locator: Locator) {
  return locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= -1 && bottom <= innerHeight + 1;
  });
}

/** As a person does: after reading, and after a silence. */
export async function decideByKeys(page: Page, key: 'a' | 'r') {
  await readable(page);
  await page.waitForTimeout(650);
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await press(page, key, 'Enter');
}
