import { spawn } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { modelJudge } from '../../src/judges/criteria/model-judge.js';
import { loadModel } from '../../src/models/load-model.js';
import type { ChatModel } from '../../src/models/model.js';
import { programIn } from '../support/programs.js';
import { realModel } from '../support/real-models.js';

const program = programIn('VERIDICT_TEST_LLAMA_SERVER', "llama.cpp's llama-server");
const weights = program && (await realModel('llama'));

describe.skipIf(!weights)('openai: against a real llama.cpp server', () => {
  const messages = [{ role: 'user', content: 'What is the capital of France?' }] as const;
  let baseURL: string;
  let model: ChatModel;
  let stop: () => void;

  beforeAll(async () => {
    const flags = ['--model', weights.path, '--host', '127.0.0.1', '--port', '0', '--ctx-size', '1024'];
    const server = spawn(program, [...flags, '--parallel', '1', '--threads', '1', '--offline']);
    stop = () => server.kill('SIGKILL');
    let log = '';
    baseURL = await new Promise((resolve, reject) => {
      server.on('error', reject).on('exit', () => reject(new Error(`llama-server ended:\n${log}`)));
      for (const output of [server.stdout, server.stderr]) {
        output.on('data', (chunk) => {
          log += chunk;
          const address = /listening on (http:\S+:\d+)\s/.exec(log)?.[1];
          if (address) resolve(`${address}/v1`);
        });
      }
    });
    model = await loadModel('openai:smol', { baseURL, env: {}, timeout: '2m' });
  }, 120_000);
  afterAll(() => stop?.());

  test('answers, and streams the same answer in pieces', async () => {
    const request = { messages, temperature: 0, maxOutputTokens: 30, sampling: { stop: ['.'] } };
    const reply = await model.chat(request);
    expect(reply).toMatchObject({ text: expect.stringContaining('Paris'), finish: 'stop' });
    const pieces: string[] = [];
    const streamed = await model.chat(request, { onText: (piece) => pieces.push(piece) });
    expect(pieces.length).toBeGreaterThan(1);
    expect([pieces.join(''), streamed.text]).toEqual([reply.text, reply.text]);
    expect(streamed.usage.outputTokens).toBeGreaterThan(1);
  }, 120_000);

  test('reports a reply that was cut off, and a prompt that does not fit', async () => {
    expect((await model.chat({ messages, temperature: 0, maxOutputTokens: 2 })).finish).toBe('length');
    const long = [{ role: 'user', content: 'word '.repeat(3000) }] as const;
    await expect(model.chat({ messages: long })).rejects.toMatchObject({ code: 'context_too_long' });
  }, 120_000);

  test('is held to a schema', async () => {
    const schema = { type: 'object', properties: { city: { enum: ['Paris'] } }, required: ['city'] };
    const { text } = await model.chat({ messages, temperature: 0, schema: { ...schema, additionalProperties: false } });
    expect(JSON.parse(text)).toEqual({ city: 'Paris' });
  }, 120_000);

  test('gives a verdict by its logprobs', async () => {
    const decider = await loadModel('openai-logprobs:smol', { baseURL, env: {} });
    const judgment = await modelJudge(decider, { criteria: ['Names a city.'] }).evaluate({ output: 'Paris.' });
    expect(['PASS', 'FAIL', 'ABSTAIN'], judgment.reasoning).toContain(judgment.status);
  }, 120_000);
});
