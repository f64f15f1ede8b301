import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // The package's tests take minutes, and have a command of their own.
    exclude: ['**/fixtures/**', 'test/package/**'],
    // Vitest would leave one of two cores idle.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    setupFiles: ['test/setup.ts'],
    // Generous, because many tests start processes on a busy machine. No test measures speed.
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
