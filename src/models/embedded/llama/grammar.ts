import type { GbnfJsonSchema, Llama, LlamaGrammar } from 'node-llama-cpp';
import { isRecord } from '../../../core/record.js';
import type { JsonSchema } from '../../model.js';

type Schema = Record<string, unknown>;

const ANY: Schema = {
  oneOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    { type: 'array' },
    { type: 'object', additionalProperties: true },
  ],
};
const FORMATS: readonly unknown[] = ['date', 'time', 'date-time'];
/** A grammar spells a bounded repetition out, and llama.cpp refuses a long one. */
const MAX_REPEATS = 500;
/** node-llama-cpp ends its JSON grammars in blank lines, which would cost a step each before the model may stop. */
const BLANK_LINES = String.raw` "\n\n\n\n" [\n]*`;

/** A grammar for as much of a JSON Schema as a grammar can say, and at the least for JSON. The caller validates. */
export async function grammarFor(llama: Llama, schema: JsonSchema): Promise<LlamaGrammar> {
  const compile = async (subset: Schema): Promise<LlamaGrammar> => {
    const { grammar } = await llama.createGrammarForJsonSchema<GbnfJsonSchema>(subset as GbnfJsonSchema);
    return llama.createGrammar({ grammar: grammar.replace(BLANK_LINES, '') });
  };
  try {
    return await compile(grammarSubset(schema));
  } catch {
    return compile(ANY);
  }
}

/** The schema in the keywords that node-llama-cpp reads. It would take any other to mean `null` or an empty string. */
function grammarSubset(root: JsonSchema): Schema {
  const $defs: Schema = {};
  const names = new Map<unknown, string>();
  const unfinished = new Set<unknown>();

  const reference = (target: unknown): Schema => {
    if (!names.has(target)) {
      const name = `d${names.size}`;
      names.set(target, name);
      unfinished.add(target);
      $defs[name] = convert(target);
      unfinished.delete(target);
    }
    return { $ref: `#/$defs/${names.get(target)}` };
  };

  const object = (schema: Schema): Schema => {
    const required = list(schema.required).map(String);
    const declared = Object.entries(isRecord(schema.properties) ? schema.properties : {});
    // The grammar writes every property, so an optional one that leads back here would never end.
    const written = declared.filter(
      ([name, value]) => value !== false && (required.includes(name) || !unfinished.has(referent(root, value))),
    );
    const undeclared = required.filter((name) => !declared.some(([other]) => other === name));
    const entries = [...written, ...undeclared.map((name) => [name, schema.additionalProperties] as const)];
    const isOpen = entries.length === 0 && schema.additionalProperties !== false;
    return {
      type: 'object',
      properties: Object.fromEntries(entries.map(([name, value]) => [name, convert(value)])),
      additionalProperties: isOpen && convert(schema.additionalProperties),
    };
  };

  const array = (schema: Schema): Schema => {
    const isOldTuple = Array.isArray(schema.items);
    const prefixItems = list(isOldTuple ? schema.items : schema.prefixItems).map(convert);
    const rest = isOldTuple ? schema.additionalItems : schema.items;
    const maxItems = rest === false ? prefixItems.length : bound(schema.maxItems);
    return { type: 'array', prefixItems, items: convert(rest), minItems: bound(schema.minItems), maxItems };
  };

  const ofType = (type: unknown, schema: Schema): Schema => {
    if (type === 'object') return object(schema);
    if (type === 'array') return array(schema);
    if (type !== 'string') return { type };
    if (FORMATS.includes(schema.format)) return { type, format: schema.format };
    return { type, minLength: bound(schema.minLength), maxLength: bound(schema.maxLength) };
  };

  const convert = (schema: unknown): Schema => {
    if (!isRecord(schema)) return ANY;
    if (schema.$ref !== undefined) return reference(referent(root, schema));
    const values = 'const' in schema ? [schema.const] : list(schema.enum);
    if (values.length > 0) return { oneOf: values.map(exactly) };
    const { allOf, anyOf, oneOf, ...own } = schema;
    if (list(allOf).length > 0) return convert(merged(root, [{ ...own, anyOf, oneOf }, ...list(allOf)]));
    const choices = list(anyOf ?? oneOf);
    const standsAlone = own.type === undefined && own.properties === undefined;
    if (choices.length > 0)
      return { oneOf: choices.map((choice) => convert(standsAlone ? choice : merged(root, [own, choice]))) };
    const implied = schema.properties || schema.required ? 'object' : (schema.items || schema.prefixItems) && 'array';
    const types = [schema.type ?? implied ?? []].flat();
    return types.length > 0 ? { oneOf: types.map((type) => ofType(type, schema)) } : ANY;
  };

  return { ...reference(root), $defs };
}

function exactly(value: unknown): Schema {
  if (Array.isArray(value)) return { type: 'array', prefixItems: value.map(exactly), maxItems: value.length };
  if (!isRecord(value)) return { const: value };
  const properties = Object.fromEntries(Object.entries(value).map(([name, field]) => [name, exactly(field)]));
  return { type: 'object', properties };
}

/** One schema with the keywords of all. Where two disagree the later counts, and validation has the last word. */
function merged(root: JsonSchema, schemas: readonly unknown[]): Schema {
  const parts = schemas.map((schema) => referent(root, schema) ?? schema).filter(isRecord);
  const required = parts.flatMap((part) => list(part.required));
  const properties = parts.map((part) => part.properties).filter(isRecord);
  return Object.assign(
    {},
    ...parts,
    required.length > 0 && { required },
    properties.length > 0 && { properties: Object.assign({}, ...properties) },
  );
}

/** What a schema's `$ref` points to within the same document. */
function referent(root: JsonSchema, schema: unknown): unknown {
  if (!isRecord(schema) || typeof schema.$ref !== 'string' || !/^#(\/|$)/.test(schema.$ref)) return undefined;
  const steps = decodeURIComponent(schema.$ref).split('/').slice(1);
  const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.reduce<unknown>((parent, key) => (parent as Schema | undefined)?.[key], root);
}

function bound(count: unknown): number | undefined {
  return typeof count === 'number' && count <= MAX_REPEATS ? count : undefined;
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
