// The baseline of the embedded judge: the same weights writing a JSON verdict for each criterion, in a call of its own.
import { LlamaGrammarEvaluationState } from 'node-llama-cpp';
import { contextSections } from '../../../dist/judges/criteria/context-sections.js';
import { grammarFor } from '../../../dist/models/embedded/llama/grammar.js';
import { promptWriter } from '../../../dist/models/embedded/llama/prompt.js';
import { renderSections } from '../../../dist/models/sections.js';
import { bareLlama } from './bare.mjs';
import { timed } from './settings.mjs';

const MOST_TOKENS = 60;
const INSTRUCTIONS =
  'Judge whether the response satisfies the criterion. Reply in JSON: {"satisfied": true or false, "reason": one sentence}.';
const SCHEMA = {
  type: 'object',
  properties: { satisfied: { type: 'boolean' }, reason: { type: 'string' } },
  required: ['satisfied', 'reason'],
};
/** The verdict comes first, so a reply that is cut off still counts. */
const VERDICT = /"satisfied"\s*:\s*(true|false)/;

export async function openWriter(name) {
  const { model, sequence, read, close } = await bareLlama(name);
  const writePrompt = promptWriter(model);
  const grammar = await grammarFor(model.llama, SCHEMA);
  await read(model.tokenize('One short prompt brings the weights into memory.'));

  const write = async (prompt, start, verdictOnly) => {
    await sequence.adaptStateToTokens(start, false);
    const grammarEvaluationState = new LlamaGrammarEvaluationState({ model, grammar });
    const written = [];
    for await (const token of sequence.evaluate(prompt.slice(sequence.nextTokenIndex), { grammarEvaluationState })) {
      written.push(token);
      const text = model.detokenize(written);
      if (written.length === MOST_TOKENS || (verdictOnly ? VERDICT : /"\s*}/).test(text)) break;
    }
    const verdict = VERDICT.exec(model.detokenize(written))?.[1];
    return { passes: verdict && verdict === 'true', tokens: written.length };
  };

  return {
    close,
    /**
     * One call a criterion. The prompts' common start is timed apart from the rest, which gives both `separate`, where
     * each call pays for it, and `reusing`, where only the first does. Without `reread`, the first reading's time stands
     * for the others. With `verdictOnly` a call stops before its reason, and the times mean nothing.
     */
    async judge(context, criteria, { reread = false, verdictOnly = false } = {}) {
      const sections = renderSections(contextSections(context));
      const prompts = criteria.map((criterion) =>
        writePrompt([
          { role: 'system', content: INSTRUCTIONS },
          { role: 'user', content: `${sections}\n\nDoes the response satisfy this criterion? ${criterion}` },
        ]),
      );
      const parting = prompts[0].findIndex((token, at) => prompts.some((prompt) => prompt[at] !== token));
      const start = prompts[0].slice(0, parting);
      const first = await read(start);
      const result = { verdicts: [], tokens: 0, separate: 0, reusing: first };
      for (const [at, prompt] of prompts.entries()) {
        const reading = reread && at > 0 ? await read(start) : first;
        const { value, seconds } = await timed(() => write(prompt, start, verdictOnly));
        result.verdicts.push(value.passes);
        result.tokens += value.tokens;
        result.separate += reading + seconds;
        result.reusing += seconds;
      }
      return result;
    },
  };
}
