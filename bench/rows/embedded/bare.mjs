// The engines called directly, in this process, with their own default settings.
import { join } from 'node:path';
import { prepareModel } from '../../../dist/models/embedded/prepare.js';
import { THREADS, timed } from './settings.mjs';

export async function bareLlama(name) {
  const { getLlama, LlamaLogLevel } = await import('node-llama-cpp');
  const llama = await getLlama({ build: 'never', logLevel: LlamaLogLevel.error, maxThreads: THREADS });
  const model = await llama.loadModel({ modelPath: (await prepareModel(name)).path });
  const sequence = (await model.createContext({ contextSize: 2048, threads: THREADS })).getSequence();
  return {
    model,
    sequence,
    tokenize: (text) => model.tokenize(text),
    /** Empties the context, then reads the tokens. Resolves to the seconds of the reading alone. */
    async read(tokens) {
      await sequence.clearHistory();
      return (await timed(() => sequence.evaluateWithoutGeneratingNewTokens(tokens))).seconds;
    },
    close: () => llama.dispose(),
  };
}

export async function bareT5(name) {
  const { default: ort } = await import('onnxruntime-node');
  const { ONNX_FILES } = await import('../../../dist/models/embedded/onnx/session.js');
  const { loadT5Tokenizer } = await import('../../../dist/models/embedded/t5/tokenizer.js');
  const { path } = await prepareModel(name);
  const tokenizer = await loadT5Tokenizer(join(path, ONNX_FILES.tokenizer));
  const session = await ort.InferenceSession.create(join(path, ONNX_FILES.graph), { intraOpNumThreads: THREADS });
  return {
    tokenize: tokenizer.encode,
    async read(tokens) {
      const input = { tokens: new ort.Tensor('int64', BigInt64Array.from(tokens, BigInt)) };
      return (await timed(() => session.run(input))).seconds;
    },
    close: () => session.release(),
  };
}
