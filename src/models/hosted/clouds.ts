import { createRequire } from 'node:module';
import { ConfigError } from '../../core/errors.js';
import { fromAiSdk } from '../ai-sdk.js';
import type { ChatModel } from '../model.js';
import { sdkSettings } from './ai-sdk-vendors.js';
import { type Endpoint, type Environment, firstSet } from './endpoint.js';
import { forReasoningModels } from './reasoning-models.js';
import type { Transport } from './transport.js';
import type { Vendor } from './vendors.js';

type AwsCredentials = Parameters<typeof import('@ai-sdk/amazon-bedrock').createAmazonBedrock>[0];

interface AzureIdentity {
  DefaultAzureCredential: new () => object;
  getBearerTokenProvider(credential: object, scope: string): () => Promise<string>;
}

/** A deployment of Azure OpenAI or AI Foundry. */
export const azure: Vendor = {
  urlVariables: ['AZURE_OPENAI_ENDPOINT'],
  keyVariables: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'],
  needsKey: 'never',
  defaultURL(env) {
    const resource = nameIn(env, ['AZURE_RESOURCE_NAME'], 'No address for azure: set AZURE_OPENAI_ENDPOINT.');
    return `https://${resource}.openai.azure.com/openai/v1`;
  },
  expand: azureBase,
  remedies: () => ({ ifNotFound: "check AZURE_OPENAI_ENDPOINT, and that the name is a deployment's" }),
  connect: azureChat,
};

/** A model or an inference profile of Amazon Bedrock. */
export const bedrock: Vendor = {
  urlVariables: ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME', 'AWS_ENDPOINT_URL'],
  keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
  needsKey: 'never',
  defaultURL: (env) => `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com`,
  credentials: 'the AWS credentials, and their access to the model',
  connect: bedrockChat,
};

/** Gemini or Claude on Vertex AI. */
export const vertex: Vendor = {
  urlVariables: ['GOOGLE_VERTEX_BASE_URL'],
  keyVariables: ['GOOGLE_VERTEX_API_KEY'],
  needsKey: 'never',
  defaultURL(env) {
    const location = vertexLocation(env);
    if (location === 'global') return 'https://aiplatform.googleapis.com';
    const isMultiRegion = !location.includes('-');
    return `https://${isMultiRegion ? `aiplatform.${location}.rep` : `${location}-aiplatform`}.googleapis.com`;
  },
  credentials: 'GOOGLE_APPLICATION_CREDENTIALS, or run "gcloud auth application-default login"',
  connect: vertexChat,
};

/** The portal shows the address of a resource, of a project, or of one route with its version. */
function azureBase(address: string): string {
  if (!URL.canParse(address)) return address;
  const url = new URL(address);
  const route = /\/openai(?:\/deployments\/.*|(?:\/v1)?\/(?:chat\/completions|responses))?$/;
  const root = url.pathname.replace(/\/+$/, '').replace(route, '');
  url.pathname = root.endsWith('/v1') ? root : `${root}/openai/v1`;
  url.searchParams.delete('api-version');
  return url.href;
}

async function azureChat(endpoint: Endpoint, transport: Transport, env: Environment): Promise<ChatModel> {
  const { createAzure } = await peer<typeof import('@ai-sdk/azure')>('@ai-sdk/azure', 'azure: needs', '@3');
  const { apiKey, ...shared } = sdkSettings(endpoint, transport);
  const settings = { ...shared, ...(endpoint.apiKey ? { apiKey } : { tokenProvider: await entraTokens(env) }) };
  const responses = fromAiSdk(createAzure(unstored(settings)).responses(endpoint.model), endpoint);
  return forReasoningModels(fromAiSdk(createAzure(settings).chat(endpoint.model), endpoint), responses);
}

/** The Responses API keeps each exchange unless it is told not to, which chat completions never did. */
function unstored<Settings extends { readonly fetch: typeof fetch }>(settings: Settings): Settings {
  const send: typeof fetch = (url, init) =>
    settings.fetch(url, { ...init, body: JSON.stringify({ ...JSON.parse(String(init?.body)), store: false }) });
  return { ...settings, fetch: send };
}

async function entraTokens(env: Environment): Promise<() => Promise<string>> {
  const token = firstSet(env, ['AZURE_OPENAI_AD_TOKEN']);
  if (token) return async () => token;
  const identity = await peer<AzureIdentity>('@azure/identity', 'Without AZURE_OPENAI_API_KEY, azure: needs');
  const scope = 'https://cognitiveservices.azure.com/.default';
  return identity.getBearerTokenProvider(new identity.DefaultAzureCredential(), scope);
}

async function bedrockChat(endpoint: Endpoint, transport: Transport, env: Environment): Promise<ChatModel> {
  const sdk = await peer<typeof import('@ai-sdk/amazon-bedrock')>('@ai-sdk/amazon-bedrock', 'bedrock: needs', '@4');
  const signing = endpoint.apiKey ? {} : { apiKey: '', region: awsRegion(env), ...(await awsCredentials(env)) };
  const provider = sdk.createAmazonBedrock({ ...sdkSettings(endpoint, transport), ...signing });
  return fromAiSdk(provider(endpoint.model), endpoint);
}

async function awsCredentials(env: Environment): Promise<AwsCredentials> {
  const [accessKeyId, secretAccessKey, sessionToken, profile] = [
    'AWS_ACCESS_KEY_ID',
    'AWS_SECRET_ACCESS_KEY',
    'AWS_SESSION_TOKEN',
    'AWS_PROFILE',
  ].map((name) => firstSet(env, [name]));
  if (accessKeyId && secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  const { fromNodeProviderChain } = await peer<{ fromNodeProviderChain(options: object): never }>(
    '@aws-sdk/credential-providers',
    'Without AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, bedrock: needs',
  );
  return { credentialProvider: fromNodeProviderChain({ profile }) };
}

function awsRegion(env: Environment): string {
  return nameIn(env, ['AWS_REGION', 'AWS_DEFAULT_REGION'], 'No region for bedrock: set AWS_REGION.');
}

async function vertexChat(endpoint: Endpoint, transport: Transport, env: Environment): Promise<ChatModel> {
  const name = '@ai-sdk/google-vertex';
  const { createVertex } = await peer<typeof import('@ai-sdk/google-vertex')>(name, 'vertex: needs', '@4');
  const isClaude = endpoint.model.startsWith('claude');
  if (endpoint.apiKey && !isClaude) {
    const express = sdkSettings(endpoint, transport, '/v1/publishers/google');
    return fromAiSdk(createVertex(express)(endpoint.model), endpoint);
  }
  const variables = ['GOOGLE_VERTEX_PROJECT', 'GOOGLE_CLOUD_PROJECT'];
  const project = nameIn(env, variables, 'No project for vertex: set GOOGLE_CLOUD_PROJECT.');
  const location = vertexLocation(env);
  const publisher = isClaude ? 'anthropic/models' : 'google';
  const settings = {
    ...sdkSettings(endpoint, transport, `/v1/projects/${project}/locations/${location}/publishers/${publisher}`),
    ...{ apiKey: '', project, location },
    googleAuthOptions: { projectId: project, keyFilename: firstSet(env, ['GOOGLE_APPLICATION_CREDENTIALS']) },
  };
  if (!isClaude) return fromAiSdk(createVertex(settings)(endpoint.model), endpoint);
  const { createVertexAnthropic } = await import('@ai-sdk/google-vertex/anthropic');
  return fromAiSdk(createVertexAnthropic(settings)(endpoint.model), endpoint);
}

function vertexLocation(env: Environment): string {
  const variables = ['GOOGLE_VERTEX_LOCATION', 'GOOGLE_CLOUD_LOCATION'];
  return firstSet(env, variables) ? nameIn(env, variables, '') : 'global';
}

/** A name that becomes part of an address. */
function nameIn(env: Environment, variables: readonly string[], ifUnset: string): string {
  const name = firstSet(env, variables);
  if (name === undefined) throw new ConfigError(ifUnset);
  if (/^[\w.:-]+$/.test(name)) return name;
  throw new ConfigError(`${variables.join(' or ')} must be a bare name, with no address or space in it.`);
}

/** An optional package. The major version in its install line is the last that runs on Node 20. */
async function peer<Module>(name: string, why: string, major = ''): Promise<Module> {
  try {
    createRequire(import.meta.url).resolve(name);
  } catch (error) {
    // Any other complaint, such as that it cannot be required, comes from a package that is there.
    if ((error as NodeJS.ErrnoException).code === 'MODULE_NOT_FOUND') {
      throw new ConfigError(`${why} a package that is not installed. Run: npm install ${name}${major}`);
    }
  }
  return import(name);
}
