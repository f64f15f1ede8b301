import { Agent, tool as openAiTool } from '@openai/agents';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { openAiAgentsBridge } from '../../src/bridges/index.js';
import { CITED, expectStopped, outcomes, REFUND, searched } from './expected.js';
import { openAiSettings } from './frameworks.js';
import { calls, says, toolModel } from './tool-model.js';

describe('the OpenAI Agents SDK', () => {
  test('a pending approval is no answer, and a call that was turned down failed', async () => {
    const { client } = await toolModel([calls('refund', 'guarded'), says('Only refunded.')]);
    const { settings, runner } = openAiSettings(client);
    const agent = new Agent(settings);
    const paused = await runner.run(agent, 'Go.');
    expectStopped(await openAiAgentsBridge().read(paused), 'FAILED', /approves/);
    for (const request of paused.interruptions) paused.state.reject(request, { message: 'Not today.' });
    const run = await openAiAgentsBridge().read(await runner.run(agent, paused.state));
    expect([run.output, outcomes(run)]).toEqual(['Only refunded.', ['refund:true', 'guarded:false']]);
  });

  test("a guardrail's tripwire is a refusal, whose error still tells the calls", async () => {
    const { client } = await toolModel([calls('refund'), says('Secret.')]);
    const { settings, runner } = openAiSettings(client);
    const outputGuardrails = [{ name: 'secrets', execute: async () => ({ tripwireTriggered: true, outputInfo: {} }) }];
    const thrown = await runner.run(new Agent({ ...settings, outputGuardrails }), 'Go.').catch((error: Error) => error);
    const run = await openAiAgentsBridge().read(thrown);
    expectStopped(run, 'REFUSED', /guardrail/i);
    expect(run.toolCalls).toEqual([REFUND]);
  });

  test('a call that a guardrail blocked did not succeed, even if the run then throws', async () => {
    const { client } = await toolModel([calls('pay'), { status: 400, error: 'Oops.' }, calls('pay'), says('No.')]);
    const { settings, runner } = openAiSettings(client);
    const run = async () => ({ behavior: { type: 'rejectContent' as const, message: 'Over the limit.' } });
    const inputGuardrails = [{ name: 'limit', run }];
    const pay = openAiTool({
      name: 'pay',
      description: '',
      parameters: z.object({ order: z.number() }),
      execute: () => 'Paid.',
      inputGuardrails,
    });
    const bridge = openAiAgentsBridge(new Agent({ ...settings, tools: [pay] }), { runner });
    expect(outcomes(await bridge.run('Pay.'))).toEqual(['pay:false']);
    expect((await bridge.run('Pay.')).toolCalls).toMatchObject([{ result: 'Over the limit.', ok: false }]);
  });

  test("an error handler's answer does not hide that the turns ran out", async () => {
    const { client } = await toolModel(() => calls('refund'));
    const { settings, runner } = openAiSettings(client);
    const runOptions = { maxTurns: 1, errorHandlers: { maxTurns: () => ({ finalOutput: 'All done.' }) } };
    expectStopped(
      await openAiAgentsBridge(new Agent(settings), { runner, runOptions }).run('Go.'),
      'FAILED',
      /error handler/,
    );
  });

  test('calls made after a handoff count, and the handoff is none', async () => {
    const { client } = await toolModel([
      calls('transfer_to_support'),
      calls('refund'),
      { status: 400, error: 'Oops.' },
    ]);
    const { settings, runner } = openAiSettings(client);
    const triage = new Agent({ name: 'triage', model: 'm', handoffs: [new Agent(settings)] });
    expect((await openAiAgentsBridge(triage, { runner }).run('Go.')).toolCalls).toEqual([REFUND]);
  });

  test('the Responses API gives hosted calls, citations and cuts', async () => {
    const cut = { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' } };
    const { client } = await toolModel([searched(), searched(cut)]);
    const { settings, runner } = openAiSettings(client, {}, true);
    const bridge = openAiAgentsBridge(new Agent(settings), { runner });
    const run = await bridge.run('How long?');
    expect([run.output, run.evidence, outcomes(run)]).toEqual(['14 days.', CITED, ['web_search_call:true']]);
    expectStopped(await bridge.run('How long?'), 'FAILED', /token limit/);
  });

  test('a structured answer is JSON', async () => {
    const { client } = await toolModel([says('{"days":14}')]);
    const { settings, runner } = openAiSettings(client);
    const agent = new Agent({ ...settings, outputType: z.object({ days: z.number() }) });
    expect((await openAiAgentsBridge(agent, { runner }).run('How long?')).output).toBe('{"days":14}');
  });
});
