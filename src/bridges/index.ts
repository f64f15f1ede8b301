export type { AgentRun } from './agent-run.js';
export { type AiSdkAgent, type AiSdkCall, type AiSdkResult, aiSdkBridge } from './ai-sdk.js';
export type { Bridge, BridgeOptions } from './bridge.js';
export { type CommandBridgeOptions, type CommandResult, commandBridge } from './command.js';
export { judgeRun } from './judge-run.js';
export { type LangChainAgent, langChainBridge } from './langchain.js';
export { type OpenAiAgentsBridgeOptions, type OpenAiAgentsResult, openAiAgentsBridge } from './openai-agents.js';
export type { AgentTask } from './task.js';
