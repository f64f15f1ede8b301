import { beforeEach, describe, expect, it, vi } from 'vitest';
import { loadLocalModel } from '../../src/models/embedded/load.js';
import { loadModel } from '../../src/models/load-model.js';
import { scriptedDecisionModel } from '../../src/testing/index.js';

// The real loader has tests of its own. These are about what reaches it.
vi.mock('../../src/models/embedded/load.js', () => ({ loadLocalModel: vi.fn() }));
const embedded = { engine: 't5', isDefault: true } as const;
const hanging = scriptedDecisionModel(() => new Promise<never>(() => {}), { embedded });
beforeEach(() => void vi.mocked(loadLocalModel).mockReset().mockResolvedValue(hanging));

describe('loadModel with an embedded model', () => {
  it.each(['local', 'local:checker', 'local:./my.gguf'])('hands %s to its loader, with the options', async (name) => {
    const options = { env: {}, signal: new AbortController().signal, onProgress: () => {} };
    expect(await loadModel(name, options)).toMatchObject(hanging);
    expect(loadLocalModel).toHaveBeenCalledExactlyOnceWith(name, options);
  });

  it('applies a time-out, and keeps the traits', async () => {
    const model = await loadModel('local:checker', { timeout: 10 });
    expect(model.embedded).toEqual(embedded);
    await expect(model.decide({ state: {}, questions: [] })).rejects.toMatchObject({ code: 'timeout' });
  });

  it('starts no download for a wrong name, a wrong time-out or a cancelled call', async () => {
    await expect(loadModel('localhost:8000')).rejects.toThrow(/Unknown model/);
    await expect(loadModel('local', { timeout: 'soon' })).rejects.toThrow(/must be a duration/);
    await expect(loadModel('local', { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'cancelled' });
    expect(loadLocalModel).not.toHaveBeenCalled();
  });
});
