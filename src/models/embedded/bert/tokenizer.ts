import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { readJsonFile } from '../hub/json-file.js';
import { ONNX_FILES } from '../onnx/session.js';
import { spellable } from '../onnx/spellable.js';

const TokenizerFile = z.looseObject({
  added_tokens: z.array(z.looseObject({ id: z.int(), content: z.string() })),
  model: z.looseObject({ vocab: z.custom<readonly (readonly [string, number])[] | Record<string, number>>() }),
});

export interface BertTokenizer {
  /** The tokens that open a prompt, and that close each of its texts. */
  readonly start: number;
  readonly end: number;
  /** The text as ordinary tokens, never control tokens. */
  encode(text: string): number[];
}

/**
 * The tokenizer of an imported folder. DeBERTa's throws `UnreadableTextError` for a word that it cannot spell, since
 * all such words look alike to the model.
 */
export async function loadBertTokenizer(folder: string): Promise<BertTokenizer> {
  const file = TokenizerFile.parse(await readJsonFile(join(folder, ONNX_FILES.tokenizer)));
  const control = new Map(file.added_tokens.map(({ content, id }) => [content, id]));
  const given = file.model.vocab;
  // Spaces are replaced before matching, so a piece that holds one is out of any text's reach.
  const pieces = Array.isArray(given)
    ? given.map(([piece, score], id): [string, number] => [control.has(piece) ? ` ${id}` : piece, score])
    : undefined;
  const tokenizer = new Tokenizer({ ...file, added_tokens: [], model: { ...file.model, vocab: pieces ?? given } }, {});
  const characters = pieces && new Set(pieces.flatMap(([piece]) => (piece.length <= 2 ? piece : [])));
  return {
    start: control.get('[CLS]') ?? 0,
    end: control.get('[SEP]') ?? 0,
    encode(text) {
      const normal = text.normalize('NFKC').replace(/\s+/g, ' ').trim();
      return tokenizer.encode(characters ? spellable(normal, characters) : normal, { add_special_tokens: false }).ids;
    },
  };
}
