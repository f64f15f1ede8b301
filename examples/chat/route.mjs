// An ordinary useChat route. In Next.js it would be app/api/chat/route.js.
import { fileURLToPath } from 'node:url';
import { openai } from '@ai-sdk/openai';
import { convertToModelMessages, stepCountIs, streamText, tool, wrapLanguageModel } from 'ai';
import { aiSdkMiddleware } from 'veridict/bridges';
import { loadPolicy } from 'veridict/policy';
import { z } from 'zod';

const SYSTEM = `You answer the customers of a lamp shop, in a few plain sentences.
Lamps can be returned within 30 days. A return label costs $6. Refunds take 5 days.`;
const ORDERS = new Map([[1042, { item: 'Desk lamp', total: '$59', status: 'delivered' }]]);

const policy = await loadPolicy(fileURLToPath(new URL('veridict.yaml', import.meta.url)));
const writer = openai.chat(process.env.CHAT_MODEL ?? 'gpt-5-mini');
const model = wrapLanguageModel({ model: writer, middleware: aiSdkMiddleware(policy) });

const tools = {
  lookUpOrder: tool({
    description: 'Finds an order by its number.',
    inputSchema: z.object({ order: z.number() }),
    execute: ({ order }) => ({ order, ...(ORDERS.get(order) ?? { error: 'There is no such order.' }) }),
  }),
};

export async function POST(request) {
  const { messages } = await request.json();
  const result = streamText({
    model,
    tools,
    system: SYSTEM,
    // A system message would count as evidence, so none is taken from the browser.
    messages: await convertToModelMessages(messages.filter(({ role }) => role !== 'system')),
    stopWhen: stepCountIs(4),
    abortSignal: request.signal,
  });
  return result.toUIMessageStreamResponse();
}
