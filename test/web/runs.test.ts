import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { proxied } from '../proxy/proxied.js';
import { openPage } from '../support/browser.js';
import {
  button,
  EVIDENCE,
  eventually,
  HELD,
  POLICY,
  region,
  shown,
  signIn,
  start,
  turnedTo,
  visit,
} from './serving.js';

const rows = (page: Page) => page.locator('.runs tbody tr');
const cells = (page: Page, name: string) => page.getByRole('row', { name }).first().locator('td').allInnerTexts();

test('one run among 500 is found from two words of a complaint, labelled, and corrected', async (context) => {
  const { url, call } = await start({}, { keys: true });
  const submit = (number: number) =>
    call('/v1/runs', {
      // Each of the two words also stands alone in many other runs.
      input: `Question ${number} about my ${number % 2 ? 'kayak' : 'tent'}`,
      output: number % 2 && number !== 137 ? 'It ships soon.' : 'The warranty is for life.',
      metadata: { customer: { id: number % 5 } },
    });
  const ids: string[] = [];
  while (ids.length < 500) {
    const batch = await Promise.all(Array.from({ length: 20 }, (_, index) => submit(ids.length + index)));
    ids.push(...batch.map(({ id }) => id));
  }
  const { page } = await openPage(context);
  await page.goto(`${url}/#/runs`);
  await signIn(page, 'ana');
  await page.getByRole('searchbox').pressSequentially('Warranty kayak');
  await eventually(() => rows(page).count()).toBe(1);
  await page.getByRole('link', { name: 'Question 137' }).click();

  await page.getByLabel('Note', { exact: true }).fill('It is two years.');
  await button(page, 'Bad answer').click();
  await region(page, 'Labels').getByText('It is two years.').waitFor();
  await button(page, 'Good answer').click();
  await shown(page, 'replaced');
  expect((await call(`/v1/runs/${ids[137]}/labels`)).items).toMatchObject([
    { label: 'fail', note: 'It is two years.', by: 'ana', drawn: false, stands: false },
    { label: 'pass', stands: true },
  ]);

  await region(page, 'Metadata').getByRole('link', { name: '2' }).click();
  await button(page, 'Show older runs').click();
  await eventually(() => rows(page).count()).toBe(100);
  const link = rows(page).nth(80).getByRole('link');
  await link.scrollIntoViewIfNeeded();
  const place = await page.evaluate('scrollY');
  await link.click();
  await region(page, 'Outcome').waitFor();
  await page.goBack();
  await eventually(async () => [await rows(page).count(), await page.evaluate('scrollY')]).toEqual([100, place]);
  await page.goBack();
  await page.goBack();
  await eventually(() => rows(page).count()).toBe(1);
  expect(await page.getByRole('searchbox').inputValue()).toBe('Warranty kayak');
}, 120_000);

test("filters live in the address, and a date is a day of the reader's own zone", async (context) => {
  const { url, call } = await start();
  for (const shop of ['north', 'south']) await call('/v1/runs', { input: shop, output: 'Fine.', metadata: { shop } });
  // At any hour, one of these two zones has another date than UTC.
  const timezoneId = new Date().getUTCHours() < 11 ? 'Etc/GMT+12' : 'Etc/GMT-14';
  const day = (ahead: number) =>
    new Date(Date.now() + ahead * 864e5).toLocaleDateString('sv', { timeZone: timezoneId });
  const { page } = await openPage(context, { timezoneId });
  await page.goto(`${url}/#/runs`);
  await page.getByLabel('From').fill(day(0));
  await page.getByLabel('To', { exact: true }).fill(day(0));
  await page.getByLabel('Metadata').fill('shop = south');
  await button(page, 'Find').click();
  await eventually(async () => page.url()).toMatch(/since=.*until=.*metadata.shop=south/);
  await page.reload();
  await eventually(() => rows(page).getByRole('link').allTextContents()).toEqual(['south']);
  await page.getByLabel('To', { exact: true }).fill(day(2));
  await page.getByLabel('From').fill(day(1));
  await page.getByRole('link', { name: 'Clear the filters' }).click();
  await eventually(() => rows(page).count()).toBe(2);
});

test('a run says which attempt was served, and which judge was only preferred', async (context) => {
  const policy = `${POLICY}maxAttempts: 2\npreferred: [{ type: max-length, max: 3 }]`;
  const { url, ask } = await start({ Hi: ['Too long.', 'Far too long.'] }, { policy });
  const { page } = await visit(context, `${url}/#/runs/${await ask('Hi')}`);
  await shown(page, 'Accepted answer · attempt 1');
  const served = (attempt: number) => region(page, `Attempt ${attempt}`).getByText('Served').count();
  expect([await served(1), await served(2)]).toEqual([1, 0]);
  const preferred = region(page, 'Attempt 1').locator('summary', { hasText: 'only preferred' });
  expect(await preferred.locator('.name').allTextContents()).toEqual(['max-length']);
});

test('a shadow run says what the customer got, though it did not pass', async (context) => {
  const policy = {
    mandatory: [{ type: 'actions-verified', onFail: 'review' }],
    service: { proxy: { mode: 'shadow', waitForVerdict: true } },
  };
  const { baseURL, ask } = await proxied({ drafts: [HELD], policy });
  await ask();
  const { page } = await visit(context, baseURL.replace('v1', '#/runs'));
  await rows(page).getByRole('link').click();
  await shown(page, 'Shadow: not passed.');
  expect(await region(page, 'Outcome').locator('.answer').textContent()).toBe(
    `What the customer got · attempt 1${HELD}`,
  );
  expect(await page.getByRole('link', { name: 'Review it' }).count()).toBe(0);
});

test('a turn of tool calls shows its calls, and is no part of the rate of accepted answers', async (context) => {
  const drafts = [{ toolCalls: [{ name: 'look_up', arguments: { order: 'A17' } }] }, 'Returns take 14 days.'];
  const { baseURL, ask } = await proxied({ drafts });
  await ask({ tools: [{ type: 'function', function: { name: 'look_up' } }] });
  await ask();
  const { page, problems } = await visit(context, baseURL.replace('v1', '#/runs?status=TOOL_CALLS'));
  await rows(page).getByRole('link').click();
  await region(page, 'Outcome').getByText('A17').waitFor();
  await page.getByRole('link', { name: 'Dashboard' }).click();
  await shown(page, '1 of them turns of tool calls');
  expect(await page.locator('.tile', { hasText: 'Accepted' }).innerText()).toMatch(/100%\s+1 of 1 other run/);
  expect(problems).toEqual([]);
});

test('the dashboard sets two versions of a policy side by side', async (context) => {
  const drafts = { Mended: ['It is $4.', EVIDENCE], Right: [EVIDENCE] };
  const { url, ask, reload } = await start(drafts, { policy: `${POLICY}instructions: Be brief.` });
  for (const question of ['Mended', 'Right', 'Held', 'Held']) await ask(question);
  await reload(`${POLICY}instructions: Be brief and exact.`);
  for (const question of ['Right', 'Right']) await ask(question);
  const { page, problems } = await visit(context, `${url}/#/dashboard`);
  await turnedTo(page, 'Versions of default, side by side');
  expect(await cells(page, 'Accepted')).toEqual(['50% 2 of 4 runs', '100% 2 of 2 runs']);
  expect(await cells(page, 'A draft failed facts-match')).toEqual(['25% 1 of 4 runs', '0% 0 of 2 runs']);
  expect(await page.locator('.versions ins').allTextContents()).toEqual([' and exact']);
  await page.getByLabel('Second version').selectOption({ index: 1 });
  expect(await cells(page, 'Accepted')).toEqual(['50% 2 of 4 runs', '50% 2 of 4 runs']);
  await page.locator('.versions').getByRole('link').first().click();
  await eventually(() => rows(page).count()).toBe(4);
  expect(problems).toEqual([]);
});

test('what is still held shows in an empty period, and an outage of the server is told once', async (context) => {
  const { url, askMany, server } = await start();
  await askMany(2);
  const { page } = await visit(context, `${url}/#/dashboard`);
  await shown(page, '0 of 2 runs');
  await page.route('**/internal/dashboard*', async (route) => {
    const response = await route.fetch();
    await route.fulfill({ json: { ...(await response.json()), runs: 0 } });
  });
  await button(page, '7 days').click();
  await shown(page, 'No runs in this period');
  await shown(page, '2 still held, over all time');
  await page.unrouteAll();
  await server.close();
  await page.clock.fastForward(15_000);
  await shown(page, 'The server did not answer');
  await eventually(() => page.getByRole('alert').count()).toBe(1);
});
