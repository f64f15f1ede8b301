import { getStreamAsBuffer, MaxBufferError } from 'get-stream';
import { z } from 'zod';
import { ModelError } from '../../model.js';
import type { HubClient } from './client.js';
import { parseJson } from './json-file.js';

export interface HubFile {
  readonly path: string;
  readonly size: number;
  /** SHA-256 (64 digits) for a file in large-file storage, else its Git blob hash (40). */
  readonly sum: string;
}

/** A repository at one commit. */
export interface Snapshot {
  readonly repo: string;
  readonly commit: string;
  readonly files: readonly HubFile[];
}

const MAX_PAGES = 50;
const MAX_REPLY_BYTES = 32_000_000;

const Revision = z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) });
const Tree = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    oid: z.string(),
    size: z.int().min(0).default(0),
    lfs: z.object({ oid: z.string() }).nullish(),
  }),
);

/** Resolves the revision to a commit first, so that a push during the download cannot mix two versions. */
export async function listRepository(client: HubClient, repo: string, revision: string): Promise<Snapshot> {
  const api = (...segments: readonly string[]): URL => client.url('api', 'models', ...repo.split('/'), ...segments);
  const parse = <T>(schema: z.ZodType<T>, body: Buffer): T => {
    const { data } = schema.safeParse(parseJson(body.toString()));
    if (data) return data;
    throw new ModelError(
      'hub_reply',
      `The hub's description of ${repo} is unreadable: check HF_ENDPOINT and any proxy.`,
    );
  };
  const commit = parse(Revision, (await fetchSmall(client, api('revision', revision))).body).sha;
  const files: HubFile[] = [];
  let url = new URL('?recursive=true', api('tree', commit));
  for (let page = 0; page < MAX_PAGES; page++) {
    const { body, link } = await fetchSmall(client, url);
    for (const { type, path, size, oid, lfs } of parse(Tree, body)) {
      if (type === 'file') files.push({ path, size, sum: lfs?.oid ?? oid });
    }
    const next = /<([^>]+)>;\s*rel="next"/.exec(link)?.[1];
    if (!next) return { repo, commit, files };
    // A mirror passes on the hub's own link, of which only the cursor is of use.
    url = new URL(new URL(next, url).search, url);
  }
  throw new ModelError('hub_reply', `${repo} lists too many files: download the model and name its path.`);
}

/** A reply that is small enough to hold in memory. */
export function fetchSmall(client: HubClient, url: URL): Promise<{ body: Buffer; link: string }> {
  return client.retrying(async () => {
    const response = await client.get(url);
    const body = await getStreamAsBuffer(response.body, { maxBuffer: MAX_REPLY_BYTES }).catch((thrown: unknown) => {
      if (!(thrown instanceof MaxBufferError)) throw thrown;
      throw new ModelError('hub_reply', `${url.host} sent too much for ${url.pathname}: check HF_ENDPOINT.`);
    });
    return { body, link: String(response.headers.link ?? '') };
  });
}
