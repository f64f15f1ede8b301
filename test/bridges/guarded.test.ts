import { ToolMessage } from '@langchain/core/messages';
import { MemorySaver } from '@langchain/langgraph';
import { Agent, tool as openAiTool } from '@openai/agents';
import { tool as aiTool, generateText, stepCountIs, streamText, ToolLoopAgent } from 'ai';
import { createAgent, humanInTheLoopMiddleware, tool as langChainTool } from 'langchain';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { aiSdkBridge, langChainBridge, openAiAgentsBridge } from '../../src/bridges/index.js';
import {
  type ActionGuard,
  actionGuard,
  argumentsGrounded,
  argumentsMatch,
  calledBefore,
  contains,
  defineJudge,
  folderApprover,
  maxTotal,
  nonEmpty,
  onlyTools,
  selfEvaluating,
} from '../../src/index.js';
import { scratchFolder } from '../support/scratch.js';
import { aiSdkSettings, langChainSettings, openAiSettings } from './frameworks.js';
import { completion, says, toolModel } from './tool-model.js';

type Client = Awaited<ReturnType<typeof toolModel>>['client'];
type Box = Record<string, (args) => Promise<unknown>>;

const schema = z.object({ order: z.string(), amount: z.number().nullable() });
let nextId = 0;
const calls = (...made: [string, string, number?][]) =>
  completion(
    {
      tool_calls: made.map(([name, order, amount = null]) => ({
        id: `call_${++nextId}`,
        type: 'function',
        function: { name, arguments: JSON.stringify({ order, amount }) },
      })),
    },
    'tool_calls',
  );

/** A real agent of each framework, with its tools guarded if there is a guard. `pauses` turns on its own approval. */
const AGENTS = {
  'AI SDK'(client: Client, box: Box, guard?: ActionGuard, pauses = false) {
    const entries = Object.entries(box).map(([name, execute]) => {
      return [name, aiTool({ inputSchema: schema, execute, needsApproval: pauses && name === 'refund' })] as const;
    });
    const tools = Object.fromEntries(entries);
    const agent = new ToolLoopAgent({
      ...aiSdkSettings(client),
      stopWhen: stepCountIs(8),
      tools: guard?.wrap(tools) ?? tools,
    });
    return { generate: aiSdkBridge(agent).generate, ask: (prompt: string) => agent.generate({ prompt }) };
  },
  LangChain(client: Client, box: Box, guard?: ActionGuard, pauses = false) {
    const tools = Object.entries(box).map(([name, run]) => langChainTool(run, { name, description: name, schema }));
    const approval = {
      middleware: [humanInTheLoopMiddleware({ interruptOn: { refund: true } })],
      checkpointer: new MemorySaver(),
    };
    const agent = createAgent({
      ...langChainSettings(client),
      tools: guard?.wrap(tools) ?? tools,
      ...(pauses && approval),
    });
    return {
      generate: langChainBridge(agent).generate,
      ask: (content: string) => agent.invoke({ messages: [{ role: 'user', content }] }),
    };
  },
  'OpenAI Agents'(client: Client, box: Box, guard?: ActionGuard, pauses = false) {
    const tools = Object.entries(box).map(([name, execute]) =>
      openAiTool({ name, description: name, parameters: schema, execute, needsApproval: pauses && name === 'refund' }),
    );
    const { settings, runner } = openAiSettings(client);
    const agent = new Agent({ ...settings, tools: guard?.wrap(tools) ?? tools });
    const plain = new Agent({ ...settings, tools });
    return {
      generate: openAiAgentsBridge(agent, { runner }).generate,
      ask: (input: string) => runner.run(guard?.wrap(plain) ?? plain, input),
    };
  },
};

function shop() {
  const paid: number[] = [];
  const box: Box = {
    lookup: async ({ order }) => ({ order, total: 500, shipping: 20, parts: [60, 61] }),
    refund: async ({ amount }) => ({ receipt: `R-${paid.push(amount)}` }),
    wipe: async () => paid.push(-1),
  };
  const small = argumentsMatch({ properties: { amount: { maximum: 100 } } });
  const rules = [calledBefore('lookup', { same: 'order' }), argumentsGrounded()];
  const guard = actionGuard({
    lookup: { readOnly: true },
    refund: { mandatory: [...rules, { judge: small, onFail: 'review' }] },
  });
  const limited = actionGuard({ lookup: { readOnly: true }, refund: { mandatory: [maxTotal('amount', 100)] } });
  return { paid, box, guard, limited };
}

const LOOK = () => calls(['lookup', 'A-1']);
const REQUEST = { input: 'Refund A-1.' };
const sentLast = (mock: { requests: { body }[] }) => JSON.stringify(mock.requests.at(-1)?.body.messages);

describe.each(Object.entries(AGENTS))('%s', (_name, agentOf) => {
  test('outside the loop, the guard finds the request and the earlier results, and the agent is told of a denial', async () => {
    const { paid, box, guard } = shop();
    const { client, mock } = await toolModel([
      calls(['refund', 'A-1', 20], ['wipe', 'A-1']),
      LOOK(),
      ...[33, 33, 45, 45].map((amount) => calls(['refund', 'A-1', amount])),
      says('Done.'),
    ]);
    await agentOf(client, box, guard).ask('Refund $45 of A-1.');
    expect(paid).toEqual([45]);
    expect(sentLast(mock)).toMatch(/lookup.* first.*wipe.* is not allowed.*look it up, or ask the user.*R-1.*R-1/);
  });

  test('parallel calls do not pass a limit together, and the next run starts afresh', async () => {
    const { paid, box, limited } = shop();
    const script = () => [
      calls(['refund', 'A', 60], ['refund', 'B', 60], ['refund', 'C', 30]),
      calls(['refund', 'D', 20]),
      says('Done.'),
    ];
    const { client } = await toolModel([...script(), ...script(), ...script()]);
    const { ask, generate } = agentOf(client, box, limited);
    await ask('Go.');
    await ask('Go.');
    await selfEvaluating({ generate, mandatory: [nonEmpty()] }).run(REQUEST);
    expect(paid).toEqual([60, 30, 60, 30, 60, 30]);
  });

  test('a revision does not pay again, and its feedback bears no argument out', async () => {
    const { paid, box, guard } = shop();
    const refund = (amount: number) => calls(['refund', 'A-1', amount]);
    const { client, mock } = await toolModel([
      LOOK(),
      refund(20),
      says('Paid $77.'),
      refund(77),
      refund(20),
      says('Thanks.'),
    ]);
    const seen: string[][] = [];
    const watch = defineJudge(
      'watch',
      ({ toolCalls = [] }) => seen.push(toolCalls.map(({ name, ok }) => `${name}:${ok}`)) > 0,
    );
    const outcome = await selfEvaluating({
      generate: agentOf(client, box, guard).generate,
      mandatory: [watch, contains('Thanks')],
    }).run(REQUEST);
    expect([outcome.status, paid, seen[1]]).toEqual(['ACCEPTED', [20], ['lookup:true', 'refund:true', 'refund:false']]);
    expect(mock.requests.at(-1)?.body.messages.at(-1).content).toContain('R-1');
  });

  describe.each([
    ['the guard holds', true, false],
    ['the framework pauses for', false, true],
    ['both stop', true, true],
  ])('a call that %s', (_who, isGuarded, pauses) => {
    test.each(['approve', 'deny'] as const)('ends the run, which another assistant resumes: %s', async (decision) => {
      const { paid, box, guard } = shop();
      const folder = scratchFolder();
      const assistantFor = async (script: Parameters<typeof toolModel>[0]) => {
        const { client, mock } = await toolModel(script);
        const { generate } = agentOf(client, box, isGuarded ? guard : undefined, pauses);
        return { mock, ...selfEvaluating({ generate, mandatory: [nonEmpty()], approver: folderApprover(folder) }) };
      };
      const refund = () => calls(['refund', 'A-1', 500]);
      const outcome = await (await assistantFor([LOOK(), refund(), says('It is paid.')])).run(REQUEST);
      expect(JSON.parse(JSON.stringify(outcome))).toMatchObject({
        status: 'HUMAN_REVIEW',
        response: null,
        attempts: 1,
        pending: [{ name: 'refund', arguments: { order: 'A-1', amount: 500 } }],
      });
      expect(paid).toEqual([]);

      await folderApprover(folder)[decision](outcome.pending?.[0]?.id as string);
      const checkpoint = JSON.parse(JSON.stringify(outcome.checkpoint));
      const later = await assistantFor([refund(), says('Done.'), refund(), says('Done.')]);
      expect(await later.resume(checkpoint)).toMatchObject({ status: 'ACCEPTED', response: 'Done.' });
      expect(sentLast(later.mock)).toMatch(
        decision === 'approve' ? /tool_calls_to_resume.*500.*R-1/ : /turned this call down/,
      );
      await later.resume(checkpoint);
      expect(paid).toEqual(decision === 'approve' ? [500] : []);
    });
  });
});

describe('the AI SDK', () => {
  test('a streamed run, a tool that streams and toModelOutput are guarded alike', async () => {
    const { paid, limited } = shop();
    const refund = aiTool({
      inputSchema: schema,
      async *execute({ amount }) {
        yield { receipt: 'none yet' };
        yield { receipt: `R-${paid.push(amount as number)}` };
      },
      toModelOutput: ({ output }) => ({ type: 'text', value: output.receipt.toLowerCase() }),
    });
    const { client, mock } = await toolModel([
      calls(['refund', 'A', 60], ['refund', 'B', 60]),
      calls(['refund', 'A', 60]),
      says('Done.'),
    ]);
    const asStream: typeof fetch = async (url, init) => {
      const body = JSON.stringify({ ...JSON.parse(String(init?.body)), stream: false });
      const { choices, ...rest } = await (await client.fetch(url, { ...init, body })).json();
      const { message, finish_reason } = choices[0];
      const delta = { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) };
      return new Response(`data: ${JSON.stringify({ ...rest, choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    };
    await streamText({
      ...aiSdkSettings({ ...client, fetch: asStream }),
      tools: limited.wrap({ refund }),
      prompt: 'Go.',
    }).consumeStream();
    expect([paid, sentLast(mock)]).toEqual([[60], expect.stringMatching(/r-1.*above the limit.*r-1/)]);
  });

  test('outside the loop, a later turn of the conversation finds the approval', async () => {
    const { paid, box } = shop();
    const approver = folderApprover(scratchFolder());
    const guard = actionGuard(
      { refund: { mandatory: [{ judge: maxTotal('amount', 1), onFail: 'review' }] } },
      { approver },
    );
    const script = () => [calls(['refund', 'A', 500]), says('So.')];
    const { client } = await toolModel([...script(), ...script(), ...script()]);
    const settings = {
      ...aiSdkSettings(client),
      tools: guard.wrap({ refund: aiTool({ inputSchema: schema, execute: box.refund }) }),
    };
    const asked = { role: 'user', content: 'Refund A.' } as const;
    const first = await generateText({ ...settings, messages: [asked] });
    const messages = [asked, ...(first.responseMessages ?? first.response.messages), asked];
    await approver.approve((await approver.pending())[0]?.id as string);
    for (const _ of [1, 2]) await generateText({ ...settings, messages: JSON.parse(JSON.stringify(messages)) });
    expect(paid).toEqual([500]);
  });

  test.each([true, false])('read gives the call that a resumed run began with (approved: %s)', async (approved) => {
    const { box } = shop();
    const { client } = await toolModel([calls(['refund', 'A', 5]), says('Done.')]);
    const settings = {
      ...aiSdkSettings(client),
      tools: { refund: aiTool({ inputSchema: schema, execute: box.refund, needsApproval: true }) },
    };
    const first = await generateText({ ...settings, prompt: 'Go.' });
    const { approvalId } = first.content.find(({ type }) => type === 'tool-approval-request');
    const answer = { role: 'tool', content: [{ type: 'tool-approval-response', approvalId, approved }] };
    const messages = [{ role: 'user', content: 'Go.' }, ...(first.responseMessages ?? first.response.messages), answer];
    const result = await generateText({ ...settings, messages });
    const run = await aiSdkBridge().read(result, 'Go.');
    expect(run.toolCalls).toMatchObject([
      { name: 'refund', ok: approved, ...(approved && { result: { receipt: 'R-1' } }) },
    ]);
    expect((await onlyTools([]).evaluate(run)).status).toBe('FAIL');
    const told = await aiSdkBridge().read(result, { messages });
    expect(told.toolCalls).toMatchObject([{ name: 'refund', arguments: { order: 'A', amount: 5 }, ok: approved }]);
  });
});

test("LangChain's tools with artifacts and messages are guarded, and the original stays as it is", async () => {
  const { paid, limited } = shop();
  const fields = { name: 'refund', description: 'Refunds.', schema };
  const call = (id: string, order: string) => ({
    type: 'tool_call' as const,
    id,
    name: 'refund',
    args: { order, amount: 60 },
  });
  const withArtifact = langChainTool(({ amount }) => [`R-${paid.push(amount as number)}`, {}], {
    ...fields,
    responseFormat: 'content_and_artifact',
  });
  const withMessage = langChainTool(
    ({ amount }, config) =>
      new ToolMessage({ content: `R-${paid.push(amount as number)}`, tool_call_id: config.toolCall.id }),
    fields,
  );
  for (const original of [withArtifact, withMessage]) {
    paid.length = 0;
    const refund = limited.wrap(original);
    const replies = [
      await refund.invoke(call('1', 'A')),
      await refund.invoke(call('2', 'A')),
      await refund.invoke(call('3', 'B')),
    ];
    expect(replies).toMatchObject([
      { tool_call_id: '1', content: 'R-1' },
      { tool_call_id: '2', content: 'R-1' },
      { tool_call_id: '3', content: expect.stringContaining('above the limit') },
    ]);
    await original.invoke(call('4', 'B'));
    expect(paid).toEqual([60, 60]);
  }
});
