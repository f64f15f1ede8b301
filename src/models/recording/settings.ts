import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ConfigError } from '../../core/errors.js';
import { requireChoice, requireKnownOptions } from '../../core/options.js';

const MODES = ['auto', 'record', 'replay'] as const;
export const MODE_VARIABLE = 'VERIDICT_RECORDINGS';

export interface RecordingOptions {
  /** A path, or a `file:` URL. Models can share one. */
  readonly folder: string | URL;
  /**
   * `auto`, the default, replays what it has and records the rest. `record` asks the model anew. `replay` never asks
   * it. `VERIDICT_RECORDINGS` overrides this, so that one command can record a suite again.
   */
  readonly mode?: (typeof MODES)[number];
  /** Names whatever else changes the replies, such as a server's settings. Each variant has its own recordings. */
  readonly variant?: string;
}

export interface RecordingSettings extends RecordingOptions {
  readonly folder: string;
  readonly mode: (typeof MODES)[number];
}

/** The options with their defaults and an absolute folder. Throws `ConfigError` for a wrong one. */
export function recordingSettings(options: RecordingOptions, env: NodeJS.ProcessEnv = {}): RecordingSettings {
  requireKnownOptions('recordings', options, ['folder', 'mode', 'variant']);
  const mode = options.mode ?? 'auto';
  const variant = options.variant ?? undefined;
  requireChoice('recordings.mode', mode, MODES);
  if (variant !== undefined && typeof variant !== 'string')
    throw new ConfigError('recordings.variant must be a string.');
  // A test that brings its own `env` must still not reach a model when CI asks for replay.
  const override = env[MODE_VARIABLE]?.trim() || process.env[MODE_VARIABLE]?.trim();
  if (override) requireChoice(MODE_VARIABLE, override, MODES);
  return { folder: pathOf(options.folder), mode: (override as RecordingSettings['mode']) || mode, variant };
}

function pathOf(folder: string | URL): string {
  if (typeof folder !== 'string' && folder?.protocol === 'file:') return fileURLToPath(folder.href);
  if (typeof folder === 'string' && folder.trim())
    return folder.startsWith('file:') ? fileURLToPath(folder) : resolve(folder);
  throw new ConfigError('recordings.folder must be a path or a file: URL, such as "test/recordings".');
}
