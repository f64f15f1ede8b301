import { open, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { isEnglishOnly } from './names.js';

const PART = /-(\d{5})-of-(\d{5})(\.gguf)$/i;
/** Nearly lossless and as fast as any on a CPU, then ever smaller. */
const PREFERRED = ['Q8_0', 'Q6_K', 'Q5_K_M', 'Q4_K_M', 'Q4_0'];
const MAX_LISTED = 12;
const MAX_ENTRIES = 50_000;

/** The GGUF models among `paths`: a split model counts once, and a vision projector is no model. */
export function ggufChoices(paths: readonly string[]): string[] {
  return paths.filter((path) => /\.gguf$/i.test(path) && !/mmproj/i.test(basename(path)) && partsOf(path)[0] === path);
}

/** The only choice, or the only one of the best precision on offer. Otherwise the user must pick. */
export function chooseGguf(choices: readonly string[], place: string): string {
  const ofPrecision = (precision: string): string[] =>
    choices.filter((path) => new RegExp(`(^|[-._/])${precision}(-\\d{5}-of-\\d{5})?\\.gguf$`, 'i').test(path));
  const [best, another] = PREFERRED.map(ofPrecision).find((found) => found.length > 0) ?? choices;
  if (best && !another) return best;
  throw new ConfigError(`${place} holds several GGUF files: name one, as local:${place}/FILE. ${listed(choices)}`);
}

export function listed(choices: readonly string[]): string {
  const more = choices.length > MAX_LISTED ? ` and ${choices.length - MAX_LISTED} more` : '';
  const names = choices.slice(0, MAX_LISTED).map((choice) => JSON.stringify(choice));
  return `It has ${names.join(', ') || 'none'}${more}.`;
}

/** Every file of the model that `path` belongs to, the one to open first. */
export function partsOf(path: string): [string, ...string[]] {
  const count = Number(PART.exec(path)?.[2] ?? 1);
  const part = (index: number): string => path.replace(PART, `-${String(index).padStart(5, '0')}-of-$2$3`);
  return [part(1), ...Array.from({ length: count - 1 }, (_, i) => part(i + 2))];
}

/** Throws unless llama.cpp can be given this file, and tells whether its header names an English-only family. */
export async function inspectGguf(path: string, shownAs: string): Promise<{ englishOnly: boolean }> {
  const refuse = (reason: string): ConfigError =>
    new ConfigError(`${shownAs} is not a usable GGUF file (${reason}): name a GGUF file, or a model's whole folder.`);
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(24), 0, 24, 0).finally(() => file.close());
  if (buffer.toString('latin1', 0, 4) !== 'GGUF') throw refuse('it starts with other bytes');
  // The counts of tensors and of settings. The parser would take them on trust, and run out of memory.
  if ([8, 16].some((at) => buffer.readBigUInt64LE(at) > MAX_ENTRIES)) throw refuse('its header is damaged');
  const { readGgufFileInfo } = await import('node-llama-cpp');
  const reading = { sourceType: 'filesystem', spliceSplitFiles: false, logWarnings: false } as const;
  const header = await readGgufFileInfo(path, reading).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  // The parser reads zeros past the end of a file.
  const offsets = (header.tensorInfo ?? []).map(({ fileOffset }) => Number(fileOffset));
  if (Math.max(header.metadataSize, ...offsets) > (await stat(path)).size) throw refuse('it is cut short');
  const { architecture, name, basename: family } = header.metadata.general ?? {};
  if (/^t5/.test(String(architecture))) {
    throw new ConfigError(
      `${shownAs} is a T5 model, which cannot run as GGUF: name its original repository or folder.`,
    );
  }
  return { englishOnly: isEnglishOnly(basename(path), name, family) };
}
