export { withRecordings } from '../models/recording/recorded-model.js';
export { assertThat, type TextAssertion } from './assert-that.js';
export { JudgeError } from './judge-error.js';
export { type MatcherContext, matchers, type VeridictMatchers } from './matchers.js';
export {
  type Script,
  type ScriptedChatReply,
  type ScriptedDecisionModel,
  type ScriptedDecisionReply,
  type ScriptedModel,
  type ScriptedModelOptions,
  scriptedDecisionModel,
  scriptedModel,
} from './scripted-model.js';
