import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, request } from 'undici';
import { ConfigError, messageOf, VeridictError } from '../../../core/errors.js';
import { ModelError } from '../../model.js';
import { retryAfter } from '../../provider-error.js';
import type { Job } from './job.js';

const MAX_REDIRECTS = 10;
const MAX_ATTEMPTS = 5;
const FIRST_PAUSE_MS = 250;
// The hub counts requests in windows of five minutes.
const MAX_PAUSE_MS = 300_000;
const STALL_SECONDS = 30;

export interface HubClient {
  /** The address of a path, given by segments. */
  url(...segments: readonly string[]): URL;
  /** One request, through any redirects. Anything but success throws. */
  get(url: URL, headers?: Readonly<Record<string, string>>): Promise<Dispatcher.ResponseData>;
  /** Repeats `attempt` after faults of the network. Attempts that raised `progress` are not counted. */
  retrying<T>(attempt: () => Promise<T>, progress?: () => number): Promise<T>;
  close(): Promise<void>;
}

/** An answer that may be different next time. */
class BusyError extends Error {
  readonly retryAfterMs: number;

  constructor({ statusCode, headers }: Dispatcher.ResponseData) {
    super(`HTTP ${statusCode}`);
    this.retryAfterMs = retryAfter(headers) ?? 0;
  }
}

/** A connection to the hub that the environment names, for the repository `repo`. */
export function hubClient(repo: string, { env, signal }: Job): HubClient {
  const endpoint = httpUrl('HF_ENDPOINT', env.HF_ENDPOINT || 'https://huggingface.co');
  const token = env.HF_TOKEN?.trim();
  if (token && !/^[\x21-\x7e]+$/.test(token)) throw new ConfigError('HF_TOKEN holds stray characters: copy it again.');
  const dispatcher = dispatcherFor(env);
  return {
    url(...segments) {
      return new URL(
        `${endpoint.pathname.replace(/\/+$/, '')}/${segments.map(encodeURIComponent).join('/')}`,
        endpoint,
      );
    },
    async get(first, extraHeaders) {
      let url = first;
      for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
        if (url.protocol !== 'https:' && url.protocol !== endpoint.protocol) {
          throw new ModelError('hub_reply', `${endpoint.host} sent ${repo} to an insecure address: check HF_ENDPOINT.`);
        }
        const credentials = token && url.origin === endpoint.origin ? { authorization: `Bearer ${token}` } : {};
        const headers = { 'user-agent': 'veridict', 'accept-encoding': 'identity', ...credentials, ...extraHeaders };
        const response = await request(url, { dispatcher, signal, headers });
        if (response.statusCode < 300) return response;
        await response.body.dump();
        const { location } = response.headers;
        if (response.statusCode >= 400 || typeof location !== 'string') throw refusal(response, repo, url, !!token);
        url = new URL(location, url);
      }
      throw new ModelError('hub_reply', `${endpoint.host} redirects ${repo} without end: check HF_ENDPOINT.`);
    },
    async retrying(attempt, progress = () => 0) {
      let furthest = progress();
      for (let failures = 1; ; failures++) {
        try {
          return await attempt();
        } catch (error) {
          if (signal.aborted || error instanceof VeridictError || isDiskError(error)) throw error;
          if (progress() > furthest) [furthest, failures] = [progress(), 1];
          const asked = error instanceof BusyError ? error.retryAfterMs : 0;
          if (failures === MAX_ATTEMPTS || asked > MAX_PAUSE_MS) throw unreachable(repo, endpoint, error);
          const pause = FIRST_PAUSE_MS * 2 ** (failures - 1) * (0.5 + Math.random() / 2);
          await sleep(Math.max(asked, pause), undefined, { signal });
        }
      }
    },
    close: () => dispatcher.destroy(),
  };
}

function dispatcherFor(env: NodeJS.ProcessEnv): Dispatcher {
  const proxy = (name: string): string => {
    const value = env[name.toLowerCase()] || env[name];
    return value ? httpUrl(name, value.includes('://') ? value : `http://${value}`).href : '';
  };
  const seconds = Number(env.HF_HUB_DOWNLOAD_TIMEOUT);
  const stallMs = Math.ceil(Math.min(seconds > 0 ? seconds : STALL_SECONDS, 86_400) * 1000);
  return new EnvHttpProxyAgent({
    httpProxy: proxy('HTTP_PROXY'),
    httpsProxy: proxy('HTTPS_PROXY'),
    noProxy: env.no_proxy || env.NO_PROXY || '',
    headersTimeout: stallMs,
    bodyTimeout: stallMs,
  });
}

/** The error leaves the value out, since it may hold a password. */
function httpUrl(variable: string, value: string): URL {
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return new URL(value);
  throw new ConfigError(`${variable} is not an http:// or https:// address: correct it, or unset it.`);
}

function refusal(response: Dispatcher.ResponseData, repo: string, url: URL, hasToken: boolean): Error {
  const status = response.statusCode;
  if (status === 408 || status === 429 || status >= 500) return new BusyError(response);
  if (status === 401 || status === 403) {
    // The hub also answers 401 for a repository that does not exist.
    const remedy = hasToken ? 'that HF_TOKEN is valid and has access' : 'set HF_TOKEN if it is private or gated';
    return new ModelError(
      'hub_refused',
      `${url.host} refused ${repo} (HTTP ${status}): check the name, and ${remedy}.`,
    );
  }
  if (status === 404) {
    return new ModelError('hub_not_found', `${url.host} has no ${repo} at that revision: check the name and revision.`);
  }
  return new ModelError(
    'hub_reply',
    `${url.host} answered HTTP ${status} for ${repo}: check HF_ENDPOINT and any proxy.`,
  );
}

function unreachable(repo: string, endpoint: URL, cause: unknown): ModelError {
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause).split('\n')[0];
  return new ModelError(
    'hub_unreachable',
    `Could not fetch ${repo} from ${endpoint.host} (${reason}): check the network, HTTPS_PROXY or HF_ENDPOINT, and run again to resume.`,
    { cause },
  );
}

function isDiskError(error: unknown): boolean {
  const { code = '', path } = error as NodeJS.ErrnoException;
  return path !== undefined || ['ENOSPC', 'EDQUOT', 'EFBIG', 'EIO'].includes(code);
}
