import { instantiateGuardrails } from '@openai/guardrails';
import OpenAI from 'openai';

export async function prepare({ baseURL, criteria, asOneText }) {
  const context = { guardrailLlm: new OpenAI({ baseURL }) };
  const guardrails = await instantiateGuardrails({
    guardrails: criteria.map((criterion) => ({
      name: 'Custom Prompt Check',
      config: { model: 'mock', confidence_threshold: 0.7, system_prompt_details: `Flag a text unless: ${criterion}` },
    })),
  });
  return async (texts) => {
    const results = await Promise.all(guardrails.map((guardrail) => guardrail.run(context, asOneText(texts))));
    if (results.some((result) => result.executionFailed)) throw new Error('a guardrail failed to run');
    return results.every((result) => !result.tripwireTriggered);
  };
}
