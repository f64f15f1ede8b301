/** A step in making a model ready. A model that is already cached reports none. */
export interface FetchProgress {
  /** The repository, folder or file. */
  readonly model: string;
  /** `wait`: another process is preparing this model. `download` first comes before any weights are requested. */
  readonly phase: 'wait' | 'download' | 'verify' | 'import' | 'ready';
  /** Bytes, except in `import`, where only the ratio has a meaning. Both are 0 in `wait` and `ready`. */
  readonly done: number;
  readonly total: number;
}

export interface ProgressStream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

const BAR_WIDTH = 24;

/** Announces each phase, then draws a bar on a terminal, or writes a line for each fifth elsewhere. */
export function progressPrinter(stream: ProgressStream): { report(progress: FetchProgress): void; end(): void } {
  let phase: FetchProgress['phase'] | undefined;
  let shown = 0;
  let isBarOpen = false;
  const end = (): void => {
    if (isBarOpen) stream.write('\r\x1b[K');
    isBarOpen = false;
  };
  const stepOf = ({ done, total }: FetchProgress): number => Math.floor((done / total) * (stream.isTTY ? 1000 : 5));
  return {
    end,
    report(progress) {
      const step = stepOf(progress);
      if (progress.phase !== phase) {
        end();
        stream.write(`${headline(progress)}\n`);
        [phase, shown] = [progress.phase, step];
      }
      if (progress.total === 0 || step === shown) return;
      shown = step;
      const ratio = progress.done / progress.total;
      const bytes = phase === 'download' ? ` (${formatBytes(progress.done)} of ${formatBytes(progress.total)})` : '';
      const figures = `${Math.floor(ratio * 100)}%${bytes}`;
      if (stream.isTTY) {
        const bar = `  [${'#'.repeat(Math.floor(ratio * BAR_WIDTH)).padEnd(BAR_WIDTH, '-')}] ${figures}`;
        stream.write(`\r${bar.slice(0, (stream.columns || 80) - 1)}\x1b[K`);
        isBarOpen = true;
      } else if (phase !== 'verify') {
        stream.write(`  ${figures}\n`);
      }
    },
  };
}

function headline({ model, phase, done, total }: FetchProgress): string {
  switch (phase) {
    case 'wait':
      return `Waiting for another process that is preparing ${model}.`;
    case 'download':
      return `Downloading ${model}, once: ${formatBytes(total)}${done ? `, of which ${formatBytes(done)} is here` : ''}.`;
    case 'verify':
      return `Checking the files of ${model}.`;
    case 'import':
      return `Importing ${model}.`;
    case 'ready':
      return `${model} is ready.`;
  }
}

export function formatBytes(bytes: number): string {
  if (bytes >= 999.5e6) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
