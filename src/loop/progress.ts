import { type Context, evidenceTexts } from '../core/context.js';
import { canonicalJson, fingerprintOf } from '../core/fingerprint.js';
import type { JudgedDraft } from './history.js';

/** Remembers one run's judged drafts, so that an unchanged one is not paid for, or given a second chance, again. */
export interface DraftMemory {
  remember(context: Context, judged: JudgedDraft): Promise<void>;
  recall(context: Context): Promise<JudgedDraft | undefined>;
}

export function draftMemory(signal: AbortSignal): DraftMemory {
  const drafts = new Map<string, JudgedDraft>();
  return {
    // The workspace is read after judging, since a build leaves files that are no progress of the generator's.
    async remember(context, judged) {
      const key = await keyOf(context, signal);
      if (key) drafts.set(key, judged);
    },
    async recall(context) {
      const key = drafts.size > 0 && (await keyOf(context, signal));
      return key ? drafts.get(key) : undefined;
    },
  };
}

/** `undefined` when sameness cannot be told, which counts as progress. */
async function keyOf(context: Context, signal: AbortSignal): Promise<string | undefined> {
  const { output, toolCalls = [], evidence, execution, workspace } = context;
  try {
    const calls = [...new Set(toolCalls.map((call) => canonicalJson(call)))];
    const files = workspace && (await (await import('../judges/workspace/snapshot.js')).snapshotOf(workspace, signal));
    return fingerprintOf(output, calls, evidenceTexts(evidence), execution?.status, files);
  } catch {
    return undefined;
  }
}
