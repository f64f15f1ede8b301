import { expect, test } from 'vitest';
import { openPage } from '../support/browser.js';
import { decideByKeys, EVIDENCE, HELD, HTML, KEYS, press, shown, start, turnedTo } from './serving.js';

test('a held answer goes from the queue to approval by keyboard, and its HTML stays text', async (context) => {
  const { page, problems } = await openPage(context);
  const [question, answer] = [`Refund? ${HTML}`, `${HTML} Done. ${HELD}`];
  const { url, call, ask } = await start({ First: [HELD], [question]: [answer] });
  const [first, second] = [await ask('First'), await ask(question)];
  await page.goto(url);
  await turnedTo(page, 'First');

  await press(page, '?');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  await press(page, 'Escape', 'j');
  await turnedTo(page, question);
  expect(await page.locator('.answer > .written').textContent()).toBe(answer);
  expect(await page.locator('.answer mark').textContent()).toContain('I have refunded');
  expect(await page.getByRole('region', { name: 'Evidence' }).textContent()).toContain(HTML);
  expect(await page.locator('main :is(img, script, .written b)').count()).toBe(0);

  await press(page, 'n');
  await page.keyboard.type('jar of jam');
  await press(page, 'Escape');
  await decideByKeys(page, 'a');
  await shown(page, 'Last answer approved');
  expect(await call(`/v1/runs/${second}`)).toMatchObject({
    status: 'ACCEPTED',
    acceptedBy: 'reviewer',
    response: answer,
  });
  expect((await call(`/v1/reviews/${second}`)).review.note).toBe('jar of jam');

  await turnedTo(page, 'First');
  await decideByKeys(page, 'r');
  await shown(page, 'Nothing is waiting');
  await shown(page, 'Last answer rejected');
  expect((await call(`/v1/runs/${first}`)).status).toBe('REJECTED');
  expect(problems).toEqual([]);
});

test("a reviewer signs in, and keeps an edit through a broken rule and a colleague's decision", async (context) => {
  const { page } = await openPage(context);
  const { url, call, ask } = await start({ First: [HELD], Second: [HELD] }, { keys: true });
  const [first, second] = [await ask('First'), await ask('Second')];
  const addresses: string[] = [];
  page.on('request', (request) => addresses.push(request.url()));
  await page.goto(url);
  for (const [key, reply] of [
    ['wrong', 'does not accept that key'],
    [KEYS.shop, "a caller's key"],
    [KEYS.ana, 'Review queue'],
  ] as const) {
    await page.getByLabel('Reviewer key').fill(key);
    await press(page, 'Enter');
    await shown(page, reply);
  }
  const editor = page.getByRole('textbox', { name: 'Your edit' });
  async function edit(text: string) {
    await press(page, 'e');
    await editor.fill(text);
    await press(page, 'Control+Enter');
  }

  await turnedTo(page, 'First');
  await edit('It costs $9.');
  await shown(page, /Not saved.*facts-match.*\$9/);
  await press(page, 'Escape', 'j');
  await turnedTo(page, 'Second');
  await press(page, 'k');
  expect(await editor.inputValue()).toBe('It costs $9.');
  await edit('It costs $6.');
  await turnedTo(page, 'Second');
  await shown(page, 'Last answer edited and approved');
  expect((await call(`/v1/runs/${first}`)).response).toBe('It costs $6.');

  await press(page, 'e');
  await editor.fill('Too late.');
  await call(`/v1/reviews/${second}`, { decision: 'reject' });
  await press(page, 'Control+Enter');
  await shown(page, /ben decided first.*rejected/);
  expect(await editor.inputValue()).toBe('Too late.');
  await page.getByRole('button', { name: 'Go on' }).click();
  await shown(page, 'Nothing is waiting');

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.reload();
  await shown(page, 'Sign in to review');
  expect([...addresses, page.url()].filter((address) => address.includes('-key-'))).toEqual([]);
});

test('a tried question shows its revision, a draw hides its verdict, and labels reach the dashboard', async (context) => {
  const { page, problems } = await openPage(context, { viewport: { width: 390, height: 800 } });
  const wrong = ['It is $1.', 'It is $2.', 'It is $3.'];
  const { url, call } = await start(
    { Cost: ['A label is $4 here.', 'A label is $6 here.'], Never: wrong },
    { service: '{ audit: { share: 1, limit: 0.1 } }' },
  );
  await page.goto(`${url}/#/try`);
  await page.getByLabel('Question').fill('Cost');
  await page.getByLabel('Evidence').fill(EVIDENCE);
  await press(page, 'Control+Enter');
  await shown(page, 'Attempt 2');
  expect(await page.locator('del, ins').allTextContents()).toEqual(['$4', '$6']);

  await call('/v1/runs', { input: 'Never', evidence: [EVIDENCE] });
  await page.getByRole('link', { name: 'Queue' }).click();
  await shown(page, 'drawn at random');
  const told = () =>
    page
      .locator('article')
      .innerText()
      .then((text) => text.replace(/just now|\d+ min ago/, ''));
  const ofAccepted = await told();
  await decideByKeys(page, 'r');
  await turnedTo(page, 'Never');
  expect(await told()).toBe(ofAccepted.replace('Cost', 'Never').replace('A label is $6 here.', 'It is $3.'));
  expect(await page.locator('article').innerHTML()).not.toMatch(/facts-match|<mark|attempt/i);

  await shown(page, 'Last answer labelled bad');
  await page.getByRole('link', { name: 'Dashboard' }).click();
  await shown(page, '1 bad of 1 labelled. 95% interval 2.5% to 100%.');
  expect(await page.getByRole('alert').textContent()).toContain('above the limit of 10%');
  expect((await page.locator('.tile .value').allTextContents()).slice(0, 4)).toEqual(['2', '50%', '0%', '50%']);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);

  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('link', { name: 'Never' }).click();
  await shown(page, 'Attempt 3');
  expect(problems).toEqual([]);
});
