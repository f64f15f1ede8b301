export { loadPolicy, type Policy, type PolicyOptions } from './load.js';
