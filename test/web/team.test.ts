import fc from 'fast-check';
import type { Locator, Page } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { openPage } from '../support/browser.js';
import {
  button,
  decideByKeys,
  eventually,
  HELD,
  PHONE,
  press,
  readable,
  shown,
  signIn,
  start,
  turnedTo,
  UNDO_MS,
  visit,
} from './serving.js';

vi.setConfig({ testTimeout: 600_000 });

const question = (page: Page) => page.locator('#question').textContent();
const note = (page: Page) => page.getByLabel('Note', { exact: true });
const editor = (page: Page) => page.getByRole('textbox', { name: 'Your edit' });

/** Stops the page's clock, so that a slow machine stretches no wait between keys, and no time to undo. */
async function stopClock(page: Page) {
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 20_000);
}

/** Moves a stopped clock on by a few frames at a time, until this is there. */
const tickUntil = (page: Page, locator: Locator) =>
  eventually(() => page.clock.runFor(20).then(() => locator.count())).toBe(1);

/** Sends whatever the page has decided, and gives the number of such decisions. */
async function decisionsOf(page: Page) {
  const sent = await page.locator('.sent .toast').count();
  await page.clock.fastForward(UNDO_MS);
  return sent;
}

test('two reviewers who start at the top of 60 share them about evenly, and lose no decision', async (context) => {
  const { url, call, askMany, waiting } = await start({}, { keys: true });
  const ids = await askMany(60);
  const pages = [await visit(context, url), await visit(context, url)];
  const made = await Promise.all(
    pages.map(async ({ page }, index) => {
      await signIn(page, index === 0 ? 'ana' : 'ben');
      const done = page.getByText(/Nothing is waiting|Colleagues have the rest open/);
      for (let count = 0; ; count++) {
        await page.locator('article').or(done).waitFor();
        if (await done.isVisible()) return count;
        const asked = await question(page);
        await button(page, 'Approve').click();
        await page.getByRole('heading', { name: asked ?? '', exact: true }).waitFor({ state: 'detached' });
      }
    }),
  );
  await eventually(waiting).toBe(0);
  const reviewers = await Promise.all(ids.map(async (id) => (await call(`/v1/reviews/${id}`)).review.reviewer));
  expect(['ana', 'ben'].map((name) => reviewers.filter((one) => one === name).length)).toEqual(made);
  expect(Math.min(...made)).toBeGreaterThanOrEqual(24);
  // The page learns that it needs a key by being refused.
  expect(pages.flatMap(({ problems }) => problems.filter((problem) => !problem.includes('401')))).toEqual([]);
});

test("random typing into the note and the editor decides nothing, across refreshes and a colleague's decisions", async (context) => {
  const { url, call, askMany, waiting } = await start({}, { keys: true });
  await askMany(12);
  const [{ page }, { page: colleague }] = [await visit(context, url), await visit(context, url)];
  await signIn(page, 'ana');
  await signIn(colleague, 'ben');
  page.removeAllListeners('dialog').on('dialog', (dialog) => dialog.accept());
  const sent: string[] = [];
  page.on('request', (request) => request.method() === 'POST' && sent.push(request.url()));
  const keys = fc.array(
    fc.constantFrom(...'aaarrrjkenucx.', 'Space', 'Space', 'Enter', 'Enter', 'Enter', 'Backspace'),
    {
      minLength: 15,
      maxLength: 25,
    },
  );
  const slips = fc.constantFrom('Tab', 'Shift+Tab', 'Escape');
  const rounds = fc.sample(fc.record({ before: keys, after: keys, slip: slips, rest: keys }), { seed: 13, numRuns: 8 });
  let theirs = 0;

  for (const [round, { before, after, slip, rest }] of rounds.entries()) {
    await readable(page);
    const [id, field] = [page.url().split('/').at(-1), round % 2 ? editor(page) : note(page)];
    await (round % 2 ? button(page, 'Edit') : note(page)).click();
    await press(page, 'x', ...before);
    const typed = await field.inputValue();
    if (round % 4 < 2) {
      await colleague.goto(`${url}/#/queue/${id}`);
      await turnedTo(colleague, (await question(page)) ?? '');
      await button(colleague, 'Reject').click();
      await shown(colleague, 'About to be rejected');
      theirs += await decisionsOf(colleague);
      await eventually(async () => (await call(`/v1/reviews/${id}`)).review?.reviewer).toBe('ben');
    }
    await page.clock.fastForward(15_000);
    if (round % 4 < 2) await shown(page, 'ben decided first');
    expect(await field.inputValue()).toBe(typed);
    await press(page, ...after, 'z');
    expect(await field.inputValue()).toMatch(/z$/);
    // The focus slips out of the field, and later the page is reloaded, under someone who types on.
    await press(page, slip, ...rest);
    expect(await decisionsOf(page)).toBe(0);
    await page.goto(url);
    await page.locator('article').waitFor();
    await press(page, ...rest);
    expect(await decisionsOf(page)).toBe(0);
    await page.goto(url);
  }
  expect(sent.filter((address) => !address.endsWith('/claim'))).toEqual([]);
  expect([theirs, await waiting()]).toEqual([4, 8]);
});

test('typing on after Ctrl+Enter, and R then Space, decide no other answer', async (context) => {
  const { url, askMany, waiting, call } = await start();
  const [first] = await askMany(3);
  const { page } = await visit(context, url);
  await button(page, 'Edit').click();
  await editor(page).fill('We will look.');
  await stopClock(page);
  await press(page, 'Control+Enter');
  await tickUntil(page, page.getByRole('heading', { name: 'Question 2' }));
  for (const key of 'a\nr\nthanks a\nlater\n') {
    await page.keyboard.type(key);
    await page.clock.runFor(150);
  }
  await shown(page, 'keys are paused');
  await page.clock.runFor(1600);
  await press(page, 'r');
  await page.clock.runFor(700);
  await press(page, 'Space', 'Enter');
  await page.clock.resume();
  await decisionsOf(page);
  await eventually(async () => (await call(`/v1/runs/${first}`)).response).toBe('We will look.');
  expect([await waiting(), await question(page)]).toEqual([2, 'Question 2']);
});

test('on a phone, a second tap decides no other answer', async (context) => {
  const { url, askMany, waiting } = await start();
  await askMany(3);
  const { page } = await visit(context, url, { ...PHONE, viewport: { width: 390, height: 1400 } });
  await readable(page);
  const { x = 0, y = 0 } = (await button(page, 'Approve').boundingBox()) ?? {};
  await stopClock(page);
  await page.touchscreen.tap(x + 20, y + 20);
  await tickUntil(page, page.getByRole('heading', { name: 'Question 2' }));
  await page.evaluate("window.clicks = 0; addEventListener('click', () => window.clicks++, true)");
  for (let tap = 1; tap <= 3; tap++) {
    await page.clock.runFor(400);
    await page.touchscreen.tap(x + 20, y + 20);
    // The browser makes the click a little later, and the clock must not run on before it.
    await eventually(() => page.evaluate('window.clicks')).toBe(tap);
  }
  await page.clock.resume();
  await decisionsOf(page);
  await shown(page, 'Last answer approved');
  expect([await waiting(), await question(page)]).toEqual([2, 'Question 2']);
});

test('a decision can be undone before it is sent, and is sent if the tab is closed', async (context) => {
  const { url, askMany, waiting, call } = await start();
  const [first] = await askMany(2);
  const { page } = await visit(context, url);
  await note(page).fill('Checked twice.');
  await button(page, 'Edit').click();
  await editor(page).fill('Oops.');
  await stopClock(page);
  await button(page, 'Approve edit').click();
  await tickUntil(page, page.getByRole('heading', { name: 'Question 2' }));
  await button(page, 'Undo').click();
  await page.clock.resume();
  await turnedTo(page, 'Question 1');
  expect([await editor(page).inputValue(), await note(page).inputValue()]).toEqual(['Oops.', 'Checked twice.']);
  expect([await decisionsOf(page), await waiting()]).toEqual([0, 2]);

  await button(page, 'Reject').click();
  await turnedTo(page, 'Question 2');
  await page.goto('about:blank');
  await eventually(async () => (await call(`/v1/reviews/${first}`)).review?.note).toBe('Checked twice.');
});

test('a decision whose reply is lost is saved, and one that a colleague overtook says so', async (context) => {
  const { url, askMany, call } = await start({}, { keys: true });
  const [first, second] = await askMany(2);
  const { page } = await visit(context, url);
  await signIn(page, 'ana');
  await page.route(`**/v1/reviews/${first}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(page, 'Approve').click();
  await turnedTo(page, 'Question 2');
  await decisionsOf(page);
  await shown(page, 'Last answer approved');

  await button(page, 'Approve').click();
  await shown(page, 'About to be approved');
  await call(`/v1/reviews/${second}`, { decision: 'reject' });
  await decisionsOf(page);
  await shown(page, /not saved.*ben decided first: it was rejected/);
});

test('the reviewer sees the exact text that will be sent', async (context) => {
  const policy = 'generator: ollama:unused\nmandatory: [{ type: actions-verified, onFail: review }]';
  const { url, askMany, call } = await start({}, { policy });
  const [id] = await askMany(1);
  const { page } = await visit(context, url);
  await button(page, 'Edit').click();
  await editor(page).fill('Pay DE89 3704 0044 0532 0130 00, not by 4111 1111 1111 1111.');
  await press(page, 'Control+Enter');
  await shown(page, 'Not sent yet');
  const exact = 'Pay DE89 3704 0044 0532 0130 00, not by [card number].';
  expect([await editor(page).inputValue(), await decisionsOf(page)]).toEqual([exact, 0]);
  await press(page, 'Control+Enter');
  await shown(page, 'About to be edited');
  await decisionsOf(page);
  await eventually(async () => (await call(`/v1/runs/${id}`)).response).toBe(exact);
});

test('a link to an answer that is gone or cannot be loaded says so, and opens no other', async (context) => {
  const { url, askMany, call } = await start();
  const [, gone, third] = await askMany(3);
  await call(`/v1/runs/${gone}`, undefined, 'DELETE');
  const { page } = await visit(context, `${url}/#/queue/${gone}`);
  await shown(page, 'has been deleted');
  const outage = { status: 503, json: { message: 'The store is not available.' } };
  await page.route(`**/v1/reviews/${third}`, (route) => route.fulfill(outage), { times: 1 });
  await page.goto(`${url}/#/queue/${third}`);
  await shown(page, 'The store is not available.');
  expect(await page.locator('article').count()).toBe(0);
  await button(page, 'Try again').click();
  await turnedTo(page, 'Question 3');
});

test('the place in the list and an edit outlast Back, a colleague and the end of a page', async (context) => {
  const { url, askMany, call } = await start();
  const ids = await askMany(55);
  const { page } = await visit(context, url);
  await button(page, 'Question 49').click();
  await button(page, 'Edit').click();
  await editor(page).fill('Half written');
  await page.getByRole('link', { name: 'All attempts' }).click();
  await shown(page, 'Attempt 1');
  await page.goBack();
  await turnedTo(page, 'Question 49');
  expect(await editor(page).inputValue()).toBe('Half written');

  await call(`/v1/reviews/${ids[48]}`, { decision: 'reject' });
  await page.clock.fastForward(15_000);
  await shown(page, 'decided first');
  expect(await editor(page).inputValue()).toBe('Half written');
  await button(page, 'Go on').click();
  await turnedTo(page, 'Question 50');
  await button(page, 'Approve').click();
  await turnedTo(page, 'Question 51');
});

test('an edit waits for its own reviewer when a key stops working, and nobody else gets it', async (context) => {
  const { url, askMany, waiting } = await start({}, { keys: true });
  await askMany(2);
  const { page } = await visit(context, url);
  async function revoke() {
    await page.route('**/v1/**', (route) => route.fulfill({ status: 401, json: {} }));
    await page.clock.fastForward(15_000);
    await shown(page, 'Sign in to review');
    await page.unrouteAll();
  }
  await signIn(page, 'ana');
  await button(page, 'Edit').click();
  await editor(page).fill('Secret of Ana');
  await revoke();
  await signIn(page, 'ana');
  expect(await editor(page).inputValue()).toBe('Secret of Ana');
  await button(page, 'Approve edit').click();
  await turnedTo(page, 'Question 2');
  await revoke();
  await signIn(page, 'ben');
  await button(page, 'Question 1').click();
  await turnedTo(page, 'Question 1');
  await page.clock.fastForward(15_000);
  expect([await editor(page).count(), await decisionsOf(page), await waiting()]).toEqual([0, 0, 2]);
  expect(await page.locator('.answer > .written').textContent()).toBe(HELD);
});

test('an answer that a colleague has open is passed by, and says so when it is chosen', async (context) => {
  const { url, askMany, call } = await start({}, { keys: true });
  const [, second] = await askMany(3);
  await call(`/v1/reviews/${second}/claim`, {});
  const { page } = await openPage(context);
  await page.goto(url);
  await signIn(page, 'ana');
  await turnedTo(page, 'Question 1');
  await press(page, 'j');
  await turnedTo(page, 'Question 3');
  await button(page, 'Question 2').click();
  await shown(page, 'ben has this open');
  await button(page, 'Take it over').click();
  const claims = async () =>
    (await call('/v1/reviews')).items.map(({ claim }: { claim?: { reviewer: string } }) => claim?.reviewer);
  await eventually(claims).toEqual([undefined, 'ana', undefined]);
  await decideByKeys(page, 'r');
  await turnedTo(page, 'Question 3');
});
