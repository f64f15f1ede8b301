import { join } from 'node:path';
import { abortError } from '../../../core/deadline.js';
import type { DecisionAnswer } from '../../model.js';
import type { Engine } from '../engine/engine.js';
import { logSumExp, ONNX_FILES, openSession, type SessionSettings } from '../onnx/session.js';
import { promptsOf } from './prompt.js';
import { loadT5Tokenizer } from './tokenizer.js';

/** Loads the folder that `importT5` wrote. */
export async function openT5(path: string, settings?: SessionSettings): Promise<Engine> {
  const tokenizer = await loadT5Tokenizer(join(path, ONNX_FILES.tokenizer));
  const run = await openSession<'yes' | 'no'>(path, settings);
  return {
    async decide(request, signal) {
      const answers: DecisionAnswer[] = [];
      let inputTokens = 0;
      for (const { id, tokens } of promptsOf(request, tokenizer)) {
        if (signal.aborted) throw abortError(signal);
        const { yes, no } = await run(tokens);
        answers.push({ id, probability: 1 / (1 + Math.exp(logSumExp(no) - logSumExp(yes))) });
        inputTokens += tokens.length;
      }
      return { answers, usage: { inputTokens, outputTokens: answers.length } };
    },
  };
}
