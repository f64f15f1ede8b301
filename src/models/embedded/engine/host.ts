import { Worker } from 'node:worker_threads';
import type { Engine } from './engine.js';
import { type EngineSpec, type Order, type Report, sendable } from './protocol.js';

/** On a thread of its own, because an engine that blocks the main one would not notice that its parent has gone. */
const WATCH_PARENT = `
  const { workerData: parent } = require('node:worker_threads');
  setInterval(() => process.ppid === parent || process.kill(process.pid, 'SIGKILL'), 1000);`;

/** Makes this process serve its parent's orders with the engine that `open` gives, for as long as the parent lives. */
export function hostEngine(open: (spec: EngineSpec) => Promise<Engine>): void {
  // A parent that was told to stop may still need its engine to finish the requests in hand.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
  // An orderly exit would wait for native work in progress.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  new Worker(WATCH_PARENT, { eval: true, workerData: process.ppid }).unref();

  let engine: Engine | undefined;
  let current = new AbortController();

  const carryOut = async (order: Exclude<Order, { type: 'cancel' }>): Promise<unknown> => {
    current = new AbortController();
    if (order.type === 'open') {
      engine = await open(order.spec);
      return undefined;
    }
    if (order.type === 'decide' && engine) return engine.decide(order.request, current.signal);
    if (order.type === 'chat' && engine?.chat) {
      const onText = order.streams ? (text: string) => report({ type: 'text', text }) : undefined;
      return engine.chat(order.request, current.signal, onText);
    }
    throw new Error(`it cannot ${order.type}`);
  };
  const report = (message: Report): void => void process.send?.(message);

  process.on('message', (order: Order) => {
    if (order.type === 'cancel') return current.abort();
    carryOut(order).then(
      (value) => report({ type: 'done', value }),
      (error: unknown) => report({ type: 'failed', error: sendable(error) }),
    );
  });
}
