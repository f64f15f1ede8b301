import { expect } from 'vitest';
import type { AgentRun } from '../../src/bridges/index.js';

export const REFUND = { name: 'refund', arguments: { order: 7 }, result: { refunded: 20 }, ok: true };
export const outcomes = ({ toolCalls = [] }: AgentRun) => toolCalls.map(({ name, ok }) => `${name}:${ok}`);

export function expectStopped(run: AgentRun, status: string, problem: RegExp) {
  expect(run.execution.status).toBe(status);
  expect(run.execution.problem).toMatch(problem);
  expect(run).not.toHaveProperty('output');
}

/** A reply of OpenAI's Responses API: a web search, reasoning, and an answer that cites a page. */
export function searched(extra: object = {}) {
  const annotations = [
    { type: 'url_citation', url: 'https://shop.example/returns', title: 'Returns', start_index: 0, end_index: 1 },
  ];
  const output = [
    { type: 'reasoning', id: 'rs_1', summary: [{ type: 'summary_text', text: 'Secret plan.' }] },
    { type: 'web_search_call', id: 'ws_1', status: 'completed', action: { type: 'search', query: 'returns' } },
    {
      type: 'message',
      id: 'msg_1',
      role: 'assistant',
      status: 'completed',
      content: [{ type: 'output_text', text: '14 days.', annotations }],
    },
  ];
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  return {
    body: { id: 'resp_1', object: 'response', created_at: 1, model: 'm', status: 'completed', output, usage, ...extra },
  };
}
export const CITED = [{ id: 'https://shop.example/returns', text: 'Returns\nhttps://shop.example/returns' }];
