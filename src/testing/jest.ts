import type {} from 'expect';
import { matchers, type VeridictMatchers } from './matchers.js';

// For `expect` from @jest/globals.
declare module 'expect' {
  interface Matchers<R, T> extends VeridictMatchers {}
}

// For the global `expect`, as @types/jest declares it.
declare global {
  namespace jest {
    interface Matchers<R, T> extends VeridictMatchers {}
  }
}

// Under `injectGlobals: false` there is none, and the user passes `matchers` to `expect.extend`.
(globalThis as { expect?: { extend(added: object): void } }).expect?.extend(matchers);

export { matchers };
