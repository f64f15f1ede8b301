import type { Parts } from '../onnx/folder.js';
import type { BertConfig } from './import.js';

interface BertParts extends Parts {
  readonly config: BertConfig;
}

/** From a layer's input to the attention that each token pays to each, before the softmax. */
type Scores = (x: string, at: string) => string;

/** BERT, from `tokens` to each token's state after each layer, one after the other, as `states`. */
export function encodeBertGraph(parts: BertParts): Uint8Array {
  const { graph, weights, config } = parts;
  const table = (name: string, rows: number): string =>
    weights.tensor(`embeddings.${name}_embeddings.weight`, [rows, config.width]);
  const words = graph.op('Gather', [table('word', config.vocabulary), 'tokens']);
  const places = graph.op('Gather', [table('position', config.positions), positionsOf(parts)]);
  const firstType = graph.op('Gather', [table('token_type', 2), graph.integers(0)]);
  let x = normalize(parts, graph.op('Add', [graph.op('Add', [words, places]), firstType]), 'embeddings');

  const scores: Scores = (input, at) => {
    const queries = intoHeads(parts, input, `${at}.query`, [1, 0, 2]);
    return scaled(parts, graph.op('MatMul', [queries, intoHeads(parts, input, `${at}.key`, [1, 2, 0])]), 1);
  };
  const states: string[] = [];
  for (let layer = 0; layer < config.layers; layer++) {
    x = block(parts, x, `encoder.layer.${layer}`, scores, 'value');
    states.push(x);
  }
  return graph.encode('tokens', { states: reshape(parts, graph.op('Concat', states, { axis: 0 }), [-1]) });
}

/** DeBERTa-v3 with its classifier, from `tokens` to the `logits` of the labels. */
export function encodeDebertaGraph(parts: BertParts): Uint8Array {
  const { graph, weights, config } = parts;
  const { width, vocabulary, buckets, labels } = config;
  const table = weights.tensor('deberta.embeddings.word_embeddings.weight', [vocabulary, width]);
  let x = normalize(parts, graph.op('Gather', [table, 'tokens']), 'deberta.embeddings');
  const distances = weights.tensor('deberta.encoder.rel_embeddings.weight', [2 * buckets, width]);
  const relative = normalize(parts, distances, 'deberta.encoder');
  const pairs = bucketsOfPairs(parts);
  const mirrored = graph.op('Transpose', [pairs], { perm: [0, 2, 1] });

  // A token attends to another's content and to its distance, and its own distance attends to the other's content.
  const scores: Scores = (input, at) => {
    const [queries, keys] = ['query_proj', 'key_proj'].map((name) => {
      const bias = weights.tensor(`${at}.${name}.bias`, [width]);
      // In 32 bits, since the runtime then works it out once while it loads.
      const matrix = weights.tensor(`${at}.${name}.weight`, [width, width]);
      const projected = graph.op('Gemm', [relative, matrix, bias], { transB: 1 });
      const ofText = intoHeads(parts, input, `${at}.${name}`, [1, 0, 2]);
      return { ofText, ofDistance: split(parts, projected, [1, 2, 0]) };
    }) as [Record<'ofText' | 'ofDistance', string>, Record<'ofText' | 'ofDistance', string>];
    const swapped = (matrix: string): string => graph.op('Transpose', [matrix], { perm: [0, 2, 1] });
    const picked = (a: string, b: string, columns: string): string =>
      graph.op('GatherElements', [graph.op('MatMul', [a, b]), columns], { axis: 2 });
    const content = graph.op('MatMul', [queries.ofText, swapped(keys.ofText)]);
    const toDistance = picked(queries.ofText, keys.ofDistance, pairs);
    const fromDistance = swapped(picked(keys.ofText, queries.ofDistance, mirrored));
    return scaled(parts, graph.op('Add', [graph.op('Add', [content, toDistance]), fromDistance]), 3);
  };
  for (let layer = 0; layer < config.layers; layer++) {
    x = block(parts, x, `deberta.encoder.layer.${layer}`, scores, 'value_proj');
  }
  const first = graph.op('Gather', [x, graph.integers([0])]);
  const pooled = graph.op('Gelu', [dense(parts, 'pooler.dense', width, width)(first)]);
  const head = [weights.tensor('classifier.weight', [labels, width]), weights.tensor('classifier.bias', [labels])];
  return graph.encode('tokens', { logits: reshape(parts, graph.op('Gemm', [pooled, ...head], { transB: 1 }), [-1]) });
}

function block(parts: BertParts, x: string, at: string, scores: Scores, value: string): string {
  const { graph } = parts;
  const { width, innerWidth } = parts.config;
  const addTo = (input: string, change: string, name: string, inputs: number): string =>
    normalize(parts, graph.op('Add', [input, dense(parts, `${name}.dense`, width, inputs)(change)]), name);
  const attention = graph.op('Softmax', [scores(x, `${at}.attention.self`)]);
  const mixed = graph.op('MatMul', [attention, intoHeads(parts, x, `${at}.attention.self.${value}`, [1, 0, 2])]);
  const joined = reshape(parts, graph.op('Transpose', [mixed], { perm: [1, 0, 2] }), [-1, width]);
  const attended = addTo(x, joined, `${at}.attention.output`, width);
  const inner = graph.op('Gelu', [dense(parts, `${at}.intermediate.dense`, innerWidth, width)(attended)]);
  return addTo(attended, inner, `${at}.output`, innerWidth);
}

function dense({ graph, weights }: Parts, at: string, outputs: number, inputs: number): (x: string) => string {
  const multiply = weights.matrix(`${at}.weight`, outputs, inputs);
  const bias = weights.tensor(`${at}.bias`, [outputs]);
  return (x) => graph.op('Add', [multiply(x), bias]);
}

function intoHeads(parts: BertParts, x: string, at: string, perm: readonly number[]): string {
  return split(parts, dense(parts, at, parts.config.width, parts.config.width)(x), perm);
}

function split(parts: BertParts, x: string, perm: readonly number[]): string {
  const { heads, width } = parts.config;
  return parts.graph.op('Transpose', [reshape(parts, x, [-1, heads, width / heads])], { perm });
}

/** Scores that are the sum of `terms` products. */
function scaled({ graph, config }: BertParts, scores: string, terms: number): string {
  return graph.op('Mul', [scores, graph.floats(Float32Array.of(((terms * config.width) / config.heads) ** -0.5), [1])]);
}

function normalize({ graph, weights, config }: BertParts, x: string, at: string): string {
  const [gain = '', bias = ''] = ['weight', 'bias'].map((name) =>
    weights.tensor(`${at}.LayerNorm.${name}`, [config.width]),
  );
  return graph.op('LayerNormalization', [x, gain, bias], { epsilon: { float: config.epsilon } });
}

function positionsOf({ graph }: Parts): string {
  return graph.op('Range', [graph.integers(0), graph.op('Size', ['tokens']), graph.integers(1)]);
}

/** For each head and pair of tokens, the row of their distance. Near distances have one each, and far ones share. */
function bucketsOfPairs(parts: BertParts): string {
  const { graph } = parts;
  const { buckets, positions, heads } = parts.config;
  const near = buckets / 2;
  const table = Array.from({ length: 2 * positions + 1 }, (_, at) => {
    const far = Math.abs(at - positions);
    const shared = Math.ceil((Math.log(far / near) / Math.log((positions - 1) / near)) * (near - 1)) + near;
    const bucket = Math.sign(at - positions) * (far <= near ? far : shared);
    return Math.min(Math.max(bucket + buckets, 0), 2 * buckets - 1);
  });
  const places = positionsOf(parts);
  const distances = graph.op('Sub', [reshape(parts, places, [-1, 1]), places]);
  const shifted = graph.op('Add', [distances, graph.integers(positions)]);
  const columns = graph.op('Clip', [shifted, graph.integers(0), graph.integers(2 * positions)]);
  const rows = graph.op('Gather', [graph.integers(table), columns]);
  return graph.op('Expand', [rows, graph.integers([heads, 1, 1])]);
}

function reshape({ graph }: Parts, x: string, dims: readonly number[]): string {
  return graph.op('Reshape', [x, graph.integers(dims)]);
}
