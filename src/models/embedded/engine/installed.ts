import { createRequire } from 'node:module';
import { ConfigError } from '../../../core/errors.js';
import type { EngineName } from '../hub/architecture.js';

/** Both packages carry their binaries. Their install scripts would only compile, or download CUDA libraries. */
export const INSTALL_LINE = 'npm install --ignore-scripts --save-exact node-llama-cpp@3.21.1 onnxruntime-node@1.31';

/** Throws unless the engine's package, an optional peer, can be found. It loads nothing. */
export function requireEngine(engine: EngineName): void {
  if (engine !== 'llama' && process.platform === 'darwin' && process.arch === 'x64') {
    throw new ConfigError(
      'The embedded checker needs onnxruntime-node, which has no build for an Intel Mac. Choose another judge, such as --judge-model ollama:NAME. On Apple silicon, run the arm64 build of Node.',
    );
  }
  try {
    createRequire(import.meta.url).resolve(engine === 'llama' ? 'node-llama-cpp' : 'onnxruntime-node');
  } catch (error) {
    // Any other complaint, such as that it cannot be required, comes from a package that is there.
    if ((error as NodeJS.ErrnoException).code !== 'MODULE_NOT_FOUND') return;
    throw new ConfigError(
      `The embedded models' engines are not installed. Choose a hosted model with --model, or run: ${INSTALL_LINE}`,
    );
  }
}
