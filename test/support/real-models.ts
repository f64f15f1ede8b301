import { type PreparedModel, prepareModel } from '../../src/models/embedded/prepare.js';
import { ModelError } from '../../src/models/model.js';

/** The smallest real model of each kind, at the revision from which the reference values were recorded. */
export const REAL_MODELS = {
  llama: 'local:HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac',
  t5: 'local:google/flan-t5-small@0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab',
  encoder: 'local:encoder',
} as const;

const OUT_OF_REACH = ['hub_offline', 'hub_unreachable', 'hub_refused'];

/**
 * The model from the user's cache, fetched on first use. With the hub out of reach it says so and gives `undefined`;
 * any other fault fails the tests. Await it at the top of a file, where no time-out applies:
 *
 *     const model = await realModel('t5');
 *     describe.skipIf(!model)('flan-t5-small', () => {});
 */
export async function realModel(kind: keyof typeof REAL_MODELS): Promise<PreparedModel | undefined> {
  try {
    return await prepareModel(REAL_MODELS[kind]);
  } catch (error) {
    if (!(error instanceof ModelError && OUT_OF_REACH.includes(error.code))) throw error;
    process.stderr.write(`Skipping the tests on the real ${kind} model. ${error.message}\n`);
    return undefined;
  }
}
