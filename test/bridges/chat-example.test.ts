import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openPage } from '../support/browser.js';
import { type MockProvider, startMockProvider } from '../support/mock-provider.js';

const FIRST = 'You paid $59 for the lamp.';
const FALSE = `${FIRST} A return label costs $9. Goodbye.`;
const REST = 'A return label costs $6. Refunds take 5 days.';
const LOOK_UP = { toolCalls: [{ name: 'lookUpOrder', arguments: { order: 1042 } }] };

let mock: MockProvider;
let server: ReturnType<typeof spawn>;
let url: string;

beforeAll(async () => {
  mock = await startMockProvider();
  const env = { ...process.env, ...mock.env, NODE_ENV: 'production', PORT: '0', CHAT_MODEL: 'writer' };
  server = spawn(process.execPath, ['examples/chat/server.mjs'], { env });
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  const [ready] = await Promise.race([once(server.stdout, 'data'), once(server, 'close')]);
  url = /http\S+/.exec(String(ready))?.[0] ?? expect.unreachable(log);
});

afterAll(async () => {
  server.kill();
  await mock.close();
});

/** Opens the chat, and gives a way to read all that the page has ever held or been sent. */
async function chat(context) {
  const { page, problems } = await openPage(context);
  await page.goto(url);
  await page.evaluate(`
    window.seen = [];
    new MutationObserver(() => seen.push(document.body.textContent))
      .observe(document.body, { subtree: true, childList: true, characterData: true });
    const send = window.fetch;
    window.fetch = async (...given) => {
      const response = await send(...given);
      response.clone().text().then((text) => seen.push(text));
      return response;
    };
    undefined`);
  async function ask(question: string) {
    await page.getByLabel('Question').fill(question);
    await page.getByRole('button', { name: 'Send' }).click();
  }
  const answer = page.locator('.assistant p').last();
  return { page, problems, ask, answer, seen: () => page.evaluate<string>('seen.join()') };
}

const PATIENT = { timeout: 30_000 };

test('a false sentence is mended without ever reaching the browser', async (context) => {
  const { page, problems, ask, answer, seen } = await chat(context);
  const start = mock.requests.length;
  // Each reply waits until the page shows what came before it, which proves that the page is told at once.
  mock.script(async ({ index }) => {
    if (index === start) return LOOK_UP;
    await page.getByText(index === start + 1 ? 'Looked up order 1042' : FIRST).waitFor();
    return { text: index === start + 1 ? FALSE : REST, tokenMs: 5 };
  });
  await ask('Can I return order 1042?');
  await expect.poll(() => answer.textContent(), PATIENT).toBe(`${FIRST} ${REST}`);
  await expect.poll(seen, PATIENT).toContain('"type":"finish"');
  expect(await seen()).not.toMatch(/\$9|Goodbye/);
  expect(mock.requests[start + 2].prompt).toMatch(/"\$9" is not in the evidence/);

  mock.script(['It was $59.']);
  await ask('What did I pay, again?');
  await expect.poll(() => answer.textContent(), PATIENT).toBe('It was $59.');
  expect(problems).toEqual([]);
});

test('a model that stays wrong ends in the fallback message, and one that breaks in an error', async (context) => {
  const { page, ask, answer, seen } = await chat(context);
  mock.script(['Hello there. A return label costs $9.']);
  await ask('What does a label cost?');
  await expect.poll(() => answer.textContent(), PATIENT).toMatch(/^Hello there.\n\nSorry, I cannot answer that/);

  mock.script([{ text: 'Yes. Half of a sentence is all that comes before the line is cut.', halfWay: 'reset' }]);
  await ask('Are you sure?');
  await page.getByRole('alert').waitFor();
  expect(await seen()).not.toMatch(/\$9|Half/);
});
