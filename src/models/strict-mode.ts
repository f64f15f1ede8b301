import { isRecord } from '../core/record.js';

/** OpenAI's strict mode refuses an object with optional or unlisted properties, which a user's own schema may have. */
export function fitsStrictMode(node: unknown): boolean {
  if (typeof node !== 'object' || node === null) return true;
  if (isRecord(node) && (node.type === 'object' || (Array.isArray(node.type) && node.type.includes('object')))) {
    const required = Array.isArray(node.required) ? node.required : [];
    const names = Object.keys(node.properties ?? {});
    if (node.additionalProperties !== false || !names.every((name) => required.includes(name))) return false;
  }
  return Object.values(node).every(fitsStrictMode);
}
