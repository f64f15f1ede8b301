import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, tool as openAiTool, Runner } from '@openai/agents';
import { tool as aiTool, stepCountIs, ToolLoopAgent } from 'ai';
import { createAgent, tool as langChainTool } from 'langchain';
import OpenAI from 'openai';
import { z } from 'zod';
import { aiSdkBridge, type BridgeOptions, langChainBridge, openAiAgentsBridge } from '../../src/bridges/index.js';
import { toolbox, type toolModel } from './tool-model.js';

type Client = Awaited<ReturnType<typeof toolModel>>['client'];
type Tools = ReturnType<typeof toolbox>;

const schema = z.object({ order: z.number() });

export function aiSdkSettings(client: Client, box: Tools = toolbox()) {
  const tools = Object.entries(box).map(
    ([name, execute]) => [name, aiTool({ inputSchema: schema, execute, needsApproval: name === 'guarded' })] as const,
  );
  const model = createOpenAICompatible({ name: 'mock', supportsStructuredOutputs: true, ...client })('m');
  return { model, tools: Object.fromEntries(tools), stopWhen: stepCountIs(3), maxRetries: 0 };
}

export function langChainSettings({ apiKey, ...configuration }: Client, box: Tools = toolbox()) {
  const tools = Object.entries(box).map(([name, run]) => langChainTool(run, { name, description: name, schema }));
  return { model: new ChatOpenAI({ model: 'm', apiKey, configuration, maxRetries: 0 }), tools };
}

export function openAiSettings(client: Client, box: Tools = toolbox(), useResponses = false) {
  const tools = Object.entries(box).map(([name, execute]) =>
    openAiTool({ name, description: name, parameters: schema, execute, needsApproval: name === 'guarded' }),
  );
  const modelProvider = new OpenAIProvider({ openAIClient: new OpenAI({ ...client, maxRetries: 0 }), useResponses });
  return {
    settings: { name: 'support', model: 'm', tools },
    runner: new Runner({ modelProvider, tracingDisabled: true }),
  };
}

/** For each framework, a bridge to a real agent that may take three steps, and a way to read a direct run of it. */
export const FRAMEWORKS = {
  'AI SDK'(client: Client, options?: BridgeOptions, box?: Tools) {
    const agent = new ToolLoopAgent(aiSdkSettings(client, box));
    return {
      bridge: aiSdkBridge(agent, options),
      read: (prompt: string) => aiSdkBridge().read(agent.generate({ prompt }), prompt),
    };
  },
  LangChain(client: Client, options?: BridgeOptions, box?: Tools) {
    const agent = createAgent(langChainSettings(client, box)).withConfig({ recursionLimit: 6 });
    const read = (content: string) =>
      langChainBridge().read(agent.invoke({ messages: [{ role: 'user', content }] }), content);
    return { bridge: langChainBridge(agent, options), read };
  },
  'OpenAI Agents'(client: Client, options?: BridgeOptions, box?: Tools) {
    const { settings, runner } = openAiSettings(client, box);
    const agent = new Agent(settings);
    const bridge = openAiAgentsBridge(agent, { ...options, runner, runOptions: { maxTurns: 3 } });
    return { bridge, read: (input: string) => openAiAgentsBridge().read(runner.run(agent, input), input) };
  },
};
