export interface Repeating {
  /** Runs the task now, or again as soon as it has ended. */
  wake(): void;
  /** Resolves when the task under way has ended. */
  stop(): Promise<void>;
}

/** Runs a task at once and then after each pause, never twice at a time. A task that gives `true` has more to do. */
export function repeat(task: () => Promise<unknown>, pauseMs: number, onError: (error: unknown) => void): Repeating {
  let stopped = false;
  let woken = false;
  let endPause = (): void => {};

  async function loop(): Promise<void> {
    while (!stopped) {
      woken = false;
      const more = await task().catch(onError);
      if (more === true || woken || stopped) continue;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, pauseMs);
        endPause = () => resolve(clearTimeout(timer));
      });
    }
  }

  const looping = loop();
  return {
    wake() {
      woken = true;
      endPause();
    },
    stop() {
      stopped = true;
      endPause();
      return looping;
    },
  };
}
