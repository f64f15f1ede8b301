import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['**/fixtures/**'],
    setupFiles: ['test/setup.ts'],
    // Generous, because many tests start processes on a busy machine. No test measures speed.
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
