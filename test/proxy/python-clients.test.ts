import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import type { MockRequest } from '../support/mock-provider.js';
import { programIn } from '../support/programs.js';
import { BAD, BAD_DRAFT, proxied } from './proxied.js';

const python = programIn('VERIDICT_TEST_PYTHON', 'a Python with the packages openai and anthropic');
const ANSWER = 'Returns take 14 days. Post is free. Keep the receipt.';

function writer({ prompt, body }: MockRequest) {
  if (prompt.includes('Paid 7.')) return 'It is paid.';
  if (body.tools) return { toolCalls: [{ name: 'refund', arguments: { order: 7 } }], reasoning: 'Hm.' };
  return prompt.includes('code') ? `One moment. Here it is. ${BAD_DRAFT}` : ANSWER;
}

test.skipIf(!python)(
  "OpenAI's and Anthropic's Python clients get answers, verified streams, tool calls and refusals",
  async () => {
    const policy = { stream: 'sentences', maxAttempts: 1, mandatory: [{ type: 'not-contains', text: BAD }] };
    const { baseURL } = await proxied({ drafts: writer, policy });
    const { stdout } = await promisify(execFile)(python, ['test/proxy/clients.py', new URL(baseURL).origin]);
    const { models, ...got } = JSON.parse(stdout);
    expect(models).toEqual(['default', 'default']);
    expect(Object.keys(got)).toHaveLength(6);
    for (const [how, replies] of Object.entries(got)) expect(replies, how).toEqual([ANSWER, 'It is paid.', 'refused']);
  },
  120_000,
);
