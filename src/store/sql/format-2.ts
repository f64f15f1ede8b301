import type { Migration } from './migrations.js';

/** From the first release's format to the second's, one step for each feature. */
export const FORMAT_2: readonly Migration[] = [];
