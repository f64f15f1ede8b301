import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { crc32 } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { loadPolicy } from '../../src/policy/index.js';
import { MOCK_KEY, mockProvider } from '../support/mock-provider.js';
import { projectFolder } from '../support/project-folder.js';

const greet = async (name: string, env: Record<string, string>) =>
  ((await loadModel(name, { env, maxRetries: 0 })) as ChatModel).chat({ messages: [{ role: 'user', content: 'Hi' }] });

describe('azure:', () => {
  test.each([
    [{ AZURE_OPENAI_API_KEY: MOCK_KEY }, { 'api-key': MOCK_KEY }],
    [{ AZURE_OPENAI_AD_TOKEN: 'token' }, { authorization: 'Bearer token' }],
  ])('asks a deployment with %j', async (credentials, headers) => {
    const mock = await mockProvider();
    const reply = await greet('azure:support', { AZURE_OPENAI_ENDPOINT: `${mock.origin}/`, ...credentials });
    expect(reply.text).toBe('Hello.');
    expect(mock.requests).toMatchObject([{ path: '/openai/v1/chat/completions', model: 'support', headers }]);
  });

  test.each([
    ['/openai/', ''],
    ['/openai/v1/', ''],
    ['/openai/deployments/support/chat/completions?api-version=2025-01-01-preview', ''],
    ['/openai/responses?api-version=2025-04-01-preview', ''],
    ['/api/projects/shop', '/api/projects/shop'],
    ['/v1/account/gateway', '/v1/account/gateway'],
  ])('finds its route from an address that ends in %s', async (pasted, root) => {
    const mock = await mockProvider();
    await greet('azure:support', { AZURE_OPENAI_ENDPOINT: mock.origin + pasted, AZURE_OPENAI_API_KEY: MOCK_KEY });
    expect(mock.requests).toMatchObject([{ path: `${root}/openai/v1/chat/completions` }]);
  });
});

describe('bedrock:', () => {
  const CONVERSE = {
    output: { message: { role: 'assistant', content: [{ text: 'Hello.' }] } },
    stopReason: 'end_turn',
    usage: { inputTokens: 4, outputTokens: 2, totalTokens: 6 },
  };
  const keys = { AWS_ACCESS_KEY_ID: 'AKIDTEST', AWS_SECRET_ACCESS_KEY: 'secret', AWS_SESSION_TOKEN: 'session' };

  test.each([
    [{ AWS_BEARER_TOKEN_BEDROCK: MOCK_KEY }, { authorization: `Bearer ${MOCK_KEY}` }],
    [
      { ...keys, AWS_DEFAULT_REGION: 'eu-west-1' },
      {
        authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=AKIDTEST\/\d{8}\/eu-west-1\/bedrock\//),
        'x-amz-security-token': 'session',
      },
    ],
  ])('converses with %j', async (credentials, headers) => {
    const mock = await mockProvider([{ body: CONVERSE }]);
    const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: mock.origin, ...credentials };
    expect(await greet('bedrock:amazon.nova-pro-v1:0', env)).toMatchObject({ text: 'Hello.', finish: 'stop' });
    expect(mock.requests).toMatchObject([{ path: '/model/amazon.nova-pro-v1%3A0/converse', headers }]);
    mock.script([{ status: 403, body: { message: 'No access to the model.' } }]);
    await expect(greet('bedrock:other', env)).rejects.toThrow(/No access to the model.*check .*AWS/);
  });

  /** One message of AWS's event stream: two lengths and their checksum, the headers, the payload, and a checksum. */
  function frame(headers: Record<string, string>, payload: object): Buffer {
    const uint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
    const STRING = 7;
    const head = Buffer.concat(
      Object.entries(headers).flatMap(([name, value]) =>
        [[name.length], name, [STRING, 0, value.length], value].map((part) => Buffer.from(part)),
      ),
    );
    const body = Buffer.from(JSON.stringify(payload));
    const lengths = Buffer.concat([uint32(16 + head.length + body.length), uint32(head.length)]);
    const message = Buffer.concat([lengths, uint32(crc32(lengths)), head, body]);
    return Buffer.concat([message, uint32(crc32(message))]);
  }
  const event = (type: string, payload: object) => frame({ ':message-type': 'event', ':event-type': type }, payload);
  const BEGINNING = [
    event('messageStart', { role: 'assistant' }),
    ...['Hello', ' there.'].map((text) => event('contentBlockDelta', { contentBlockIndex: 0, delta: { text } })),
  ];
  async function streamed(...frames: Buffer[]) {
    const mock = await mockProvider([{ body: Buffer.concat([...BEGINNING, ...frames]) }]);
    const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: mock.origin, AWS_REGION: 'eu-west-1', ...keys };
    const model = (await loadModel('bedrock:nova', { env })) as ChatModel;
    const heard: string[] = [];
    const onText = (piece: string) => heard.push(piece);
    const reply = await model.chat({ messages: [{ role: 'user', content: 'Hi' }] }, { onText });
    return { ...reply, heard, path: mock.requests[0]?.path };
  }

  test('streams', async () => {
    const ending = [
      event('contentBlockStop', { contentBlockIndex: 0 }),
      event('messageStop', { stopReason: 'end_turn' }),
      event('metadata', { usage: CONVERSE.usage }),
    ];
    expect(await streamed(...ending)).toMatchObject({
      path: '/model/nova/converse-stream',
      heard: ['Hello', ' there.'],
      finish: 'stop',
      usage: { outputTokens: 2 },
    });
  });

  test.each([
    ['just ends', []],
    [
      'ends in an exception',
      [frame({ ':message-type': 'exception', ':exception-type': 'modelStreamErrorException' }, { message: 'Lost.' })],
    ],
  ])('fails on a stream that %s', async (_how, frames) => {
    await expect(streamed(...frames)).rejects.toMatchObject({ name: 'ModelError' });
  });
});

describe('vertex:', () => {
  test('asks Gemini with an API key', async () => {
    const mock = await mockProvider();
    await greet('vertex:gemini', { GOOGLE_VERTEX_BASE_URL: mock.origin, GOOGLE_VERTEX_API_KEY: MOCK_KEY });
    const path = '/v1/publishers/google/models/gemini:generateContent';
    expect(mock.requests).toMatchObject([{ path, headers: { 'x-goog-api-key': MOCK_KEY } }]);
  });

  const CLAUDE = {
    type: 'message',
    content: [{ type: 'text', text: 'Hello.' }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 4, output_tokens: 2 },
  };
  test.each([
    ['gemini', 'Hello.', 'google/models/gemini:generateContent'],
    ['claude-sonnet-4-5', { body: CLAUDE }, 'anthropic/models/claude-sonnet-4-5:rawPredict'],
  ])('asks %s with the token that a file of credentials earns', async (name, reply, path) => {
    const tokens = createServer((_, response) =>
      response.setHeader('content-type', 'application/json').end('{"access_token":"earned","expires_in":3600}'),
    );
    await once(tokens.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void tokens.close().closeAllConnections());
    const folder = projectFolder({ 'subject.txt': 'subject' });
    const credentials = {
      type: 'external_account',
      audience: 'pool',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `http://127.0.0.1:${(tokens.address() as AddressInfo).port}`,
      credential_source: { file: folder.at('subject.txt') },
    };
    folder.write({ 'credentials.json': JSON.stringify(credentials) });
    const mock = await mockProvider([reply]);
    const { text } = await greet(`vertex:${name}`, {
      GOOGLE_VERTEX_BASE_URL: mock.origin,
      GOOGLE_CLOUD_PROJECT: 'shop',
      GOOGLE_CLOUD_LOCATION: 'europe-west4',
      GOOGLE_APPLICATION_CREDENTIALS: folder.at('credentials.json'),
    });
    expect(text).toBe('Hello.');
    expect(mock.requests).toMatchObject([
      {
        path: `/v1/projects/shop/locations/europe-west4/publishers/${path}`,
        headers: { authorization: 'Bearer earned' },
      },
    ]);
  });
});

test.each([
  ['azure:a', {}, /set AZURE_OPENAI_ENDPOINT/],
  ['azure:a', { AZURE_RESOURCE_NAME: 'https://shop.invalid' }, /AZURE_RESOURCE_NAME must be a bare name/],
  ['azure:a', { AZURE_RESOURCE_NAME: 'shop' }, /Without AZURE_OPENAI_API_KEY.*npm install @azure\/identity$/],
  ['bedrock:a', {}, /set AWS_REGION/],
  ['bedrock:a', { AWS_REGION: 'us-east-1' }, /npm install @aws-sdk\/credential-providers$/],
  ['vertex:a', {}, /set GOOGLE_CLOUD_PROJECT/],
])('%s with %j says what is missing, before any request', async (name, env, message) => {
  await expect(loadModel(name, { env })).rejects.toMatchObject({
    name: 'ConfigError',
    message: expect.stringMatching(message),
  });
});

describe('a named server', () => {
  async function policyWith(keys: object) {
    const folder = projectFolder({ 'policy.json': JSON.stringify(keys, null, 1) });
    const policy = await loadPolicy(folder.at('policy.json'));
    onTestFinished(() => policy.close());
    return Object.assign(policy, { workspace: folder.workspace });
  }
  function setVariables(env: Record<string, string>) {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
  }

  test("gets its own key or none, never the vendor's, and the effort goes to the generator alone", async () => {
    const [writer, judge] = [await mockProvider(), await mockProvider()];
    setVariables({ OPENAI_API_KEY: MOCK_KEY, ANTHROPIC_API_KEY: MOCK_KEY, INHOUSE_KEY: 'own' });
    const policy = await policyWith({
      providers: {
        inhouse: { protocol: 'openai', baseUrl: writer.baseURL, keyEnv: 'INHOUSE_KEY' },
        open: { protocol: 'anthropic', baseUrl: judge.origin },
      },
      ...{ generator: 'inhouse:org/big:8b', judge: 'open:claude-sonnet-4-5', reasoningEffort: 'low' },
      mandatory: [{ criterion: 'Is polite.' }],
    });
    expect(await (await policy.assistant()).run({ input: 'Hi' })).toMatchObject({ status: 'ACCEPTED' });
    expect(writer.requests).toMatchObject([
      { model: 'org/big:8b', headers: { authorization: 'Bearer own' }, body: { reasoning_effort: 'low' } },
    ]);
    expect(judge.requests).toHaveLength(1);
    expect(JSON.stringify(judge.requests)).not.toContain(MOCK_KEY);
  });

  test('keeps its key from the commands under judgment', async () => {
    setVariables({ INHOUSE_KEY: 'own' });
    const policy = await policyWith({
      providers: { inhouse: { protocol: 'openai', baseUrl: 'http://llm.invalid/v1', keyEnv: 'INHOUSE_KEY' } },
      mandatory: [{ type: 'command', run: 'test -z "$INHOUSE_KEY"' }],
    });
    expect((await (await policy.judge()).evaluate({ workspace: policy.workspace })).status).toBe('PASS');
  });

  const server = { protocol: 'openai', baseUrl: 'http://llm.invalid/v1' };
  test.each([
    [{ openai: server }, /cannot name a provider/],
    [{ own: { ...server, protocol: 'grpc' } }, /must be one of openai, anthropic/],
    [{ own: { ...server, baseUrl: 'llm:8000' } }, /must be an http or https URL/],
    [{ own: { protocol: 'openai', baseURL: server.baseUrl } }, /"baseUrl"/],
    [{ own: { ...server, keyEnv: 'sk-12345' } }, /must name a variable/],
    [{ own: { ...server, keyEnv: 'UNSET_KEY' } }, /No key for own: set UNSET_KEY/],
    [{ other: server }, /Unknown model "own:a": use other:NAME/],
  ])('is refused as %j', async (providers, message) => {
    const loading = policyWith({ providers, generator: 'own:a', mandatory: [{ type: 'non-empty' }] });
    await expect(loading.then((policy) => policy.assistant())).rejects.toThrow(message);
  });
});
