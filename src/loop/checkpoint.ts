import { type Action, type Context, toContext } from '../core/context.js';
import { ConfigError } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { isRecord } from '../core/record.js';
import { denialIn } from '../judges/actions/calls.js';
import type { Run } from './run.js';

export const FORMAT = 1;

/** Where a run stood when a call was held, as plain JSON. It has the tools' results, so keep it on your server. */
export interface Checkpoint {
  readonly format: number;
  /** The request, with the evidence and the calls so far. */
  readonly request: Context;
  /** The ids of the held calls. */
  readonly pending: readonly string[];
}

export function checkpointOf({ request, state }: Pick<Run, 'request' | 'state'>): Checkpoint {
  const { evidence, toolCalls, pending = [] } = state;
  const whole = { format: FORMAT, request: { ...request, evidence, toolCalls }, pending: pending.map(({ id }) => id) };
  return JSON.parse(canonicalJson(whole)) as Checkpoint;
}

/** The request to go on with, and the calls that waited. Throws `ConfigError` for anything but a checkpoint. */
export function readCheckpoint(given: Checkpoint): { readonly request: Context; readonly resumed: readonly Action[] } {
  if (!isRecord(given) || !isRecord(given.request) || !Array.isArray(given.pending)) {
    throw new ConfigError(
      "resume() needs an outcome's checkpoint, as an object. Only a run with pending calls has one.",
    );
  }
  if (given.format !== FORMAT) throw new ConfigError('The checkpoint is from a later version of Veridict: upgrade.');
  const request = toContext(given.request);
  const resumed = given.pending.map((id) => {
    const call = request.toolCalls?.findLast(({ result }) => denialIn(result)?.approval === id);
    if (!call) throw new ConfigError('The checkpoint lacks a call that it lists as pending: pass it as it was given.');
    return { name: call.name, arguments: call.arguments };
  });
  return { request, resumed };
}
