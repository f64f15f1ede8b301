import { expect, test } from 'vitest';
import {
  button,
  decideByKeys,
  eventually,
  HTML,
  inView,
  PHONE,
  POLICY,
  region,
  shown,
  signIn,
  start,
  turnedTo,
  UNDO_MS,
  visit,
} from './serving.js';

const GUARDED = `${POLICY}
actions:
  issue_refund:
    mandatory: [{ type: arguments-match, schema: { properties: { amount: { maximum: 100 } } }, onFail: review }]
`;
const refund = (amount: number) => ({ name: 'issue_refund', arguments: { order: '48213', amount, why: HTML } });
const LEAD_UP = {
  messages: [
    { role: 'system', content: 'Follow the rules of the shop. '.repeat(200) },
    { role: 'assistant', content: 'Shall I refund the boots?' },
    { role: 'user', content: 'Yes please.' },
  ],
  toolCalls: [{ name: 'lookup_order', arguments: { id: '48213' }, result: '{"total": 140}', ok: true }],
};

test('a held refund is shown with its arguments, conversation and reason, and runs once when approved', async (context) => {
  const { url, call } = await start({}, { keys: true, policy: GUARDED });
  const held = await call('/v1/actions', { action: refund(140), ...LEAD_UP });
  const other = await call('/v1/actions', { action: refund(5000), ...LEAD_UP });
  expect([held.decision, other.decision]).toEqual(['HUMAN_REVIEW', 'HUMAN_REVIEW']);
  const { page } = await visit(context, url);
  await signIn(page, 'ana');
  await turnedTo(page, 'May issue_refund run?');

  const proposed = region(page, 'Proposed call');
  expect(await proposed.locator('dt, dd').allTextContents()).toEqual(['order', '48213', 'amount', '140', 'why', HTML]);
  expect(await proposed.locator('.doubts').textContent()).toMatch(/arguments-match.*amount.*100/);
  expect(await region(page, 'Evidence').textContent()).toContain('total: 140');
  // A long conversation pushes neither the call nor the customer's last words off the screen.
  expect(await inView(proposed.locator('dl'))).toBe(true);
  expect(await inView(region(page, 'Conversation').getByText('Yes please.'))).toBe(true);
  expect([await button(page, 'Edit').count(), await page.locator('main img').count()]).toEqual([0, 0]);

  await button(page, 'Approve').click();
  await proposed.getByText('5000', { exact: true }).waitFor();
  await decideByKeys(page, 'r');
  await shown(page, 'Nothing is waiting');
  await page.clock.fastForward(UNDO_MS);
  const decisions = () => Promise.all([held, other].map(async ({ id }) => (await call(`/v1/actions/${id}`)).decision));
  await eventually(decisions).toEqual(['ALLOW', 'DENY']);
  const spend = async () => (await call(`/v1/actions/${held.id}/spend`, { action: refund(140) })).decision;
  expect([await spend(), await spend()]).toEqual(['ALLOW', 'DENY']);

  await page.goto(`${url}/#/runs/${held.runId}`);
  await shown(page, /approved by ana.*The approval was used/);
});

test("a call that the application's own guard held gives that reason, and says when its time has run out", async (context) => {
  const { url, call } = await start();
  const order = { action: refund(140), input: 'Refund me.', feedback: 'Refunds above $100 need a person.' };
  const { id } = await call('/v1/actions/hold', { ...order, timeout: '4s' });
  const { page } = await visit(context, `${url}/#/queue/${id}`);
  await shown(page, order.feedback);
  await region(page, 'Conversation').getByText(order.input).waitFor();
  await eventually(async () => (await call(`/v1/reviews/${id}`)).review?.expired).toBe(true);
  await page.clock.fastForward(15_000);
  await shown(page, 'Its time ran out');
  expect(await button(page, 'Approve').count()).toBe(0);
});

test('a request that was held before any draft shows why, and the reviewer writes its answer', async (context) => {
  const policy = `${POLICY}request: [{ type: max-length, max: 10, onFail: review }]`;
  const { url, ask, call } = await start({}, { policy });
  const id = await ask('My lawyer will be in touch.');
  const { page } = await visit(context, `${url}/#/runs/${id}`);
  await region(page, 'Request').getByText('max-length').waitFor();
  await page.getByRole('link', { name: 'Review it' }).click();
  await shown(page, 'Held before an answer was written');
  expect(await page.locator('.doubts').textContent()).toMatch(/max-length.*10/);
  await button(page, 'Edit').click();
  await page.getByRole('textbox', { name: 'Your edit' }).fill('We will call you.');
  await button(page, 'Approve edit').click();
  await shown(page, 'About to be edited');
  await page.clock.fastForward(UNDO_MS);
  await eventually(async () => (await call(`/v1/runs/${id}`)).response).toBe('We will call you.');
});

test('on a phone, a long question is text, results are lines, and a tap keeps its reason in view', async (context) => {
  const question = 'I have been waiting for my parcel. '.repeat(60);
  const { url, call } = await start({ [question]: ['I have refunded order B.'] });
  const lookUp = (id: string, total: number) => ({ name: 'look_up', arguments: { id }, result: { total }, ok: true });
  await call('/v1/runs', { input: question, toolCalls: [lookUp('A', 40), lookUp('B', 95)] });
  const { page, problems } = await visit(context, url, PHONE);
  await turnedTo(page, 'Question');
  expect(await inView(page.locator('.long-question'))).toBe(true);
  expect(await region(page, 'Evidence').innerText()).toMatch(/call 2.*id: B\s+total: 95$/s);
  const reason = page.locator('.doubts button');
  await page.locator('.answer mark').tap();
  await eventually(() => inView(reason)).toBe(true);
  expect([await page.evaluate('document.documentElement.scrollWidth'), problems]).toEqual([390, []]);
});
