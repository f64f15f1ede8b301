import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { writeFiles } from '../support/scratch.js';
import { isExempt } from './exemptions.js';
import { type Module, runModules } from './modules.js';
import { type Block, faultAt, ownName, type Page } from './pages.js';
import type { SetUp } from './set-ups.js';
import { mistakesIn, runShell, stepsIn } from './shell.js';
import type { Stage } from './stage.js';
import { isCode, runnableName } from './type-check.js';

/** Of a data set in examples/. More rows would only take longer. */
const MOST_ROWS = 14;

const COMMIT = `git init -q -b main && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Start
git update-ref refs/remotes/origin/main HEAD`;

/** Runs a compiled page's blocks and gives the faults. Commands go first, since they write files and start servers. */
export async function checkPage(stage: Stage, page: Page, setUp: SetUp = {}): Promise<string[]> {
  const blocks = page.blocks.filter((block) => !isExempt('all', block));
  const faults: string[] = [];
  const modules: Module[] = [];

  writeFiles(stage.folder, setUp.files ?? {});
  for (const [path, text] of Object.entries(setUp.files ?? {})) {
    if (text.startsWith('#!')) chmodSync(join(stage.folder, path), 0o755);
  }
  for (const path of blocks.flatMap(({ text }) => text.match(/examples\/[\w/-]+\.\w+/g) ?? []).filter(existsSync)) {
    const text = readFileSync(path, 'utf8');
    writeFiles(stage.folder, { [path]: path.endsWith('.jsonl') ? text.split('\n', MOST_ROWS).join('\n') : text });
  }
  for (const block of blocks.filter(({ language }) => language !== 'sh')) {
    const file = runnableName(block);
    const data = ownName(block) ?? `line-${block.line}.${block.language}`;
    if (isCode(block)) {
      if (block.language === 'js') writeFiles(stage.folder, { [file]: block.text });
      modules.push({ block, file });
    } else if (isExempt('policy', block)) faults.push(...foreignFaults(block));
    else {
      const loader = loaderOf(block, data, setUp);
      writeFiles(stage.folder, { [data]: block.text, [`${data}.mjs`]: loader });
      modules.push({ block, file: `${data}.mjs` });
    }
  }
  if (setUp.isRepository) {
    const { status, stderr } = await stage.bash(COMMIT);
    if (status !== 0) throw new Error(stderr);
  }
  Object.assign(stage.env, setUp.env);
  await setUp.prepare?.(stage);

  for (const block of blocks.filter(({ language }) => language === 'sh'))
    faults.push(...(await runShell(stage, block)));
  return [...faults, ...(await runModules(stage, modules))];
}

/** A program that opens a block of data as the product would. */
function loaderOf({ language }: Block, file: string, { isRepository }: SetUp): string {
  if (language === 'yaml' || language === 'json') {
    return `import { loadPolicy } from 'veridict/policy';
      const policy = await loadPolicy('${file}', ${isRepository ? "{ base: 'HEAD' }" : '{}'});
      await policy.assistant();
      await policy.close();`;
  }
  if (['csv', 'tsv', 'jsonl'].includes(language)) {
    return `import { readDataSet } from 'veridict/measure'; await readDataSet('${file}');`;
  }
  return `throw 'Nothing tests the language "${language}": use ts, js, sh, yaml, json, csv, tsv, jsonl or text.';`;
}

/** A block that is no policy must still parse, and may hold commands. */
function foreignFaults(block: Block): string[] {
  try {
    (block.language === 'json' ? JSON.parse : parse)(block.text);
  } catch (error) {
    return [faultAt(block, String(error))];
  }
  return Array.from(block.text.matchAll(/"(veridict [^"]*)"/g), ([, text = '']) => stepsIn({ ...block, text }))
    .flatMap((steps) => steps.flatMap(({ commands }) => commands.flatMap(mistakesIn)))
    .map((mistake) => faultAt(block, mistake));
}
