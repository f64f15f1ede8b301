export type { Action, Context, Evidence, Execution, ExpectedToolCall, Message, ToolCall } from './core/context.js';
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
  type StreamJudges,
} from './core/judge.js';
export type { Judgment, JudgmentDetails, Score, Status, Verdict } from './core/judgment.js';
export type { Usage } from './core/usage.js';
export { type ActionRuleContext, actionRule } from './judges/actions/action-rule.js';
export { type ActionsVerifiedOptions, actionsVerified } from './judges/actions/actions-verified.js';
export { type ArgumentsGroundedOptions, argumentsGrounded } from './judges/actions/arguments-grounded.js';
export { argumentsMatch } from './judges/actions/arguments-match.js';
export { type CalledBeforeOptions, calledBefore } from './judges/actions/called-before.js';
export type { Denial } from './judges/actions/calls.js';
export { type LimitOptions, maxCalls, maxTotal } from './judges/actions/limits.js';
export { type ModelJudgeOptions, modelJudge } from './judges/criteria/model-judge.js';
export { type PanelOptions, panel } from './judges/criteria/panel.js';
export { type PromptJudgeOptions, promptJudge } from './judges/criteria/prompt-judge.js';
export { type MatchesExpectedOptions, matchesExpected } from './judges/expected/matches-expected.js';
export { type ToolsMatchExpectedOptions, toolsMatchExpected } from './judges/expected/tools-match-expected.js';
export type { FittedWeights } from './judges/grounding/fitted.js';
export { type GroundedOptions, grounded } from './judges/grounding/grounded.js';
export type { NarrowJudgeOptions } from './judges/grounding/options.js';
export { contextRelevant, relevant } from './judges/grounding/relevant.js';
export { type CascadeOptions, cascade, type Tier } from './judges/jury/cascade.js';
export { type JuryOptions, jury } from './judges/jury/jury.js';
export { allOf, and, anyOf, not, or } from './judges/jury/logic.js';
export type { Member } from './judges/jury/seats.js';
export {
  average,
  consensus,
  type MajorityOptions,
  majority,
  median,
  minimum,
  type ThresholdOptions,
} from './judges/jury/strategies.js';
export type { Strategy, Vote } from './judges/jury/votes.js';
export { type FactsMatchOptions, factsMatch } from './judges/rules/facts/facts-match.js';
export { maxLength, minLength, nonEmpty } from './judges/rules/length.js';
export { runCompleted } from './judges/rules/run-completed.js';
export type { OutputSchema } from './judges/rules/schema.js';
export { type NoSensitiveDataOptions, noSensitiveData } from './judges/rules/sensitive/no-sensitive-data.js';
export { matchesSchema, validJson } from './judges/rules/structure.js';
export {
  type ContainsOptions,
  contains,
  type MatchesOptions,
  matches,
  notContains,
  oneOf,
  type TextOptions,
} from './judges/rules/text.js';
export { onlyTools, type ToolCalledOptions, toolCalled, toolsSucceeded } from './judges/rules/tools.js';
export type { Checkpoint } from './loop/checkpoint.js';
export { type Decision, Evaluation, type EvaluationFields, type Issue } from './loop/evaluation.js';
export type { Evaluator } from './loop/evaluator.js';
export type { LoopEvent } from './loop/events.js';
export type { Requirement } from './loop/gate.js';
export type { Generation, GenerationRequest, Generator, StreamingGenerator } from './loop/generator.js';
export type { ApprovalRequest, Approver, PendingAction } from './loop/guard/approver.js';
export type { ActionCheck, ToolRules } from './loop/guard/check.js';
export {
  type FolderApprover,
  type FolderApproverOptions,
  folderApprover,
  type HeldAction,
} from './loop/guard/folder-approver.js';
export { type ActionGuard, type ActionGuardOptions, actionGuard, type CheckOptions } from './loop/guard/guard.js';
export { type ServiceApproverOptions, serviceApprover } from './loop/guard/service-approver.js';
export type { Wrapped } from './loop/guard/wrap.js';
export type { HistoryEntry, PublicHistoryEntry } from './loop/history.js';
export type { Outcome, PublicOutcome } from './loop/outcome.js';
export { type Assistant, type RunOptions, selfEvaluating } from './loop/self-evaluating.js';
export { type ServiceClient, type ServiceClientOptions, serviceClient } from './loop/service-client.js';
export type { LoopOptions, Retriever } from './loop/settings.js';
export type { StreamEvent } from './loop/stream/events.js';
export { type CallListenerOptions, type ModelCall, withCallListener } from './models/call-listener.js';
export { type LoadModelOptions, loadModel } from './models/load-model.js';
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
export { type SupportPreset, type SupportPresetOptions, supportPreset } from './presets/support.js';
export { fromMessages, type GivenContext } from './text/conversation/context.js';
