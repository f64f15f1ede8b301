import { randomUUID } from 'node:crypto';
import { link, mkdir, open, readdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Action, Context } from '../../core/context.js';
import { type Duration, toMilliseconds } from '../../core/duration.js';
import { ConfigError, VeridictError } from '../../core/errors.js';
import { canonicalJson } from '../../core/fingerprint.js';
import { requireKnownOptions } from '../../core/options.js';
import { callKey } from '../../judges/actions/calls.js';
import { quote } from '../../text/quoting.js';
import type { Approver, PendingAction } from './approver.js';

export interface FolderApproverOptions {
  /** How long after it was held a call can still be approved and run. Default: 24 hours. */
  readonly expiresIn?: Duration;
}

/** A held call, with what a person needs to decide it. */
export interface HeldAction extends PendingAction {
  readonly heldAt: string;
  readonly expiresAt: string;
  /** Why it needs a person. */
  readonly feedback: string;
  readonly context: Context;
  readonly runId?: string;
}

/** An approver, with the means to list and decide its calls. */
export interface FolderApprover extends Approver {
  /** The calls that wait for a decision, oldest first. */
  pending(): Promise<HeldAction[]>;
  /** Rejects if the call is unknown, has expired or was turned down. */
  approve(id: string): Promise<void>;
  /** The agent is told the note. Rejects if the call is unknown, has expired or was approved. */
  deny(id: string, note?: string): Promise<void>;
}

interface Decision {
  readonly approved: boolean;
  readonly note?: string;
}

const ID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;

/**
 * Keeps held calls as files, for any number of processes that share the folder. A call has one file when it is held,
 * one when it is decided and one when its approval is used. Each is written once, and whole or not at all.
 */
export function folderApprover(folder: string, options: FolderApproverOptions = {}): FolderApprover {
  if (typeof folder !== 'string' || folder === '') throw new ConfigError("folderApprover() needs a folder's path.");
  requireKnownOptions('folderApprover()', options, ['expiresIn']);
  const lifeMs = toMilliseconds(options.expiresIn ?? '24h', 'expiresIn');
  const root = resolve(folder);
  const read = async <T>(id: string, step: string): Promise<T | undefined> => {
    const text = ID.test(id)
      ? await readFile(join(root, `${id}.${step}.json`), 'utf8').catch(unless('ENOENT'))
      : undefined;
    return text === undefined ? undefined : (JSON.parse(text) as T);
  };
  const hasExpired = ({ expiresAt }: HeldAction): boolean => !(Date.now() < Date.parse(expiresAt));

  async function decide(id: string, decision: Decision): Promise<void> {
    const held = await read<HeldAction>(id, 'held');
    if (!held) throw new VeridictError('not_found', `No call ${quote(String(id))} is held in ${root}.`);
    if (hasExpired(held)) throw new VeridictError('approval_expired', `The call ${id} expired at ${held.expiresAt}.`);
    if (await writeOnce(root, `${id}.decided.json`, { ...decision, decidedAt: new Date() })) return;
    if ((await read<Decision>(id, 'decided'))?.approved === decision.approved) return;
    throw new VeridictError('already_decided', `The call ${id} has already been decided the other way.`);
  }

  return {
    async hold({ action, context, feedback, runId }) {
      const [id, now] = [randomUUID(), Date.now()];
      const times = { heldAt: new Date(now).toISOString(), expiresAt: new Date(now + lifeMs).toISOString() };
      await mkdir(root, { recursive: true, mode: 0o700 });
      await writeOnce(root, `${id}.held.json`, { id, ...action, ...times, feedback, context, runId });
      return { id, expiresAt: times.expiresAt };
    },
    async spend(id: string, action: Action) {
      const held = await read<HeldAction>(id, 'held');
      if (!held || callKey(held) !== callKey(action)) return { state: 'rejected', feedback: 'No such call was held.' };
      const decision = await read<Decision>(id, 'decided');
      if (decision && decision.approved !== true) return { state: 'rejected', feedback: decision.note };
      if (hasExpired(held)) return { state: (await read(id, 'spent')) ? 'spent' : 'expired' };
      if (!decision) return { state: 'held' };
      return { state: (await writeOnce(root, `${id}.spent.json`, { spentAt: new Date() })) ? 'approved' : 'spent' };
    },
    async pending() {
      const names = new Set((await readdir(root).catch(unless('ENOENT'))) ?? []);
      const waiting: HeldAction[] = [];
      for (const name of names) {
        const id = name.replace(/\.held\.json$/, '');
        const held = names.has(`${id}.decided.json`) ? undefined : await read<HeldAction>(id, 'held');
        if (held && !hasExpired(held)) waiting.push(held);
      }
      return waiting.sort((a, b) => a.heldAt.localeCompare(b.heldAt));
    },
    approve: (id) => decide(id, { approved: true }),
    deny: (id, note) => decide(id, { approved: false, note }),
  };
}

/** Whether this call was the one that made the file. A link fails if its name is taken, and never shows half a file. */
async function writeOnce(folder: string, name: string, value: unknown): Promise<boolean> {
  const draft = join(folder, `${randomUUID()}.tmp`);
  const file = await open(draft, 'wx', 0o600);
  try {
    await file.writeFile(canonicalJson(value));
    await file.sync();
    return (await link(draft, join(folder, name)).then(() => true, unless('EEXIST'))) ?? false;
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

function unless(code: string): (thrown: NodeJS.ErrnoException) => undefined {
  return (thrown) => {
    if (thrown.code !== code) throw thrown;
  };
}
