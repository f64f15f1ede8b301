import { expect, onTestFinished, test } from 'vitest';
import { openSafetensors } from '../../src/models/embedded/safetensors.js';
import { type Files, folderWith, safetensorsFile } from '../support/tiny-models.js';

const matrix = { dtype: 'F32', shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const good = safetensorsFile({ matrix });
const index = (weight_map: object) => ({ 'model.safetensors.index.json': JSON.stringify({ weight_map }) });

async function opened(files: Files) {
  const weights = await openSafetensors(folderWith(files));
  onTestFinished(weights.close);
  return weights;
}

test('reads the rows asked for, and no rows that the tensor lacks', async () => {
  const weights = await opened({ 'model.safetensors': good });
  expect([...(await weights.readRows('matrix', 1, 1))]).toEqual([3, 4]);
  await expect(weights.readRows('matrix', 2, 2)).rejects.toThrow(/has 3 rows/);
  expect(() => weights.info('other')).toThrow(/lack the tensor other/);
  expect(() => weights.info('matrix', [2, 3])).toThrow(/shape \[3,2\].*\[2,3\]/);
});

test('widens both 16-bit formats exactly, across the shards that the index names', async () => {
  const half = { dtype: 'F16', shape: [6], data: Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00) };
  const brain = { dtype: 'BF16', shape: [2], data: Uint16Array.of(0x3f80, 0xc049) };
  const weights = await opened({
    ...index({ half: 'a.safetensors', brain: 'b.safetensors' }),
    'a.safetensors': safetensorsFile({ half }),
    'b.safetensors': safetensorsFile({ brain }),
    'stray.safetensors': 'not read',
  });
  expect([...(await weights.readRows('half'))]).toEqual([1, -2.5, 2 ** -24, 65504, -Infinity, Number.NaN]);
  expect([...(await weights.readRows('brain'))]).toEqual([1, -3.140625]);
});

test('streams a large tensor in blocks of whole rows that add up to it', async () => {
  const data = Float32Array.from({ length: 700 * 1000 }, (_, i) => i);
  const weights = await opened({
    'model.safetensors': safetensorsFile({ big: { ...matrix, shape: [700, 1000], data } }),
  });
  const blocks = [];
  for await (const block of weights.blocks('big')) blocks.push(Buffer.from(block.buffer));
  expect(blocks.map((block) => block.length % 4000)).toEqual([0, 0, 0]);
  expect(Buffer.concat(blocks).equals(Buffer.from(data.buffer))).toBe(true);
});

test('names a type that it cannot read', async () => {
  const weights = await opened({ 'model.safetensors': safetensorsFile({ matrix: { ...matrix, dtype: 'I32' } }) });
  await expect(weights.readRows('matrix')).rejects.toThrow(/stored as I32/);
});

test.each<[string, Files, RegExp]>([
  ['no weights', { 'pytorch_model.bin': '' }, /holds no .safetensors/],
  ['an empty file', { 'model.safetensors': '' }, /cut short/],
  ['a cut file', { 'model.safetensors': good.subarray(0, -1) }, /cut short/],
  ['a web page', { 'model.safetensors': '<html>Not found</html>' }, /does not start with/],
  ['a pointer', { 'model.safetensors': 'version https://git-lfs.github.com/spec/v1' }, /Git LFS pointer/],
  ['a header that is no JSON', { 'model.safetensors': Buffer.from(good).fill('x', 8, 9) }, /not a JSON object/],
  ['a wrong shape', { 'model.safetensors': safetensorsFile({ matrix: { ...matrix, shape: [4, 2] } }) }, /not fit/],
  ['a negative shape', { 'model.safetensors': safetensorsFile({ matrix: { ...matrix, shape: [-3, -2] } }) }, /invalid/],
  ['a missing shard', index({ matrix: 'a.safetensors' }), /a\.safetensors/],
  ['a shard elsewhere', index({ matrix: '../a.safetensors' }), /files beside it/],
  ['a tensor twice', { 'a.safetensors': good, 'b.safetensors': good }, /holds matrix too/],
])('refuses %s', async (_, files, message) => {
  await expect(opened(files)).rejects.toMatchObject({ code: 'config', message: expect.stringMatching(message) });
});
