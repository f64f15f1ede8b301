import { collectDefaultMetrics, Registry } from 'prom-client';
import { z } from 'zod';
import { type Endpoint, endpoint } from '../endpoint.js';
import { Refusal } from '../refusal.js';
import type { Monitor } from './monitor.js';

let ofProcess: Registry | undefined;

/** `GET /metrics`. */
export function metricsEndpoint({ metrics }: Monitor): Endpoint {
  return endpoint(
    {
      method: 'get',
      path: '/metrics',
      operationId: 'getMetrics',
      summary: "This process's metrics, for Prometheus",
      role: 'caller',
      answers: { 200: { description: 'The text format of Prometheus.', schema: z.string(), type: 'text/plain' } },
    },
    async (context, { service, principal }) => {
      if (principal.policies) throw new Refusal(403, 'The metrics cover every policy: send a key that is not limited.');
      for (const { name, queue } of service.policies) {
        metrics.runsInFlight.set({ policy: name }, queue.load.pending);
        metrics.runsWaiting.set({ policy: name }, queue.load.size);
      }
      const texts = await Promise.all([metrics.registry.metrics(), processMetrics().metrics()]);
      return context.body(texts.join('\n'), 200, { 'content-type': metrics.registry.contentType });
    },
  );
}

// Its collectors cannot be stopped, so a process has one set, started by the first scrape.
function processMetrics(): Registry {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess });
  }
  return ofProcess;
}
