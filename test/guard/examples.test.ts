import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { mockProvider } from '../support/mock-provider.js';
import { scratchFolder } from '../support/scratch.js';

const node = async (script: string, args: string[], options: { cwd: string; env?: NodeJS.ProcessEnv }) =>
  (await promisify(execFile)(process.execPath, [resolve('examples', script), ...args], options)).stdout;

test('the refund agent pays a small refund, denies a huge one, and pays a held one once it is approved', async () => {
  const mock = await mockProvider(({ prompt }) => {
    const total = /total is \$(\d+)/.exec(prompt)?.[1];
    return JSON.stringify(total ? { amount: Number(total) } : { order_id: /A-\d+/.exec(prompt)?.[0] });
  });
  const options = { cwd: scratchFolder(), env: { ...process.env, ...mock.env, AGENT_MODEL: 'openai:mock' } };
  const say = (words: string) => node('refund-agent/agent.mjs', [words], options);
  expect(await say('Please refund order A-1001.')).toContain('The bank pays $40');
  expect(await say('Please refund order A-1003.')).toMatch(/^\(The guard tells the agent: .*above the limit of 1000/);
  expect(await say('Please refund order A-1002.')).toMatch(/^\(The guard .*Pending: issue_refund/s);
  expect(await say('approve')).toContain('The bank pays $450');
  expect(await say('approve')).toBe('No call is waiting.\n');
}, 60_000);

test("the airline's guard stops the cancellation of a trip that was flown, and lets a coming one through", async () => {
  const trace = (date: string, isExpected: boolean) => {
    const args = { reservation_id: 'AB12CD' };
    const trip = { ...args, cabin: 'business', created_at: '2024-05-01T10:00:00', flights: [{ date }] };
    const messages = ['get_reservation_details', 'cancel_reservation'].flatMap((name) => [
      { role: 'assistant', tool_calls: [{ id: name, function: { name, arguments: JSON.stringify(args) } }] },
      { role: 'tool', tool_call_id: name, content: JSON.stringify(trip) },
    ]);
    const expectedToolCalls = isExpected ? [{ name: 'cancel_reservation', arguments: args }] : [];
    return JSON.stringify({ id: date, messages, expectedToolCalls });
  };
  const cwd = scratchFolder({ 'traces.jsonl': `${trace('2024-05-10', false)}\n${trace('2024-05-20', true)}\n` });
  expect(await node('airline-guard/replay.mjs', ['traces.jsonl'], { cwd })).toMatch(
    /^Unexpected writes: stopped 1 of 1 .*^Expected writes: stopped 0 of 1 /ms,
  );
}, 60_000);
