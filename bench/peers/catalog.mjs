/**
 * The libraries that Veridict is measured beside. `id` names the file in contenders/ and the folder of the install.
 * `entry` is what a program imports to make a judgment.
 */
export const PEERS = [
  {
    id: 'guardrails',
    name: '@openai/guardrails',
    packages: { '@openai/guardrails': '0.2.1' },
    entry: '@openai/guardrails',
  },
  { id: 'autoevals', name: 'autoevals', packages: { autoevals: '0.3.0' }, entry: 'autoevals' },
  {
    id: 'openevals',
    name: 'openevals',
    // Later releases of its OpenAI client need Node 22.
    packages: { openevals: '0.2.2', '@langchain/core': '1.5.1', '@langchain/openai': '1.5.8' },
    entry: 'openevals',
  },
  // The last release for Node 20.
  { id: 'promptfoo', name: 'promptfoo', packages: { promptfoo: '0.121.20' }, entry: 'promptfoo' },
  {
    id: 'mastra',
    name: '@mastra/evals',
    packages: { '@mastra/evals': '1.10.11', '@mastra/core': '1.85.0' },
    entry: '@mastra/evals/scorers/prebuilt',
  },
];

export const VERIDICT = { id: 'veridict', name: 'Veridict', entry: 'veridict' };

/** A contender's name, with its version if it is a peer. */
export const labelOf = ({ name, packages }) => (packages ? `${name} ${packages[name]}` : name);
