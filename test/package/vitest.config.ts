import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    globalSetup: ['test/package/sources.ts'],
    setupFiles: ['test/setup.ts'],
    // One file installs while another computes.
    maxWorkers: 3,
    testTimeout: 300_000,
    hookTimeout: 600_000,
    teardownTimeout: 60_000,
  },
});
