import { createOpenAI } from '@ai-sdk/openai';
import { generateText, Output, streamText } from 'ai';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { aiSdkBridge } from '../../src/bridges/index.js';
import { CITED, expectStopped, outcomes, searched } from './expected.js';
import { aiSdkSettings } from './frameworks.js';
import { calls, says, toolModel, USAGE } from './tool-model.js';

describe('the AI SDK', () => {
  test('a pending approval is no answer, and its call did not succeed', async () => {
    const { client } = await toolModel([calls('refund', 'guarded')]);
    const run = await aiSdkBridge((call) => generateText({ ...aiSdkSettings(client), ...call })).run('Go.');
    expectStopped(run, 'FAILED', /approves/);
    expect(outcomes(run)).toEqual(['refund:true', 'guarded:false']);
  });

  test('sources are evidence, and a tool that the provider ran does not cut the run off', async () => {
    const { client } = await toolModel([searched()]);
    const openai = createOpenAI(client);
    const tools = { web_search: openai.tools.webSearch({}) };
    const run = await aiSdkBridge().read(await generateText({ model: openai('m'), tools, prompt: 'How long?' }));
    expect(run).toMatchObject({ output: '14 days.', evidence: CITED, execution: { status: 'SUCCESS' } });
    expect(outcomes(run)).toEqual(['web_search:true']);
  });

  test.each([
    ['stop', 'SUCCESS'],
    [null, 'FAILED'],
  ])('a stream that ends with %s is %s', async (finish_reason, status) => {
    const chunk = { id: 'c', choices: [{ index: 0, delta: { content: 'Hello.' }, finish_reason }], usage: USAGE };
    const body = `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
    const { client } = await toolModel([{ body, headers: { 'content-type': 'text/event-stream' } }]);
    const run = await aiSdkBridge((call) => streamText({ ...aiSdkSettings(client), ...call, onError() {} })).run('Hi.');
    expect([run.execution.status, run.output]).toEqual([status, status === 'SUCCESS' ? 'Hello.' : undefined]);
  });

  test('structured output that was cut off says so', async () => {
    const { client } = await toolModel([says('{"days": 1', 'length')]);
    const output = Output.object({ schema: z.object({ days: z.number() }) });
    const { model } = aiSdkSettings(client);
    expectStopped(
      await aiSdkBridge((call) => generateText({ model, output, ...call })).run('Hi.'),
      'FAILED',
      /token limit/,
    );
  });
});
