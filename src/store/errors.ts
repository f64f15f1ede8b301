import { VeridictError } from '../core/errors.js';

export type StoreErrorCode =
  /** The database cannot be reached or is busy. The same call may succeed later. */
  | 'store_unavailable'
  /** The database refused a statement, as when its disk is full. */
  | 'store_failed'
  | 'not_found'
  | 'already_decided'
  /** The run is not in a state that allows this. */
  | 'not_now'
  /** An idempotency key came again with another request. */
  | 'key_reused'
  | 'queue_full';

/** A call to the store failed. Its message holds no password and no stored text. */
export class StoreError extends VeridictError {
  override name = 'StoreError';
  declare readonly code: StoreErrorCode;

  // It takes no cause, since a driver's error can hold the connection's settings.
  constructor(code: StoreErrorCode, message: string) {
    super(code, message);
  }
}
