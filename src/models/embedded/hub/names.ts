import { realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import { ConfigError } from '../../../core/errors.js';
import { DEFAULT_MODELS, type DefaultModel } from './defaults.js';

export interface HubName {
  readonly kind: 'hub';
  readonly repo: string;
  readonly revision: string;
  /** A GGUF file's path in the repository. */
  readonly file?: string;
  readonly pinned?: DefaultModel;
}

export interface DiskName {
  readonly kind: 'file' | 'folder';
  readonly path: string;
}

const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?:\/([^@]+\.gguf))?(?:@(\w[\w.+-]*(?:\/\w[\w.+-]*)*))?$/i;
const FORMS =
  'local, local:checker, local:OWNER/REPO[/FILE.gguf][@REVISION], or local: and the path of a GGUF file or a folder';

/** What a name such as `local:owner/repo@revision` stands for. A path that exists wins over a repository. */
export async function parseModelName(name: string): Promise<HubName | DiskName> {
  const named = DEFAULT_MODELS.find((model) => model.name === name);
  if (named) return hubNameOf(named);
  const rest = /^local:(.+)$/.exec(name)?.[1];
  if (!rest) throw new ConfigError(`${JSON.stringify(name)} names no embedded model: use ${FORMS}.`);

  const path = resolve(rest.replace(/^~(?=$|[\\/])/, homedir));
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) return { kind: 'folder', path: await realpath(path) };
  // A file keeps the name it was given: behind a link it may have none that tells its parts.
  if (found?.isFile()) return { kind: 'file', path };

  const [, repo, file, revision] = HUB_NAME.exec(rest) ?? [];
  if (repo && (file || !/\.gguf$/i.test(repo))) {
    const same = DEFAULT_MODELS.find((model) => model.repo === repo && (revision ?? model.commit) === model.commit);
    return same && !same.isPart && !file ? hubNameOf(same) : { kind: 'hub', repo, revision: revision ?? 'main', file };
  }
  if (isAbsolute(rest) || /^[.~]|\.gguf$/i.test(rest)) {
    throw new ConfigError(`There is no model file or folder at ${path}: check the path.`);
  }
  throw new ConfigError(`${JSON.stringify(name)} is neither a path nor a repository: use ${FORMS}.`);
}

function hubNameOf(pinned: DefaultModel): HubName {
  return { kind: 'hub', repo: pinned.repo, revision: pinned.commit, pinned };
}

/** Whether any of a model's names puts it in a family that was trained on English. */
export function isEnglishOnly(...names: readonly unknown[]): boolean {
  return names.some(
    (name) => typeof name === 'string' && /smol[-_ ]?lm[-_ ]?2|flan[-_ ]?t5|all-MiniLM|DeBERTa/i.test(name),
  );
}
