/** Variables for a child process. `undefined` removes one that it would inherit. */
export type Environment = Readonly<Record<string, string | undefined>>;

const VENDORS =
  'OPENAI|AZURE_OPENAI|CODEX|ANTHROPIC|CLAUDE|GEMINI|GOOGLE_GENERATIVE_AI|GOOGLE_GENAI|GOOGLE_VERTEX|OLLAMA|OPENROUTER|' +
  'AI_GATEWAY|MISTRAL|GROQ|COHERE|DEEPSEEK|XAI|TOGETHER|FIREWORKS|PERPLEXITY|TYPESAFE|HF|HUGGING_?FACE';
const MODEL_KEY = new RegExp(
  `^(?:(?:${VENDORS})_(?:\\w*_)?(?:KEYS?|TOKEN|SECRET|HEADERS)|SYSTEMONE_\\w*|GOOGLE_API_KEY|AZURE_API_KEY|AWS_BEARER_TOKEN_BEDROCK)$`,
  'i',
);
const SERVICE_KEY = /^VERIDICT_(?:\w*_)?(?:KEYS?|TOKEN|SECRET|PASSWORD|DB|DATABASE)(?:_\w*)?$/i;
// A `node --test` that inherits this variable runs no test and exits with 0.
const TEST_RUNNER_STATE = 'NODE_TEST_CONTEXT';

/** This process's environment without its secrets, and then `added`, which may hand one over on purpose. */
export function childEnvironment(added: Environment, keepModelKeys: boolean): NodeJS.ProcessEnv {
  const withheld = (name: string): boolean =>
    name === TEST_RUNNER_STATE || SERVICE_KEY.test(name) || (!keepModelKeys && MODEL_KEY.test(name));
  const inherited = Object.entries(process.env).filter(([name]) => !withheld(name));
  return { ...Object.fromEntries(inherited), ...added };
}
