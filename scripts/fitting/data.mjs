import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

export const FOLDS = 5;

export function foldOf(group) {
  return createHash('sha256').update(group).digest().readUInt32BE() % FOLDS;
}

/** A JSON Lines file's rows. Those that share evidence, a business, a domain or a conversation are one group. */
export function readSet(set, path) {
  const rows = readFileSync(path, 'utf8').trim().split('\n');
  return rows.map(JSON.parse).map((row) => {
    const evidence = [row.evidence].flat().filter(Boolean);
    const group = row.group ?? (set === 'mtrag' ? row.id.split('/')[1] : evidence.join('\n') || row.id || row.output);
    return { ...row, set, evidence, group };
  });
}

export function readExamples(set, ...names) {
  return names.flatMap((name) => readSet(set, new URL(`../../examples/${name}.jsonl`, import.meta.url)));
}

/** The support answers that weights may be fitted to. The files named held-out are only ever measured. */
export function supportRows() {
  const names = ['answers-tune', 'free-wording-tune', 'starter-like-tune'].map((name) => `support/${name}`);
  return readExamples('support', 'starter-set/tune', ...names).map((row) => ({ ...row, kind: row.kind ?? row.fault }));
}

/** A file of `labels/`, as its texts with the name of the section that each stands in. */
export function readLabels(name) {
  const lines = readFileSync(new URL(`labels/${name}.txt`, import.meta.url), 'utf8').split('\n');
  let label;
  return lines.flatMap((line) => {
    if (/^\[[\w ]+\]$/.test(line)) label = line.slice(1, -1);
    else if (line && !line.startsWith('//')) return line.split(' | ').map((text) => ({ text, label }));
    return [];
  });
}

export function contextOf({ input, output, evidence, toolCalls }) {
  return { input, output, evidence, toolCalls };
}
