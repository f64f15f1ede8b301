import { type Context, toContext } from '../../core/context.js';
import { toMilliseconds } from '../../core/duration.js';
import { ConfigError, messageOf } from '../../core/errors.js';
import type { Judgment } from '../../core/judgment.js';
import { isRecord } from '../../core/record.js';
import { isBlank } from '../../text/characters.js';
import { quote } from '../../text/quoting.js';
import { flagFolder, readFlagFile, requireOneStandardInput } from '../input.js';

export interface ContextFlags {
  readonly input?: string;
  readonly inputFile?: string;
  readonly output?: string;
  readonly outputFile?: string;
  readonly evidence?: readonly string[];
  readonly evidenceFile?: readonly string[];
  readonly contextFile?: string;
  readonly criterion?: readonly string[];
  readonly workspace?: string;
  readonly since?: string;
}

/** What to judge. The criteria stand apart: they become judges of their own, so that none goes unasked. */
export interface Subject {
  readonly context: Context & { readonly workspace: string };
  readonly criteria: readonly string[];
}

/** The flags that supply each field of the context. */
const SUPPLIED_BY: Readonly<Record<string, string>> = {
  input: '--input or --input-file',
  output: '--output or --output-file',
  evidence: '--evidence or --evidence-file',
  criteria: '--criterion',
  workspace: '--workspace',
  messages: '--context-file',
  toolCalls: '--context-file',
  execution: '--context-file',
  metadata: '--context-file',
};

/** Reads what the flags name. A flag overrides the context file, but evidence and criteria add up. */
export async function subjectOf(flags: ContextFlags): Promise<Subject> {
  const { inputFile, outputFile, contextFile, evidenceFile = [], since } = flags;
  requireOneStandardInput([inputFile, outputFile, contextFile, ...evidenceFile]);
  const { criteria: fileCriteria = [], ...file } = contextFile === undefined ? {} : await readContext(contextFile);
  const criteria = [...fileCriteria, ...(flags.criterion ?? [])];
  if (!criteria.every((criterion): criterion is string => typeof criterion === 'string' && !isBlank(criterion))) {
    throw new ConfigError(
      'Each criterion must be text that is not blank. One with further settings goes in the policy.',
    );
  }
  const evidence = [...(file.evidence ?? []), ...(flags.evidence ?? [])];
  for (const path of evidenceFile) evidence.push({ id: path, text: await readFlagFile(path, '--evidence-file') });
  const workspace = await flagFolder(flags.workspace ?? file.workspace ?? '.');
  const context = {
    ...file,
    input: (await textOrFile('--input', flags.input, inputFile)) ?? file.input,
    output: (await textOrFile('--output', flags.output, outputFile)) ?? file.output,
    evidence: evidence.length > 0 ? evidence : file.evidence,
    workspace,
    execution:
      since === undefined
        ? file.execution
        : { status: 'UNKNOWN' as const, ...file.execution, startedAt: timeOf(since) },
  };
  return { context, criteria };
}

/** A sentence for each field that a judge lacked, naming the flags that supply it. */
export function missingFlags(judgment: Judgment): string[] {
  return [...new Set(lackedFields(judgment))].flatMap((field) =>
    Object.hasOwn(SUPPLIED_BY, field) ? `Supply context.${field} with ${SUPPLIED_BY[field]}.` : [],
  );
}

function lackedFields({ code, reasoning, checks }: Judgment): string[] {
  const named = code === 'missing_context' ? [...reasoning.matchAll(/\bcontext\.(\w+)/g)] : [];
  return [...named.map(([, field = '']) => field), ...checks.flatMap(lackedFields)];
}

async function textOrFile(flag: string, text?: string, path?: string): Promise<string | undefined> {
  if (path === undefined) return text;
  if (text !== undefined) throw new ConfigError(`Both ${flag} and ${flag}-file are given: keep one.`);
  return readFlagFile(path, `${flag}-file`);
}

async function readContext(path: string): Promise<Context> {
  const text = await readFlagFile(path, '--context-file');
  try {
    const value: unknown = JSON.parse(text);
    const unknown = isRecord(value) ? Object.keys(value).find((key) => !Object.hasOwn(SUPPLIED_BY, key)) : undefined;
    if (unknown === undefined) return toContext(value as Context);
    throw new ConfigError(`There is no field ${quote(unknown)}: use ${Object.keys(SUPPLIED_BY).join(', ')}.`);
  } catch (thrown) {
    const problem = thrown instanceof SyntaxError ? `It is not JSON (${thrown.message}).` : messageOf(thrown);
    throw new ConfigError(`The --context-file ${path} cannot be used. ${problem}`, { cause: thrown });
  }
}

function timeOf(since: string): string {
  const time = /^\d{4}-\d\d-\d\d(?:[T ]\d|$)/.test(since) ? Date.parse(since) : Date.now() - ageOf(since);
  if (time <= Date.now()) return new Date(time).toISOString();
  throw new ConfigError(
    `--since must be a past time, such as 2025-03-01T09:30:00Z, or an age such as 20m, not ${quote(since)}.`,
  );
}

function ageOf(text: string): number {
  try {
    return toMilliseconds(text);
  } catch {
    return Number.NaN;
  }
}
