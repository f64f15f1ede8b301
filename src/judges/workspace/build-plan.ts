import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { messageOf, VeridictError } from '../../core/errors.js';
import { isRecord } from '../../core/record.js';
import { quote } from '../../text/quoting.js';
import { BUILD_TOOLS, type BuildTool, TOOLCHAINS } from './build-tools.js';
import { fileText, MAX_TEXT_BYTES } from './decode.js';
import { locate, readBounded } from './paths.js';

/** The commands to run in order, or what the project lacks. */
export type BuildPlan = { readonly steps: readonly (readonly string[])[] } | { readonly lacks: string };

type Manifest = Readonly<Record<string, unknown>>;

const LOCK_FILES = [
  ['npm', ['package-lock.json', 'npm-shrinkwrap.json']],
  ['pnpm', ['pnpm-lock.yaml', 'pnpm-workspace.yaml']],
  ['yarn', ['yarn.lock']],
] as const;

const hasAny = (folder: string, names: readonly string[]): boolean =>
  names.some((name) => existsSync(join(folder, name)));

/** The one tool that the files in `folder` call for. Throws if there is none, or more than one. */
export async function detectTool(root: string, folder: string): Promise<BuildTool> {
  const managers: readonly BuildTool[] = await packageManagers(root, folder);
  const found = BUILD_TOOLS.filter(
    (tool) => hasAny(folder, TOOLCHAINS[tool].markers) && (TOOLCHAINS[tool].args || managers.includes(tool)),
  );
  const [tool] = found;
  if (tool && found.length === 1) return tool;
  if (tool) {
    const remedy = `name one, as in build({ tool: '${tool}' }) or "tool: ${tool}" in a policy`;
    throw new VeridictError('ambiguous_build', `${quote(folder)} has files of ${found.join(' and ')}: ${remedy}.`);
  }
  const remedy = `set cwd to the project's folder, or set tool to one of ${BUILD_TOOLS.join(', ')}`;
  throw new VeridictError('no_build', `${quote(folder)} has no build file that is known: ${remedy}.`);
}

/** What to run for `tool` in `folder`, which is the workspace `root` or lies inside it. */
export async function planBuild(
  tool: BuildTool,
  args: readonly string[] | undefined,
  root: string,
  folder: string,
): Promise<BuildPlan> {
  const { program, wrappers = [], markers, searchesUpward, flags = [], args: defaults } = TOOLCHAINS[tool];
  const folders = upTo(root, folder);
  if (searchesUpward && !folders.some((parent) => hasAny(parent, markers))) {
    return { lacks: `The workspace has no ${markers[0]}, so ${tool} has nothing to build: create the project.` };
  }
  const wrapper = folders.flatMap((parent) => wrappers.map((name) => join(parent, name))).find(existsSync);
  const start = [wrapper ? `.${sep}${relative(folder, wrapper)}` : program, ...flags];
  const given = args ?? defaults;
  if (given) return { steps: [[...start, ...given]] };

  const manifest = await readManifest(folder);
  if (typeof manifest === 'string') return { lacks: manifest };
  const scripts = isRecord(manifest.scripts) ? manifest.scripts : {};
  // The test script that "npm init" writes only says that there are no tests.
  const isReal = (script: unknown): boolean => typeof script === 'string' && !/^\s*$|no test specified/.test(script);
  const steps = ['build', 'test'].filter((name) => isReal(scripts[name])).map((name) => [...start, 'run', name]);
  return steps.length > 0 ? { steps } : { lacks: 'package.json has neither a "build" nor a "test" script: add one.' };
}

// A package in a monorepo keeps its lock file at the top.
async function packageManagers(root: string, folder: string): Promise<BuildTool[]> {
  for (const parent of upTo(root, folder)) {
    const manifest = await readManifest(parent);
    const declared = typeof manifest === 'string' ? '' : String(manifest.packageManager);
    const named = LOCK_FILES.filter(([tool]) => declared.startsWith(`${tool}@`));
    const found = named.length > 0 ? named : LOCK_FILES.filter(([, names]) => hasAny(parent, names));
    if (found.length > 0) return found.map(([tool]) => tool);
  }
  return ['npm'];
}

/** The content of package.json, or a sentence on what is wrong with it. */
async function readManifest(folder: string): Promise<Manifest | string> {
  const found = await locate(folder, 'package.json');
  if (found.kind !== 'file') return `${quote(folder)} has no package.json: create it.`;
  const text = fileText(await readBounded(found.path, MAX_TEXT_BYTES));
  try {
    const manifest: unknown = JSON.parse(text ?? '');
    return isRecord(manifest) ? manifest : 'package.json must hold an object.';
  } catch (thrown) {
    return `package.json is not valid JSON: ${messageOf(thrown)}.`;
  }
}

/** `folder`, then each of its parents as far as `root`. */
function upTo(root: string, folder: string): string[] {
  const steps = relative(root, folder).split(sep).filter(Boolean);
  return [...steps.map((_, up) => join(root, ...steps.slice(0, steps.length - up))), root];
}
