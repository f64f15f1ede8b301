import { expect } from 'vitest';
import { matchers, type VeridictMatchers } from './matchers.js';

declare module 'vitest' {
  interface Assertion<T> extends VeridictMatchers {}
}

expect.extend(matchers);

export { matchers };
