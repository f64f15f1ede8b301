import { inject } from 'vitest';
import { testReadmeLine } from './with-engines.js';

testReadmeLine(inject('sources').git);
