import { afterAll, beforeAll, describe, expect, type TestContext, test, vi } from 'vitest';
import { mockProvider } from '../support/mock-provider.js';
import { checkPage } from './check-page.js';
import { covers, EXEMPTIONS } from './exemptions.js';
import { PAGES, type Page, parsePage } from './pages.js';
import { createProject, type Project } from './project.js';
import { SET_UPS } from './set-ups.js';
import { stepsIn } from './shell.js';
import { openStage } from './stage.js';
import { requireTools } from './tools.js';
import { compile } from './type-check.js';

const fenced = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
const RULE = "import { maxLength } from 'veridict';\nconst { status } = await maxLength(1).evaluate";
const LOOP = "import { nonEmpty, selfEvaluating } from 'veridict';\nconst generate = () => Promise.reject('Broken.');";

/** Blocks that are wrong, each with the fault that must be found in it. */
const WRONG: readonly (readonly [language: string, text: string, fault: RegExp])[] = [
  ['ts', "import type { Verdikt } from 'veridict';", /has no exported member/],
  ['ts', "import 'veridict/dist/core/judge.js';", /ERR_PACKAGE_PATH_NOT_EXPORTED/],
  ['js', "import { maxLength } from 'veridict';\nexport const later = () => maxLength('9');", /not assignable/],
  ['ts', "import { maxLength } from 'veridict';\nmaxLength(-1);", /It threw ConfigError/],
  ['ts', `${RULE}({ output: 'ab' });\nconsole.log(status); // PASS`, /shows \["PASS"\] and printed \["FAIL"\]/],
  ['ts', "console.log('a\\nb');\n// a", /shows \["a"\] and printed \["a","b"\]/],
  ['ts', `${RULE}({});`, /ERROR in veridict.judge max-length/],
  ['ts', `${LOOP}\nawait selfEvaluating({ generate, mandatory: [nonEmpty()] }).run({ input: 'a' });`, /Broken/],
  ['ts', "import { test } from 'node:test';\ntest('a', () => Promise.reject(new Error('No.')));", /exited with 1/],
  ['yaml', 'mandatory: [{ type: max-length, maximum: 5 }]', /Unknown key "maximum"/],
  ['json', '{ "maxAtempts": 2 }', /Unknown key "maxAtempts"/],
  ['json', '{ "hooks": { "command": "veridict hook --bass HEAD" } }', /unknown option '--bass'/],
  ['csv', 'answer,response\na,b', /could be the output/],
  ['sh', 'veridict ask "Why?" --infos none', /unknown option '--infos'/],
  ['sh', 'veridict worker --db postgres://db/x --prot 1', /unknown option '--prot'/],
  ['sh', 'veridict judge --policy absent.yaml', /absent\.yaml/],
  ['sh', 'npm run absent', /no script "absent"/],
  ['sh', 'node bench/absent.mjs', /no bench\/absent\.mjs/],
  ['sh', 'curl localhost:8080/healthz', /needs a server/],
  ['sh', 'cat ../beside', /may reach beyond the test/],
  ['python', 'print(1)', /Nothing tests the language "python"/],
  ['ts', "void Promise.reject(new Error('Not awaited.'));", /Not awaited/],
];
const WRONG_PAGE = parsePage('wrong.md', WRONG.map(([language, text]) => fenced(language, text)).join(''));
const STRAY_PAGE = parsePage('stray.md', fenced('js', 'await fetch(String(process.env.STRAY)).catch(() => {});'));

vi.setConfig({ maxConcurrency: 2 });

let project: Project;
let typeFaults: string[];
beforeAll(() => {
  project = createProject();
  typeFaults = compile(project, [...PAGES, WRONG_PAGE, STRAY_PAGE]);
});
afterAll(() => project?.remove());

async function faultsOf(context: TestContext, page: Page, setUp = SET_UPS[page.path]): Promise<string[]> {
  requireTools(context, page, setUp);
  const stage = await openStage(project, page.path);
  context.onTestFinished(stage.close);
  return [...typeFaults.filter((fault) => fault.startsWith(`${page.path}:`)), ...(await checkPage(stage, page, setUp))];
}

describe('the examples', { timeout: 300_000 }, () => {
  test.concurrent.for(PAGES.filter(({ blocks }) => blocks.length > 0))('in $path work', async (page, context) => {
    expect((await faultsOf(context, page)).join('\n')).toBe('');
  });
});

describe('the harness', { timeout: 300_000 }, () => {
  test('finds each kind of mistake, in the block that has it', async (context) => {
    const faults = await faultsOf(context, WRONG_PAGE);
    const blockOf = (fault: string) =>
      WRONG_PAGE.blocks.findLastIndex(({ line }) => line <= Number(fault.split(':')[1]));
    for (const [index, [, text, expected]] of WRONG.entries()) {
      expect.soft(faults.filter((fault) => blockOf(fault) === index).join('\n'), text).toMatch(expected);
    }
  });

  test("lets no request reach a server that is not the page's own, even if the example hides the error", async (context) => {
    const other = await mockProvider();
    expect(await faultsOf(context, STRAY_PAGE, { env: { STRAY: other.origin } })).toEqual([
      expect.stringContaining('tried to reach'),
    ]);
    expect(other.connections).toBe(0);
  });

  test('finds blocks in lists and under any fence, and refuses one that is left open', () => {
    const { blocks } = parsePage('a.md', '1. Run:\n\n   ```sh\n   a\n   ```\n\n~~~ts title\nb\n~~~\n');
    expect(blocks).toMatchObject([
      { line: 3, language: 'sh', text: 'a\n' },
      { line: 7, language: 'ts', text: 'b\n' },
    ]);
    expect(() => parsePage('a.md', '```ts\nb\n')).toThrow('never closed');
  });

  test('has no exemption or set-up that nothing needs', () => {
    const blocks = PAGES.flatMap((page) => page.blocks);
    const isUsed = (exemption: (typeof EXEMPTIONS)[number]) =>
      blocks.some(
        (block) => covers(exemption, block) || stepsIn(block).some(({ text }) => covers(exemption, block, text)),
      );
    expect(EXEMPTIONS.filter((exemption) => !isUsed(exemption))).toEqual([]);
    expect(Object.keys(SET_UPS).filter((path) => !blocks.some(({ page }) => page === path))).toEqual([]);
  });
});
