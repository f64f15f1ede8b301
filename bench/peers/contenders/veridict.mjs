import { loadModel, modelJudge } from 'veridict';

export async function prepare({ criteria }) {
  const judge = modelJudge(await loadModel('openai:mock'), { criteria });
  return async ({ input, output, evidence }) => {
    const { status, reasoning } = await judge.evaluate({ input, output, evidence: evidence && [evidence] });
    if (status !== 'PASS' && status !== 'FAIL') throw new Error(reasoning);
    return status === 'PASS';
  };
}
