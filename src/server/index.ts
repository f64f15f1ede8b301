export type { Reloaded, ServiceOptions, ServicePolicies } from './open.js';
export { type ServeOptions, type Server, serve } from './serve.js';
export { type Worker, work } from './worker.js';
