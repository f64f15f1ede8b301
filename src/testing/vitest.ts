import { expect } from 'vitest';
import { matchers, type VeridictMatchers } from './matchers.js';

declare module 'vitest' {
  interface Matchers<T> extends VeridictMatchers {}
}

expect.extend(matchers);
