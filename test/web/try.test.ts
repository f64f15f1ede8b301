import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openPage } from '../support/browser.js';
import { mockProvider } from '../support/mock-provider.js';
import { button, EVIDENCE, eventually, HELD, inView, PHONE, region, shown, start } from './serving.js';

const STREAMING = {
  policy: `
generator: ollama:unused
stream: sentences
mandatory: [{ type: facts-match }, { type: not-contains, text: refunded, onFail: review }]`,
};
const FIRST = 'A label costs $6.';

/** A draft that stops after its first sentence, until the test lets it go on. */
function halting(rest: string) {
  const events = new EventEmitter();
  async function* write() {
    const goesOn = once(events, 'go');
    yield `${FIRST} ${rest.slice(0, 4)}`;
    await goesOn;
    yield rest.slice(4);
  }
  return { write, goOn: () => events.emit('go'), waits: async () => events.listenerCount('go') > 0 };
}

async function tryOut(page: Page, url: string, question: string) {
  await page.goto(`${url}/#/try`);
  await page.getByLabel('Question').fill(question);
  await page.getByLabel('Evidence', { exact: true }).fill(EVIDENCE);
  await button(page, 'Run').click();
}

const soFar = (page: Page) => region(page, 'Answer so far').locator('.written');

test('a sentence shows while the next is written, a false one never does, and Back finds it all', async (context) => {
  const { write, goOn } = halting('Postage is $99.');
  const mended = halting('Postage is included.');
  const { url } = await start({ Cost: [write, mended.write] }, STREAMING);
  const { page, problems } = await openPage(context, PHONE);
  await tryOut(page, url, 'Cost');
  await eventually(() => soFar(page).textContent()).toBe(FIRST);
  await eventually(() => inView(soFar(page))).toBe(true);
  goOn();
  // The second draft has begun, so the false sentence has been judged.
  await eventually(mended.waits).toBe(true);
  expect(await soFar(page).textContent()).toBe(FIRST);
  mended.goOn();

  const outcome = region(page, 'Outcome');
  await outcome.getByText(`${FIRST} Postage is included.`).waitFor();
  await eventually(() => inView(outcome.getByText('Accepted.'))).toBe(true);
  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('link', { name: 'Cost' }).waitFor();
  await page.goBack();
  await outcome.getByText('Postage is included.').waitFor();
  expect([await page.getByLabel('Question').inputValue(), problems]).toEqual(['Cost', []]);
});

test('a stream that is held shows what had passed, also to its reviewer, and calls it no answer', async (context) => {
  const { write, goOn } = halting(HELD);
  const { url } = await start({ Cost: [write] }, STREAMING);
  const { page } = await openPage(context);
  await tryOut(page, url, 'Cost');
  await shown(page, 'Verified so far');
  goOn();
  const outcome = region(page, 'Outcome');
  await outcome.getByText('Shown before it stopped').waitFor();
  expect(await outcome.locator('.answer .written').allTextContents()).toEqual([FIRST]);
  expect(await outcome.locator('.notice').textContent()).toMatch(/^Held/);
  await outcome.getByRole('link', { name: 'Review it' }).click();
  await shown(page, `The customer has already seen this much: ${FIRST}`);
});

test('cancelling says so, and stops the run', async (context) => {
  const { url, call } = await start({ Cost: [halting('Postage is included.').write] }, STREAMING);
  const { page } = await openPage(context);
  await tryOut(page, url, 'Cost');
  await shown(page, 'Verified so far');
  await button(page, 'Cancel').click();
  await page.getByRole('alert').getByText('Cancelled.').waitFor();
  expect(await soFar(page).textContent()).toBe(FIRST);
  await eventually(async () => (await call('/v1/runs')).items[0]?.reason).toBe('cancelled');
});

test('a stream that breaks off or ends in an error is never shown as a whole answer', async (context) => {
  const { url } = await start();
  const { page } = await openPage(context);
  const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
  for (const [end, told] of [
    ['data: {"type":"outc', 'The connection broke'],
    [event({ type: 'error', status: 503, message: 'The store is gone.' }), 'The store is gone.'],
  ]) {
    const body = event({ type: 'text', text: FIRST }) + end;
    await page.route('**/v1/runs', (route) => route.fulfill({ contentType: 'text/event-stream', body }));
    await tryOut(page, url, 'Cost');
    await shown(page, `The answer is not whole. ${told}`);
    expect(await soFar(page).textContent()).toBe(FIRST);
  }
});

test("a judge's outage is told once", async (context) => {
  const mock = await mockProvider(() => ({ status: 401, body: { error: { message: 'The key has lapsed.' } } }));
  for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const policy =
    'generator: openai:unused\njudge: openai:judge\nmandatory: [{ criterion: Is kind. }, { criterion: Is true. }]';
  const { url } = await start({ Cost: [FIRST] }, { policy });
  const { page } = await openPage(context);
  await tryOut(page, url, 'Cost');
  await shown(page, 'Attempt 1');
  expect((await page.locator('main').innerText()).match(/OPENAI_API_KEY/g)).toHaveLength(1);
});
