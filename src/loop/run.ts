import type { Context, Evidence, ToolCall } from '../core/context.js';
import { NO_USAGE, type Usage } from '../core/usage.js';
import type { Step } from './events.js';
import type { HistoryEntry, JudgedDraft } from './history.js';
import type { Settings } from './settings.js';
import type { Stream } from './stream/release.js';

/** All that one run has gathered. No two runs share any of it. */
export interface RunState {
  attempts: number;
  usage: Usage;
  evidence: readonly Evidence[];
  toolCalls: readonly ToolCall[];
  /** Some attempt may have made calls that it could not report. */
  callsUnknown?: boolean;
  /** Every issue found so far. */
  readonly points: Set<string>;
  readonly history: HistoryEntry[];
  /** The best draft that passed all mandatory judges and may still be served. */
  best?: JudgedDraft;
}

export interface Run {
  readonly settings: Settings;
  readonly request: Context;
  readonly state: RunState;
  readonly signal: AbortSignal;
  readonly emit: (step: Step) => void;
  /** Set if the caller hears the answer as it passes. */
  readonly stream?: Stream;
}

export function initialState({ evidence = [], toolCalls = [] }: Context): RunState {
  return { attempts: 0, usage: NO_USAGE, evidence, toolCalls, points: new Set(), history: [] };
}

export function canSpend({ state: { usage }, settings }: Run): boolean {
  return usage.inputTokens + usage.outputTokens < settings.tokenBudget;
}
