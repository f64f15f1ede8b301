type Cleanup = (cause: string) => void;

// Detached children miss the terminal's own signals, so these are all that would otherwise have reached them.
const SIGNALS = new Set<NodeJS.Signals>(
  process.platform === 'win32' ? ['SIGINT', 'SIGTERM'] : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'],
);

const cleanups = new Set<Cleanup>();

/**
 * Calls `cleanup`, which must be synchronous, if this process is interrupted or exits before the returned function is
 * called. The application then meets the signal just as it would have without this listener.
 */
export function onInterrupt(cleanup: Cleanup): () => void {
  if (cleanups.size === 0) {
    // Going first, and leaving at once, hides this listener from libraries that count listeners to decide who exits.
    for (const signal of SIGNALS) process.prependListener(signal, handleSignal);
    process.on('exit', handleExit);
  }
  cleanups.add(cleanup);
  return () => {
    if (cleanups.delete(cleanup) && cleanups.size === 0) stopListening();
  };
}

/** Lets this process and its commands outlive SIGHUP, for a server that takes it as a call to reload. Call it first. */
export function surviveHangUps(): void {
  SIGNALS.delete('SIGHUP');
  process.on('SIGHUP', () => {});
}

function handleSignal(signal: NodeJS.Signals): void {
  cleanUp(signal);
  // Listening took away the default action, which is to end the process.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function handleExit(): void {
  cleanUp('the exit of this process');
}

function cleanUp(cause: string): void {
  // Latest first: a process ends before the files that were made for it go.
  const due = [...cleanups].reverse();
  cleanups.clear();
  for (const cleanup of due) cleanup(cause);
  stopListening();
}

function stopListening(): void {
  for (const signal of SIGNALS) process.off(signal, handleSignal);
  process.off('exit', handleExit);
}
