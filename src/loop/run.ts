import type { Action, Context, Evidence, ToolCall } from '../core/context.js';
import type { Judgment } from '../core/judgment.js';
import { NO_USAGE, type Usage } from '../core/usage.js';
import type { Ending } from './ending.js';
import type { Step } from './events.js';
import type { PendingAction } from './guard/approver.js';
import type { Session } from './guard/session.js';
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
  /** The guarded calls of the latest attempt. */
  session?: Session;
  /** The latest attempt's calls that no guard saw before they ran. */
  unguarded?: readonly ToolCall[];
  /** How the latest attempt's calls end the run, once that is known. */
  halt?: Promise<Ending | undefined>;
  pending?: readonly PendingAction[];
  requestJudgments?: readonly Judgment[];
  /** Every issue found so far. */
  readonly points: Set<string>;
  readonly history: HistoryEntry[];
  /** The best draft that passed all mandatory judges and may still be served. */
  best?: JudgedDraft;
}

export interface Run {
  readonly id: string;
  /** The calls that were held, if the run goes on from a checkpoint. */
  readonly resumed?: readonly Action[];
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
