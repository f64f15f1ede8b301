import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, onTestFinished, type TestContext } from 'vitest';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
// Without these, Chromium calls its makers' servers at every start.
const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

let browser: Promise<Browser> | undefined;
afterAll(async () => {
  await (await browser)?.close();
  browser = undefined;
}, 60_000);

function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/**
 * A fresh page in the Chromium on PATH, closed when the test ends. `problems` gathers uncaught errors, console errors
 * and dialogs. Without Chromium the test skips and says so; under VERIDICT_REQUIRE_TOOLCHAINS=1 it fails instead.
 */
export async function openPage(
  context: TestContext,
  options?: BrowserContextOptions,
): Promise<{ page: Page; problems: string[] }> {
  const executablePath = findChromium();
  if (!executablePath) {
    const missing = `no browser is on PATH (${NAMES.join(', ')})`;
    if (process.env.VERIDICT_REQUIRE_TOOLCHAINS === '1')
      throw new Error(`VERIDICT_REQUIRE_TOOLCHAINS=1, but ${missing}.`);
    process.stderr.write(`Skipped "${context.task.name}": ${missing}.\n`);
    context.skip(missing);
  }
  browser ??= chromium.launch({ executablePath, args: OFFLINE });
  const page = await (await browser).newPage(options);
  onTestFinished(() => page.context().close());
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on('dialog', (dialog) => {
    problems.push(`A dialog opened: ${dialog.message()}`);
    void dialog.dismiss();
  });
  return { page, problems };
}
