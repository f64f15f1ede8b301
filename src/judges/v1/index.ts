// Version 1 of the judges that read language, as it was first released. It is never tuned again.
export { sentenceChecks } from './grounded/grounded.js';
export { retrievalChecks } from './relevant/context-relevant.js';
export { relevanceChecks } from './relevant/relevant.js';
export { supportVerdict } from './support/narrow-judge.js';
