import type { Parts } from '../onnx/folder.js';
import type { OnnxGraph } from '../onnx/graph.js';
import type { T5Config } from './config.js';

export interface T5Parts extends Parts {
  readonly config: T5Config;
}

/** Checkpoints keep the one embedding under any of the names that share it. */
const EMBEDDINGS = ['shared.weight', 'encoder.embed_tokens.weight', 'decoder.embed_tokens.weight'];
const HEAD = 'lm_head.weight';

/** The encoder and the decoder's first step, from `tokens` to the logits of the given spellings of `yes` and `no`. */
export async function encodeT5Graph(
  parts: T5Parts,
  yes: readonly number[],
  no: readonly number[],
): Promise<Uint8Array> {
  const { graph, weights, source, config } = parts;
  const tableShape = [config.vocabulary, config.width];
  const embedding = EMBEDDINGS.find((name) => source.tensors.has(name)) ?? (config.tied ? HEAD : 'shared.weight');
  const head = config.tied && !source.tensors.has(HEAD) ? embedding : HEAD;
  const rowsOf = async (name: string, tokens: readonly number[]): Promise<string> => {
    source.info(name, tableShape);
    const rows = await Promise.all(tokens.map(async (token) => [...(await source.readRows(name, token, 1))]));
    return graph.floats(Float32Array.from(rows.flat()), [tokens.length, config.width]);
  };

  const bias = await positionBias(parts);
  let text = graph.op('Gather', [weights.tensor(embedding, tableShape), 'tokens']);
  for (let block = 0; block < config.encoderLayers; block++) {
    const layer = `encoder.block.${block}.layer`;
    text = residual(parts, text, `${layer}.0`, (x, at) => selfAttention(parts, x, `${at}.SelfAttention`, bias));
    text = residual(parts, text, `${layer}.1`, (x, at) => feedForward(parts, x, at));
  }
  text = normalize(parts, text, 'encoder.final_layer_norm');

  let step = await rowsOf(embedding, [config.startToken]);
  for (let block = 0; block < config.decoderLayers; block++) {
    const layer = `decoder.block.${block}.layer`;
    step = residual(parts, step, `${layer}.0`, (x, at) => loneAttention(parts, x, `${at}.SelfAttention`));
    step = residual(parts, step, `${layer}.1`, (x, at) => crossAttention(parts, x, `${at}.EncDecAttention`, text));
    step = residual(parts, step, `${layer}.2`, (x, at) => feedForward(parts, x, at));
  }
  step = normalize(parts, step, 'decoder.final_layer_norm');

  const alpha = { float: config.scalesOutput ? config.width ** -0.5 : 1 };
  const logits = async (tokens: readonly number[]): Promise<string> =>
    reshape(graph, graph.op('Gemm', [step, await rowsOf(head, tokens)], { transB: 1, alpha }), [-1]);
  return graph.encode('tokens', { yes: await logits(yes), no: await logits(no) });
}

function residual(parts: T5Parts, x: string, at: string, layer: (x: string, at: string) => string): string {
  return parts.graph.op('Add', [x, layer(normalize(parts, x, `${at}.layer_norm`), at)]);
}

function normalize({ graph, weights, config }: T5Parts, x: string, at: string): string {
  const gain = weights.tensor(`${at}.weight`, [config.width]);
  return graph.op('RMSNormalization', [x, gain], { epsilon: { float: config.epsilon } });
}

function feedForward({ graph, weights, config }: T5Parts, x: string, at: string): string {
  const widen = (name: string): string =>
    weights.linear(x, `${at}.DenseReluDense.${name}.weight`, config.innerWidth, config.width);
  const inner = config.gated
    ? graph.op('Mul', [graph.op('com.microsoft:FastGelu', [widen('wi_0')]), widen('wi_1')])
    : graph.op('Relu', [widen('wi')]);
  return weights.linear(inner, `${at}.DenseReluDense.wo.weight`, config.width, config.innerWidth);
}

function intoHeads({ weights, config }: T5Parts, x: string, at: string): string {
  return weights.linear(x, `${at}.weight`, config.heads * config.headWidth, config.width);
}

function outOfHeads({ graph, weights, config }: T5Parts, x: string, at: string): string {
  const joined = config.heads * config.headWidth;
  return weights.linear(reshape(graph, x, [-1, joined]), `${at}.o.weight`, config.width, joined);
}

function selfAttention(parts: T5Parts, x: string, at: string, bias: string): string {
  const { graph, config } = parts;
  const split = (name: string, perm: readonly number[]): string => {
    const heads = reshape(graph, intoHeads(parts, x, `${at}.${name}`), [-1, config.heads, config.headWidth]);
    return graph.op('Transpose', [heads], { perm });
  };
  const scores = graph.op('Add', [graph.op('MatMul', [split('q', [1, 0, 2]), split('k', [1, 2, 0])]), bias]);
  const mixed = graph.op('MatMul', [graph.op('Softmax', [scores]), split('v', [1, 0, 2])]);
  return outOfHeads(parts, graph.op('Transpose', [mixed], { perm: [1, 0, 2] }), at);
}

/** The first token can attend to itself alone, so queries and keys change nothing. */
function loneAttention(parts: T5Parts, x: string, at: string): string {
  return outOfHeads(parts, intoHeads(parts, x, `${at}.v`), at);
}

/**
 * With one query, the key matrix can be applied to the query and the value matrix to the weighted sum. That projects
 * one vector a head, where the usual order projects every token of the text twice.
 */
function crossAttention(parts: T5Parts, x: string, at: string, text: string): string {
  const { graph, weights } = parts;
  const { heads, headWidth, width } = parts.config;
  const byHead = (name: string): string =>
    weights.tensor(`${at}.${name}.weight`, [heads * headWidth, width], [heads, headWidth, width]);
  const query = reshape(graph, intoHeads(parts, x, `${at}.q`), [heads, 1, headWidth]);
  const probe = reshape(graph, graph.op('MatMul', [query, byHead('k')]), [heads, width]);
  const attention = graph.op('Softmax', [graph.op('Gemm', [probe, text], { transB: 1 })]);
  const mixed = reshape(graph, graph.op('MatMul', [attention, text]), [heads, width, 1]);
  return outOfHeads(parts, graph.op('MatMul', [byHead('v'), mixed]), at);
}

/** Each head's bias for each pair of tokens, looked up by their distance in a table made here. */
async function positionBias({ graph, source, config }: T5Parts): Promise<string> {
  const { heads, buckets, maxDistance } = config;
  const name = 'encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight';
  source.info(name, [buckets, heads]);
  const learned = await source.readRows(name);
  const span = 2 * maxDistance + 1;
  const table = Float32Array.from({ length: heads * span }, (_, i) => {
    return learned[bucketOf((i % span) - maxDistance, config) * heads + Math.floor(i / span)] as number;
  });
  const length = graph.op('Size', ['tokens']);
  const positions = graph.op('Range', [graph.integers(0), length, graph.integers(1)]);
  const distances = graph.op('Sub', [positions, reshape(graph, positions, [-1, 1])]);
  const shifted = graph.op('Add', [distances, graph.integers(maxDistance)]);
  const columns = graph.op('Clip', [shifted, graph.integers(0), graph.integers(span - 1)]);
  return graph.op('Gather', [graph.floats(table, [heads, span]), columns], { axis: 1 });
}

/** Half of the buckets look ahead. In each half, near distances have one each and far ones share on a log scale. */
function bucketOf(distance: number, { buckets, maxDistance }: T5Config): number {
  const half = Math.floor(buckets / 2);
  const exact = Math.floor(half / 2);
  const far = Math.abs(distance);
  const shared = exact + Math.floor((Math.log2(far / exact) / Math.log2(maxDistance / exact)) * (half - exact));
  return (distance > 0 ? half : 0) + (far < exact ? far : Math.min(shared, half - 1));
}

function reshape(graph: OnnxGraph, x: string, dims: readonly number[]): string {
  return graph.op('Reshape', [x, graph.integers(dims)]);
}
