import { z } from 'zod';
import { messageOf } from '../core/errors.js';
import { canonicalJson } from '../core/fingerprint.js';
import { type Cost, type Judge, named } from '../core/judge.js';
import { isRecord } from '../core/record.js';
import { JUDGE_TYPES, LABELS } from './catalogue.js';
import { PLACES, type Place } from './fields.js';
import type { JudgeType, Placed, Resources } from './judge-type.js';
import { type Path, PolicyError, type Source } from './source.js';
import { CRITERION_FIELDS, MODEL_JUDGE_TYPE, splitCriterion } from './types/criteria.js';
import { readFields, suggestion } from './validate.js';

export interface Scope {
  readonly source: Source;
  readonly resources: Resources;
  /** Gains the cost of every judge that is built, at any depth. */
  readonly costs: Set<Cost | undefined>;
}

/** An entry whose keys are checked, and sorted by whom they concern. */
interface Entry {
  readonly type: JudgeType;
  readonly path: Path;
  readonly fields: object;
  /** Set for the short form, whose neighbours may join it. */
  readonly criteria?: object[];
  readonly labels: { readonly name?: string; readonly description?: string; readonly incremental?: boolean };
  readonly placement: Omit<Placed, 'judge'>;
}

/** The judges of `mandatory` or `preferred`. Unnamed criteria with the same settings become one judge, and one call. */
export async function buildList(
  values: readonly unknown[],
  key: string | Path,
  place: Place,
  scope: Scope,
): Promise<Placed[]> {
  const shared = new Map<string, object[]>();
  const entries = values
    .map((value, index) => readEntry(value, [key, index].flat(), place, scope.source))
    .filter(({ criteria, fields, labels }) => {
      if (!criteria || labels.name !== undefined) return true;
      const settings = canonicalJson(fields);
      const earlier = shared.get(settings);
      if (earlier) earlier.push(...criteria);
      else shared.set(settings, criteria);
      return !earlier;
    });
  const built: Placed[] = [];
  for (const entry of entries) built.push(await build(entry, scope));
  return built;
}

/** Runs `work`, and gives its error the line of `path`. */
export async function located<T>(source: Source, path: Path, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    throw thrown instanceof PolicyError ? thrown : source.error(path, messageOf(thrown));
  }
}

function readEntry(value: unknown, path: Path, place: Place, source: Source): Entry {
  if (!isRecord(value)) {
    const example =
      typeof value === 'string' && Object.hasOwn(JUDGE_TYPES, value) ? `type: ${value}` : 'criterion: TEXT';
    throw source.error(path, `A judge needs a "type" or a "criterion": write "- ${example}".`);
  }
  const isShort = value.type === undefined && 'criterion' in value;
  const type = isShort ? MODEL_JUDGE_TYPE : typeOf(value, path, source);
  const own = isShort ? CRITERION_FIELDS : { type: z.string(), ...type.fields };
  const subject = isShort ? 'a criterion' : `a ${String(value.type)} judge`;
  if (place !== 'mandatory' && path.length === 2 && 'onFail' in value) {
    throw source.error([...path, 'onFail'], 'A preferred judge never blocks: remove "onFail", or make it mandatory.');
  }
  const all: Record<string, unknown> = readFields({ ...own, ...LABELS, ...PLACES[place] }, value, {
    source,
    path,
    subject,
  });
  const pick = (keys: readonly string[]): object =>
    Object.fromEntries(Object.entries(all).filter(([key]) => keys.includes(key)));
  const common = { type, path, labels: pick(Object.keys(LABELS)) };
  const placeKeys = Object.keys(PLACES[place]);
  if (!isShort) return { ...common, fields: pick(Object.keys(type.fields)), placement: pick(placeKeys) };
  const { criterion, settings } = splitCriterion(pick(Object.keys(own)) as Parameters<typeof splitCriterion>[0]);
  // The mark stays with its criterion, as it must not spread to the others in the same call.
  return {
    ...common,
    fields: settings,
    criteria: [criterion],
    placement: pick(placeKeys.filter((key) => key !== 'onFail')),
  };
}

function typeOf(value: Record<string, unknown>, path: Path, source: Source): JudgeType {
  if (value.type == null) {
    const fields = Object.values(JUDGE_TYPES).flatMap((type) => Object.keys(type.fields));
    const known = [
      ...fields,
      ...Object.keys({ ...CRITERION_FIELDS, ...LABELS }),
      'type',
      'weight',
      'required',
      'stopOn',
    ];
    const stray = Object.keys(value).find((key) => key === 'criteria' || !known.includes(key));
    if (stray === undefined) throw source.error(path, 'A judge needs a "type" or a "criterion": add one.');
    const remedy = suggestion(stray, ['type', 'criterion'], 'give it a "type" or a "criterion"');
    throw source.error([...path, stray], `Unknown key ${JSON.stringify(stray)} in a judge: ${remedy}`);
  }
  const name = String(value.type);
  const type = Object.hasOwn(JUDGE_TYPES, name) ? JUDGE_TYPES[name] : undefined;
  if (type) return type;
  const types = Object.keys(JUDGE_TYPES);
  const remedy = suggestion(name, types, `use one of ${types.join(', ')}`);
  throw source.error([...path, 'type'], `Unknown judge type ${JSON.stringify(name)}: ${remedy}`);
}

async function build({ type, path, fields, criteria, labels, placement }: Entry, scope: Scope): Promise<Placed> {
  const nested = (value: unknown, within: Path, place: Place): Promise<Placed> =>
    build(readEntry(value, [...path, ...within], place, scope.source), scope);
  const judge = await located(scope.source, path, async (): Promise<Judge> => {
    const built = await type.build({ ...fields, ...(criteria && { criteria }) } as never, {
      ...scope.resources,
      nested,
    });
    // A short entry's mark is on its criterion, and must not spread to the others in the same call.
    if (labels.incremental !== undefined && !criteria) Object.assign(built, { incremental: labels.incremental });
    if (labels.name !== undefined) return named(built, labels.name, labels.description);
    // Assigned, not copied, so that a default name stays one and may take a suffix.
    return labels.description === undefined ? built : Object.assign(built, { description: labels.description });
  });
  scope.costs.add(judge.cost);
  return { judge, ...placement };
}
