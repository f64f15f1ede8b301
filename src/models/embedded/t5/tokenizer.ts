import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { ConfigError, messageOf } from '../../../core/errors.js';
import { readJsonFile } from '../hub/json-file.js';
import { spellable } from '../onnx/spellable.js';

const END = '</s>';
const CONTROL = /^<(pad|\/s|unk|extra_id_\d+)>$/;

const TokenizerFile = z.looseObject({
  added_tokens: z.array(z.looseObject({ id: z.int(), content: z.string(), special: z.boolean().optional() })),
  model: z.looseObject({ unk_id: z.int(), vocab: z.array(z.tuple([z.string(), z.number()])) }),
});

export interface T5Tokenizer {
  /** One more than the highest token. */
  readonly size: number;
  /** The token that closes a prompt. */
  readonly end: number;
  /** The text as ordinary tokens, never control tokens. Throws `UnreadableTextError` for words that have none. */
  encode(text: string): number[];
  /** The tokens that are this lower-case word, in any case, with or without a space before it. */
  spellingsOf(word: string): number[];
}

export async function loadT5Tokenizer(path: string): Promise<T5Tokenizer> {
  const unusable = (reason: string): ConfigError =>
    new ConfigError(`${path} is not a T5 tokenizer (${reason}): use the model's own tokenizer.json.`);
  const { data: file } = TokenizerFile.safeParse(await readJsonFile(path));
  if (!file) throw unusable('it has no Unigram vocabulary');
  const pieces = file.model.vocab.map(([piece]) => piece);
  const end = pieces.indexOf(END);
  if (end < 0) throw unusable(`it lacks ${END}`);

  // Control tokens also stand in the vocabulary, where plain text would match them. Spaces are replaced before
  // matching, so a piece that holds one is out of any text's reach.
  const special = new Set(file.added_tokens.filter((token) => token.special).map((token) => token.id));
  const isControl = (piece: string, id: number): boolean => special.has(id) || CONTROL.test(piece);
  const vocab = file.model.vocab.map(([piece, score], id) => [isControl(piece, id) ? ` ${id}` : piece, score]);
  const added = file.added_tokens.filter(({ content, id }) => !isControl(content, id));
  let tokenizer: Tokenizer;
  try {
    tokenizer = new Tokenizer({ ...file, added_tokens: added, model: { ...file.model, type: 'Unigram', vocab } }, {});
  } catch (error) {
    throw unusable(messageOf(error));
  }

  const characters = new Set([...pieces, ...added.map((token) => token.content)]);
  return {
    size: added.reduce((size, token) => Math.max(size, token.id + 1), pieces.length),
    end,
    encode(text) {
      const normal: string = tokenizer.normalizer?.normalize(text) ?? text;
      const plain = spellable(normal, characters).replace(/\s+/g, ' ').trim();
      return tokenizer.encode(plain, { add_special_tokens: false }).ids;
    },
    spellingsOf: (word) => pieces.flatMap((piece, id) => (piece.replace(/^▁/, '').toLowerCase() === word ? [id] : [])),
  };
}
