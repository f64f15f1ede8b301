import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** A request that is answered with this status and `{ message }`. */
export class Refusal extends Error {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string) {
    super(message);
    this.status = status;
  }
}
