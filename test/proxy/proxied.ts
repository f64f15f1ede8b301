import OpenAI, { type APIError } from 'openai';
import { onTestFinished, vi } from 'vitest';
import { loadPolicy, type Policy } from '../../src/policy/index.js';
import { serve } from '../../src/server/index.js';
import { type MockReply, type MockRequest, type MockScript, mockProvider } from '../support/mock-provider.js';
import { projectFolder } from '../support/project-folder.js';

/** A draft with this word fails the judge, who quotes the draft. */
export const BAD = 'ZEBRA';
export const BAD_DRAFT = `Use the code ${BAD} for a free refund.`;
export const GOOD_DRAFT = 'Returns take 14 days.';

export const QUESTION = {
  model: 'gpt-4o',
  messages: [
    { role: 'system', content: 'At Acme, returns take 14 days.' },
    { role: 'user', content: 'How long do returns take?' },
  ],
} satisfies OpenAI.ChatCompletionCreateParams;

const POLICY = { generator: 'openai:writer', judge: 'openai:judge', mandatory: [{ criterion: 'Is true.' }] };

export interface Setup {
  /** The generator's replies, of which the last repeats. */
  readonly drafts?: MockScript;
  readonly judge?: (request: MockRequest) => MockReply;
  /** Keys to add to each policy, by its name. */
  readonly policies?: Record<string, object>;
  readonly policy?: object;
  readonly files?: Record<string, string>;
  readonly env?: Record<string, string>;
  readonly adapt?: (policy: Policy) => Policy;
}

const strictJudge = ({ prompt }: MockRequest): MockReply =>
  prompt.includes(BAD) ? { results: 'NOT_SATISFIED', because: `${BAD} is invented.` } : { results: 'SATISFIED' };

/** The service over mock models, with OpenAI's own client pointed at it. */
export async function proxied({ drafts = [GOOD_DRAFT], judge = strictJudge, env = {}, ...setup }: Setup = {}) {
  const written: MockRequest[] = [];
  const judged: MockRequest[] = [];
  const mock = await mockProvider((request) => {
    (request.model === 'judge' ? judged : written).push(request);
    if (request.model === 'judge') return judge(request);
    return typeof drafts === 'function' ? drafts(request) : (drafts[written.length - 1] ?? drafts.at(-1) ?? '');
  });
  for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
  const logged: string[] = [];
  const log = { write: (line: string) => logged.push(line) };
  const folder = projectFolder(setup.files);
  const policies: Record<string, Policy> = {};
  for (const [name, keys] of Object.entries(setup.policies ?? { default: setup.policy })) {
    folder.write({ [`${name}.json`]: JSON.stringify({ ...POLICY, ...keys }) });
    const policy = await loadPolicy(folder.at(`${name}.json`));
    policies[name] = setup.adapt?.(policy) ?? policy;
  }
  const server = await serve({ policies, port: 0, env, log, db: folder.at('runs.db') });
  onTestFinished(async () => {
    await server.close();
    vi.unstubAllEnvs();
  });
  const baseURL = `${server.url}/v1`;
  const client = new OpenAI({ baseURL, apiKey: 'any' });
  const get = (path: string, headers = {}) => fetch(server.url + path, { headers });
  const post = (path: string, body: unknown, headers = {}) =>
    fetch(server.url + path, {
      method: 'POST',
      body: JSON.stringify(body),
      headers: { 'content-type': 'application/json', ...headers },
    });
  const ask = (more: object = {}) => client.chat.completions.create({ ...QUESTION, ...more }).withResponse();
  const refused = (more: object = {}) =>
    ask(more).then(
      () => Promise.reject(new Error('The request was answered.')),
      (error: APIError) => error,
    );
  const runs = async () => (await (await get('/v1/runs')).json()).items;
  return { baseURL, client, ask, refused, get, post, runs, written, judged, logged };
}
