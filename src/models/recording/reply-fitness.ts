import { isRecord } from '../../core/record.js';
import { compileJsonSchema } from '../../text/json-schema.js';
import { askDecision } from '../asking/ask-decision.js';
import { readReply } from '../asking/read-reply.js';
import { byLogprobs } from '../logprobs.js';
import type { ChatReply, ChatRequest, DecisionModel, DecisionReply, DecisionRequest } from '../model.js';
import { withoutReasoning } from '../reasoning.js';
import type { Call, Reply } from './call-file.js';
import type { Fitness } from './recorder.js';

const ANY_QUESTION: DecisionRequest = { state: {}, questions: [{ id: 'q', text: 'Is it so?' }] };

/** Whether a reply may be recorded. One that a judge cannot use would make its error permanent. */
export async function assessReply(call: Call, reply: Reply): Promise<Fitness> {
  if (call.kind === 'decision')
    return assessDecision({ id: 'reply', decide: async () => reply as DecisionReply }, call.request);
  if (!call.request.topLogprobs) return assessChat(call.request, reply as ChatReply);
  // One token was asked for, so this reply is whole though it was cut off. Its logprobs are the answer.
  return assessDecision(byLogprobs({ id: 'reply', chat: async () => reply as ChatReply }), ANY_QUESTION);
}

async function assessDecision(replying: DecisionModel, request: DecisionRequest): Promise<Fitness> {
  const { value: answers } = await askDecision(replying, request);
  return answers?.every((answer) => 'probability' in answer) ? 'fit' : 'unfit';
}

function assessChat({ judging, schema, messages }: ChatRequest, reply: ChatReply): Fitness {
  const isVerdict = judging && schema;
  if (reply?.finish === 'refusal') return 'unfit';
  if (!isRecord(reply) || typeof reply.text !== 'string' || reply.finish !== 'stop')
    return isVerdict ? 'ask_again' : 'unfit';
  // A draft that breaks its schema is still the model's whole answer, and the loop's next request depends on it.
  if (!isVerdict) return reply.toolCalls?.length || withoutReasoning(reply.text)?.trim() ? 'fit' : 'unfit';

  const validate = (value: unknown): void => {
    const [problem] = compileJsonSchema(schema)(value);
    if (problem) throw new Error(problem);
  };
  const reading = readReply(reply.text, { schema, validate, judged: messages.at(-1)?.content ?? '' });
  if ('value' in reading) return 'fit';
  return reading.code === 'invalid_reply' || reading.code === 'truncated' ? 'ask_again' : 'unfit';
}
