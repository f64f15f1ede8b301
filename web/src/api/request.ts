import { createParser } from 'eventsource-parser';

const KEY = 'veridict-key';
const TAB_ID = 'veridict-tab';
// Browsers refuse more than 64 KiB of such requests at once, and a character can take three bytes.
const LONGEST_KEEPALIVE = 16_000;
const READ_TIMEOUT_MS = 30_000;

/** Sent on `window` when the server turns down the key in use. */
export const KEY_REFUSED = 'veridict-key-refused';

/** A request that did not succeed. Its `status` is 0 if no answer came. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function toApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError(0, error instanceof Error ? error.message : String(error));
}

/** The key lasts as long as the tab. Where storage is forbidden, it lasts until a reload. */
let key = attempt(() => sessionStorage.getItem(KEY)) ?? undefined;

export function hasKey(): boolean {
  return key !== undefined;
}

export function setKey(value: string | undefined): void {
  key = value;
  attempt(() => (value === undefined ? sessionStorage.removeItem(KEY) : sessionStorage.setItem(KEY, value)));
}

function attempt<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}

// `crypto.randomUUID` is missing where the page is served over plain HTTP.
export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** Tells this tab's claims from those of another with the same key. It outlasts a reload. */
export const TAB = attempt(() => sessionStorage.getItem(TAB_ID)) ?? randomId();
attempt(() => sessionStorage.setItem(TAB_ID, TAB));

export interface RequestOptions {
  readonly method?: 'DELETE';
  readonly headers?: Readonly<Record<string, string>>;
  /** It goes out even if the page is being closed. */
  readonly keepalive?: boolean;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  /** Makes it a POST. */
  readonly body?: unknown;
  readonly signal?: AbortSignal;
}

export async function request<Reply>(path: string, options: RequestOptions = {}): Promise<Reply> {
  const response = await send(path, options);
  const reply = await response.json().catch(() => undefined);
  if (reply || response.status === 204) return reply;
  throw unreadable(response);
}

/** The data of a reply's server-sent events. They end early if the connection breaks. */
export async function* requestEvents<Data>(path: string, options: RequestOptions): AsyncGenerator<Data> {
  const reader = (await send(path, options)).body?.pipeThrough(new TextDecoderStream()).getReader();
  const heard: Data[] = [];
  const parser = createParser({ onEvent: ({ data }) => heard.push(JSON.parse(data)) });
  for (;;) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) return;
    parser.feed(chunk.value);
    yield* heard.splice(0);
  }
}

function unreadable({ status }: Response): ApiError {
  return new ApiError(status, `The server's reply (${status}) could not be read.`);
}

/** Gives only a reply that succeeded. */
async function send(path: string, options: RequestOptions): Promise<Response> {
  const { query = {}, signal } = options;
  const [body, sentKey] = [JSON.stringify(options.body) as string | undefined, key];
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  const headers = new Headers(options.headers);
  if (key !== undefined) headers.set('authorization', `Bearer ${key}`);
  if (body !== undefined) headers.set('content-type', 'application/json');
  const response = await fetch(url, {
    method: options.method ?? (body === undefined ? 'GET' : 'POST'),
    headers,
    body,
    keepalive: options.keepalive && (body?.length ?? 0) < LONGEST_KEEPALIVE,
    cache: 'no-store',
    signal: signal ?? AbortSignal.timeout(READ_TIMEOUT_MS),
  }).catch(() => {
    throw new ApiError(0, 'The server did not answer. Check that it is running, then try again.');
  });
  if (response.ok) return response;
  const reply = await response.json().catch(() => undefined);
  if (response.status === 401 && sentKey === key) dispatchEvent(new Event(KEY_REFUSED));
  throw typeof reply?.message === 'string' ? new ApiError(response.status, reply.message) : unreadable(response);
}
