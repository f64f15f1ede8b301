import { describe, expect, it } from 'vitest';
import { usableCores } from '../../src/models/embedded/engine/cores.js';
import { paceByLoad } from '../../src/models/embedded/llama/pace.js';

describe('usable cores', () => {
  const v1 = (quota) => ({ 'cpu/cpu.cfs_quota_us': quota, 'cpu/cpu.cfs_period_us': '100000\n' });

  it.each([
    ['no control groups', '', {}, 16],
    ['no quota', '0::/', { 'cpu.max': 'max 100000\n' }, 16],
    ["a container's quota", '0::/', { 'cpu.max': '250000 100000\n' }, 2],
    ['less than a core', '0::/', { 'cpu.max': '50000 100000\n' }, 1],
    ['a quota on a group above', '0::/a/b', { 'a/cpu.max': '300000 100000', 'a/b/cpu.max': '800000 100000' }, 3],
    ['a version 1 quota', '5:cpuset:/x\n4:cpu,cpuacct:/docker/abc', v1('400000\n'), 4],
    ['no version 1 quota', '4:cpu:/', v1('-1\n'), 16],
  ])('follow %s', (_, groups, files, expected) => {
    const read = (path) => (path === '/proc/self/cgroup' ? groups : (files[path.replace('/sys/fs/cgroup/', '')] ?? ''));
    expect(usableCores(read, 16)).toBe(expected);
  });
});

describe("llama.cpp's threads", () => {
  it('give way to other programs, and come back when those end', async () => {
    const engine = { maxThreads: 4 };
    const clocks = { wall: 0, others: 0 };
    const pace = paceByLoad(engine, 4, { cores: 4, clocks: () => ({ ...clocks }) });
    const used = [];
    for (const busyCores of [0.2, 1, 4, 0, 0]) {
      await pace(async () => {
        used.push(engine.maxThreads);
        clocks.wall += 1000;
        clocks.others += 1000 * busyCores;
      });
      expect(engine.maxThreads).toBe(4);
    }
    expect(used).toEqual([4, 4, 3, 1, 4]);
  });
});
