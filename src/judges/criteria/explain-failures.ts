import type { Context } from '../../core/context.js';
import { timeLeft } from '../../core/deadline.js';
import type { Verdict } from '../../core/judgment.js';
import { addUsage } from '../../core/usage.js';
import { type Asked, type AskOptions, tallied } from '../../models/asking/asked.js';
import type { ChatModel, ChatReply, ChatRequest } from '../../models/model.js';
import { splitSentences } from '../../text/sentences.js';
import type { CriteriaPrompt, KeyedCriterion } from './criteria-prompts.js';

const MOST_TOKENS = 48;
/** Explaining ends this long before a deadline of the caller's, which would take the verdict with it. */
const MARGIN_MS = 250;

export interface Explaining extends AskOptions {
  readonly model: ChatModel;
  readonly prompt: CriteriaPrompt;
  readonly criteria: readonly KeyedCriterion[];
  readonly context: Context;
}

/**
 * Adds a sentence from the model to each failed check, and its tokens to the usage. Whatever goes wrong, the checks
 * that are still unexplained stay as they were.
 */
export async function explainFailures(asked: Asked<Verdict[]>, explaining: Explaining): Promise<Asked<Verdict[]>> {
  const { model, prompt, criteria, context, signal, timeoutMs = Number.POSITIVE_INFINITY } = explaining;
  const left = Math.floor(Math.min(timeoutMs, timeLeft(signal) - MARGIN_MS));
  if (asked.failure || left <= 0 || !asked.value.some(({ status }) => status === 'FAIL')) return asked;

  const checks = [...asked.value];
  const call = { signal, timeoutMs: Number.isFinite(left) ? left : undefined };
  const { usage } = await tallied(model.id, call, async (count, inner) => {
    for (const [at, criterion] of criteria.entries()) {
      const check = checks[at];
      if (check?.status !== 'FAIL') continue;
      inner?.throwIfAborted();
      const request: ChatRequest = {
        messages: prompt.explanation(criterion, context),
        temperature: 0,
        maxOutputTokens: MOST_TOKENS,
      };
      const reply = await model.chat(request, { signal: inner });
      count(reply);
      const sentence = firstSentence(reply);
      if (sentence) checks[at] = { ...check, reasoning: `${sentence} ${check.reasoning}` };
    }
  });
  // A copy, since a model that ignores its signal may still answer.
  return { ...asked, value: [...checks], usage: addUsage(asked.usage, usage) };
}

/** Half a sentence could say the opposite of the whole. */
function firstSentence({ text, finish }: ChatReply): string | undefined {
  const [first, second] = splitSentences(text);
  return finish === 'stop' || (finish === 'length' && second) ? first?.text : undefined;
}
