import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import { Agent, tool as agentsTool, OpenAIResponsesModel, Runner } from '@openai/agents';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import type { MockRequest } from '../support/mock-provider.js';
import { BAD_DRAFT, proxied } from './proxied.js';

const ANSWER = 'Order 7 is refunded.';
const Arguments = z.object({ amount: z.number() });
const refunds = (amount: number) => ({ toolCalls: [{ name: 'refund', arguments: { amount } }], reasoning: 'Hm.' });
const policy = {
  actions: {
    refund: { mandatory: [{ type: 'arguments-match', schema: { properties: { amount: { maximum: 100 } } } }] },
  },
};

/** A generator that gets both the call and the answer wrong at first. */
function drafts({ prompt }: MockRequest) {
  if (prompt.includes('Paid.')) return prompt.includes(BAD_DRAFT) ? ANSWER : BAD_DRAFT;
  return refunds(prompt.includes('refused') ? 50 : 5000);
}

async function setUp() {
  const served = await proxied({ drafts, policy });
  const paid: number[] = [];
  const execute = ({ amount }: z.output<typeof Arguments>) => {
    paid.push(amount);
    return 'Paid.';
  };
  return { ...served, paid, execute };
}

describe.each([false, true])('an agent that changed only its base URL (stream: %s)', (stream) => {
  test.each([
    ['Responses', (baseURL: string) => createOpenAI({ baseURL, apiKey: 'any' })('gpt-5')],
    ['chat completions', (baseURL: string) => createOpenAI({ baseURL, apiKey: 'any' }).chat('gpt-4o')],
    ['Messages', (baseURL: string) => createAnthropic({ baseURL, apiKey: 'any' })('claude-sonnet-4-5')],
  ])('runs on the AI SDK, over %s', async (_protocol, connect) => {
    const { baseURL, paid, execute, written } = await setUp();
    const result = await (stream ? streamText : generateText)({
      model: connect(baseURL),
      prompt: 'Refund order 7.',
      tools: { refund: tool({ inputSchema: Arguments, execute }) },
      stopWhen: stepCountIs(3),
    });
    expect([await result.text, paid]).toEqual([ANSWER, [50]]);
    expect(written.at(-1)?.prompt).not.toContain('5000');
  });

  test('runs on the OpenAI Agents SDK', async () => {
    const { client, paid, execute } = await setUp();
    const tools = [agentsTool({ name: 'refund', description: 'Refunds.', parameters: Arguments, execute })];
    const agent = new Agent({ name: 'support', model: new OpenAIResponsesModel(client, 'gpt-5'), tools });
    const result = await new Runner({ tracingDisabled: true }).run(agent, 'Refund order 7.', { stream });
    await result.completed;
    expect([result.finalOutput, paid]).toEqual([ANSWER, [50]]);
  });
});
