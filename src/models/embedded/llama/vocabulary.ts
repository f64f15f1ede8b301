import { isRecord } from '../../../core/record.js';
import { field, type Metadata } from './gguf.js';
import { cannotImport, readSourceJson, readSourceText } from './source.js';

const TOKEN_TYPE = { normal: 1, control: 3, userDefined: 4, unused: 5 };

const LLAMA3_SPLIT = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** llama.cpp knows each way of splitting text by a name. The keys are what `describeSplitting` gives. */
const SPLITTERS = new Map([
  ['words, merges', 'gpt-2'],
  ['digits, words, merges', 'smollm'],
  [`${LLAMA3_SPLIT}, bytes, whole words first`, 'llama-bpe'],
]);

/** The tokenizer and the chat template of a model's folder, as GGUF metadata. */
export async function readVocabulary(sourceDir: string, size: number): Promise<Metadata> {
  const tokenizer = await readSourceJson(sourceDir, 'tokenizer.json');
  const settings = await readSourceJson(sourceDir, 'tokenizer_config.json');
  const { model } = tokenizer;
  const splitter = SPLITTERS.get(describeSplitting(tokenizer));
  if (!splitter || !isRecord(model) || !isRecord(model.vocab) || !Array.isArray(model.merges)) {
    throw cannotImport("its tokenizer is not of SmolLM's, GPT-2's or Llama 3's kind");
  }
  const template = (await readSourceText(sourceDir, 'chat_template.jinja')) ?? defaultTemplate(settings.chat_template);
  if (!template) throw cannotImport('it has no chat template, so it is probably not tuned to follow instructions');

  // An embedding matrix may have more rows than the tokenizer has tokens.
  const tokens = Array.from({ length: size }, (_, id) => `[PAD${id}]`);
  const types = tokens.map(() => TOKEN_TYPE.unused);
  const define = (id: unknown, text: unknown, type: number): void => {
    if (typeof id !== 'number' || tokens[id] === undefined || typeof text !== 'string') {
      throw cannotImport(`its tokenizer has a token (${String(id)}) that its ${size} embeddings lack`);
    }
    tokens[id] = text;
    types[id] = type;
  };
  for (const [text, id] of Object.entries(model.vocab)) define(id, text, TOKEN_TYPE.normal);
  for (const added of records(tokenizer.added_tokens)) {
    // Some models forget to mark their turn tokens as special.
    const isControl = added.special === true || /^<[|｜].*[|｜]>$/.test(String(added.content));
    define(added.id, added.content, isControl ? TOKEN_TYPE.control : TOKEN_TYPE.userDefined);
  }
  const idOf = (token: unknown): number => tokens.indexOf((isRecord(token) ? token.content : token) as string);
  const [start, end] = [idOf(settings.bos_token), idOf(settings.eos_token)];
  if (end < 0) throw cannotImport('its tokenizer_config.json names no eos_token');

  return {
    'tokenizer.ggml.model': field.text('gpt2'),
    'tokenizer.ggml.pre': field.text(splitter),
    'tokenizer.ggml.tokens': field.texts(tokens),
    'tokenizer.ggml.token_type': field.integers(types),
    'tokenizer.ggml.merges': field.texts(model.merges.map((pair) => [pair].flat().join(' '))),
    'tokenizer.ggml.bos_token_id': field.count(start < 0 ? end : start),
    'tokenizer.ggml.eos_token_id': field.count(end),
    // As in Transformers, the chat template alone writes a start token.
    'tokenizer.ggml.add_bos_token': field.flag(false),
    'tokenizer.chat_template': field.text(template),
  };
}

function describeSplitting({ model, normalizer, pre_tokenizer: splitter }: Record<string, unknown>): string {
  if (!isRecord(model) || model.type !== 'BPE' || model.byte_fallback || normalizer || !isRecord(splitter)) return '';
  const steps = splitter.type === 'Sequence' ? records(splitter.pretokenizers) : [splitter];
  return [...steps.map(describeStep), model.ignore_merges ? 'whole words first' : 'merges'].join(', ');
}

function describeStep(step: Record<string, unknown>): string {
  if (step.type === 'Digits' && step.individual_digits) return 'digits';
  if (step.type === 'ByteLevel' && !step.add_prefix_space) return step.use_regex === false ? 'bytes' : 'words';
  const isolates = step.type === 'Split' && step.behavior === 'Isolated' && !step.invert;
  return isolates && isRecord(step.pattern) ? String(step.pattern.Regex) : 'unknown';
}

function defaultTemplate(templates: unknown): string | undefined {
  const template = records(templates).find(({ name }) => name === 'default')?.template ?? templates;
  return typeof template === 'string' ? template : undefined;
}

function records(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}
