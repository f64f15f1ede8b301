import { ConfigError } from '../../../core/errors.js';
import { SAFETENSORS_INDEX, shardsOf } from '../safetensors.js';
import { type EngineName, engineFor, type Importer, importerFor, sideFiles, unsupported } from './architecture.js';
import type { HubClient } from './client.js';
import { fetchText, sizeOf } from './download.js';
import { chooseGguf, ggufChoices, listed, partsOf } from './gguf-files.js';
import { parseJsonFile } from './json-file.js';
import type { HubFile, Snapshot } from './listing.js';

/** The files to download, and their importer. Without one they are the parts of a GGUF model, in order. */
export interface FetchPlan extends Snapshot {
  readonly importer?: Importer;
}

/** Decides what to download from a repository, reading only its small files. */
export async function planFetch(
  client: HubClient,
  snapshot: Snapshot & { readonly engine?: EngineName },
  ggufFile: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<FetchPlan> {
  const { repo, commit } = snapshot;
  const paths = snapshot.files.map((file) => file.path);
  const fileAt = (path: string): HubFile => {
    const file = snapshot.files.find((candidate) => candidate.path === path);
    if (file) return file;
    throw new ConfigError(`${repo} lacks the file ${JSON.stringify(path)}: use a complete model.`);
  };
  const textOf = (path: string): Promise<string> => fetchText(client, snapshot, fileAt(path));
  const choices = ggufChoices(paths);
  if (ggufFile && !paths.includes(ggufFile)) {
    throw new ConfigError(`${repo} has no GGUF file ${JSON.stringify(ggufFile)}: check the name. ${listed(choices)}`);
  }
  // A ready GGUF is the smaller download, and works for every architecture but T5.
  const hasWeights = paths.includes('model.safetensors') || paths.includes(SAFETENSORS_INDEX);
  const config = hasWeights && !ggufFile ? parseJsonFile(await textOf('config.json'), `config.json of ${repo}`) : {};
  const engine = snapshot.engine ?? engineFor(config);
  if (choices.length > 0 && engine !== 't5') {
    return { repo, commit, files: partsOf(ggufFile ?? chooseGguf(choices, repo)).map(fileAt) };
  }
  if (!hasWeights || ggufFile) {
    throw new ConfigError(`${repo} holds no model in safetensors or GGUF: use a repository that does.`);
  }
  if (!engine) throw unsupported(repo, config);

  const weights = paths.includes('model.safetensors')
    ? ['model.safetensors']
    : [SAFETENSORS_INDEX, ...shardsOf(await textOf(SAFETENSORS_INDEX), repo)];
  const files = [...new Set([...sideFiles(engine, paths, repo), ...weights])].map(fileAt);
  return { repo, commit, files, importer: importerFor(engine, config, sizeOf(files), env) };
}
