export {
  type ScriptedChatReply,
  type ScriptedDecisionReply,
  type ScriptedModelOptions,
  scriptedDecisionModel,
  scriptedModel,
} from './scripted-model.js';
