import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestProject } from 'vitest/node';
import { run } from './shell.js';

declare module 'vitest' {
  interface ProvidedContext {
    sources: { file: string; git: string };
    packedPaths: string[];
  }
}

/** Commits the working tree to a repository of its own and packs that, so that this checkout's dist is left alone. */
export default async function makeSources({ provide }: TestProject): Promise<() => void> {
  const clone = realpathSync(mkdtempSync(join(tmpdir(), 'veridict-clone-')));
  const remove = () => rmSync(clone, { recursive: true, force: true });
  try {
    const paths = (await run('git ls-files -z --cached --others --exclude-standard', '.')).split('\0');
    for (const path of paths.filter(existsSync)) cpSync(path, join(clone, path));
    const author = '-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false';
    await run(`git init -q && git add -A && git ${author} commit -qm test`, clone);
    symlinkSync(realpathSync('node_modules'), join(clone, 'node_modules'));
    const [packed] = JSON.parse(await run('npm pack --json', clone));
    provide('sources', { file: join(clone, packed.filename), git: `git+${pathToFileURL(clone)}` });
    provide(
      'packedPaths',
      packed.files.map(({ path }) => path),
    );
    return remove;
  } catch (error) {
    remove();
    throw error;
  }
}
