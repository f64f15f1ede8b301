export { type ActionsVerifiedOptions, actionsVerified } from './checks/actions/actions-verified.js';
export { type FactsMatchOptions, factsMatch } from './checks/facts/facts-match.js';
export { maxLength, minLength, nonEmpty } from './checks/length.js';
export { runCompleted } from './checks/run-completed.js';
export type { OutputSchema } from './checks/schema.js';
export { type NoSensitiveDataOptions, noSensitiveData } from './checks/sensitive/no-sensitive-data.js';
export { matchesSchema, validJson } from './checks/structure.js';
export { contains, type MatchesOptions, matches, notContains, oneOf, type TextOptions } from './checks/text.js';
export { onlyTools, type ToolCalledOptions, toolCalled, toolsSucceeded } from './checks/tools.js';
export type { Context, Evidence, Execution, Message, ToolCall } from './core/context.js';
export type { Criterion, OnFail } from './core/criterion.js';
export type { Duration } from './core/duration.js';
export { ConfigError, VeridictError } from './core/errors.js';
export {
  defineJudge,
  type EvaluateOptions,
  type Judge,
  type JudgeFunction,
  type JudgeOptions,
  named,
} from './core/judge.js';
export type { Judgment, JudgmentDetails, Score, Status, Verdict } from './core/judgment.js';
export type { Usage } from './core/usage.js';
export { type CascadeOptions, cascade, type Tier } from './jury/cascade.js';
export { type JuryOptions, jury } from './jury/jury.js';
export { allOf, and, anyOf, not, or } from './jury/logic.js';
export type { Member } from './jury/seats.js';
export {
  average,
  consensus,
  type MajorityOptions,
  majority,
  median,
  minimum,
  type ThresholdOptions,
} from './jury/strategies.js';
export type { Strategy, Vote } from './jury/votes.js';
export { type Decision, Evaluation, type EvaluationFields, type Issue } from './loop/evaluation.js';
export type { Evaluator } from './loop/evaluator.js';
export type { LoopEvent } from './loop/events.js';
export type { Requirement } from './loop/gate.js';
export type { Generation, GenerationRequest, Generator } from './loop/generator.js';
export type { HistoryEntry, PublicHistoryEntry } from './loop/history.js';
export type { Outcome, PublicOutcome } from './loop/outcome.js';
export { type Assistant, type RunOptions, selfEvaluating } from './loop/self-evaluating.js';
export type { LoopOptions, Retriever } from './loop/settings.js';
export { type SupportPreset, type SupportPresetOptions, supportPreset } from './loop/support/preset.js';
export { type CallListenerOptions, type ModelCall, withCallListener } from './models/call-listener.js';
export { logprobsModel } from './models/logprobs-model.js';
export {
  type CallOptions,
  type ChatMessage,
  type ChatModel,
  type ChatReply,
  type ChatRequest,
  type DecisionAnswer,
  type DecisionModel,
  type DecisionQuestion,
  type DecisionReply,
  type DecisionRequest,
  type Model,
  ModelError,
} from './models/model.js';
export type { RecordingOptions } from './models/recording/settings.js';
export type { ModelLike } from './models/to-model.js';
export { type LoadModelOptions, loadModel } from './providers/load-model.js';
export { type GroundedOptions, grounded } from './semantic/grounded/grounded.js';
export { type ModelJudgeOptions, modelJudge } from './semantic/model-judge.js';
export type { NarrowJudgeOptions } from './semantic/narrow-options.js';
export { type PanelOptions, panel } from './semantic/panel.js';
export { type PromptJudgeOptions, promptJudge } from './semantic/prompt-judge.js';
export { contextRelevant } from './semantic/relevant/context-relevant.js';
export { relevant } from './semantic/relevant/relevant.js';
