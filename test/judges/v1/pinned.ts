import * as latest from '../../../src/index.js';

const FIRST = { promptVersion: 1 };

export const grounded = (model, options = {}) => latest.grounded(model, { ...FIRST, ...options });
export const relevant = (model, options = {}) => latest.relevant(model, { ...FIRST, ...options });
export const contextRelevant = (model, options = {}) => latest.contextRelevant(model, { ...FIRST, ...options });
export const supportPreset = (options) => latest.supportPreset({ ...FIRST, ...options });
