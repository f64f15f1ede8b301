// The program of an engine process. It loads only the engine that it is asked for.
import { usableCores } from './cores.js';
import type { Engine } from './engine.js';
import { hostEngine } from './host.js';
import type { EngineSpec } from './protocol.js';

async function open({ engine, path, contextSize, threads }: EngineSpec): Promise<Engine> {
  const cores = usableCores();
  if (engine === 't5') return (await import('../t5/engine.js')).openT5(path, { threads, cores });
  if (engine === 'bert') return (await import('../bert/encoder.js')).openEncoder(path, { threads, cores });
  if (engine === 'deberta') return (await import('../bert/entailment.js')).openEntailment(path, { threads, cores });
  return (await import('../llama/engine.js')).openLlama(path, { contextSize, threads, cores });
}

hostEngine(async (spec) => {
  const engine = await open(spec);
  return spec.englishOnly ? (await import('./english-only.js')).englishOnly(engine) : engine;
});
