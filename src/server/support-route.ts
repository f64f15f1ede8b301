import type { Handler } from 'hono';
import { z } from 'zod';
import { isBlank } from '../checks/characters.js';
import { endedInFault, type Outcome } from '../loop/outcome.js';
import type { Assistant } from '../loop/self-evaluating.js';
import { readBody } from './body.js';

const NEEDS_QUESTION = '"question" is missing or blank: send the request as text.';

const SupportRequest = z.strictObject(
  {
    question: z.string(NEEDS_QUESTION).refine((question) => !isBlank(question), NEEDS_QUESTION),
    availableInformation: z
      .union([z.string(), z.array(z.string())], '"availableInformation" must be text, or a list of texts.')
      .nullish(),
  },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown field ${JSON.stringify(issue.keys[0]?.slice(0, 60))}: send "question" and "availableInformation".`
        : 'The body must be an object: send { "question": "..." }.',
  },
);

/** `POST /support/evaluate`. A caller that hangs up cancels the run. */
export function supportRoute(assistant: Assistant<unknown>): Handler {
  return async (context) => {
    const { question, availableInformation } = await readBody(context, SupportRequest);
    const evidence = [availableInformation ?? []].flat().filter((text) => !isBlank(text));
    const outcome = await assistant.run({ input: question, evidence }, { signal: context.req.raw.signal });
    return context.json(outcome.toJSON() as object, httpStatusOf(outcome));
  };
}

function httpStatusOf(outcome: Outcome<unknown>): 200 | 502 | 504 {
  if (!endedInFault(outcome)) return 200;
  return outcome.code === 'timeout' ? 504 : 502;
}
