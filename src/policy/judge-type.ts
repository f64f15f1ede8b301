import type { z } from 'zod';
import type { OnFail } from '../core/criterion.js';
import type { Judge } from '../core/judge.js';
import type { Model } from '../models/model.js';
import type { Place } from './fields.js';
import type { Path } from './source.js';

/** A built judge, with the keys of its place in the list. */
export interface Placed {
  readonly judge: Judge;
  readonly onFail?: OnFail;
  readonly weight?: number;
  readonly required?: boolean;
  readonly stopOn?: 'fail' | 'pass' | 'verdict';
}

/** What the judges of one policy share. */
export interface Resources {
  /** The named model, else the policy's judge. For `checking`, `local` gives the best checker of that version. */
  model(name: string | undefined, checking?: { readonly promptVersion?: number }): Promise<Model>;
  /** The absolute path of a file or folder that the policy relies on, given relative to the policy file. */
  file(path: string): Promise<string>;
  /** The commit against which a workspace's changes count, if one was given. */
  readonly base?: string;
  /** The variables that hold the keys of the policy's own servers. */
  readonly keyVariables?: readonly string[];
}

export interface BuildTools extends Resources {
  /** Builds the judge that stands at `path` within this entry. */
  nested(value: unknown, path: Path, place: Place): Promise<Placed>;
}

/** One value of `type` in a policy file. */
export interface JudgeType {
  readonly description: string;
  readonly fields: z.ZodRawShape;
  build(entry: never, tools: BuildTools): Judge | Promise<Judge>;
}

export function judgeType<Fields extends z.ZodRawShape>(
  description: string,
  fields: Fields,
  build: (entry: z.output<z.ZodObject<Fields>>, tools: BuildTools) => Judge | Promise<Judge>,
): JudgeType {
  return { description, fields, build };
}
