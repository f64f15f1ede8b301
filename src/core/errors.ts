/** The base of every error that Veridict raises on purpose. Its message is one line: the cause, then the remedy. */
export class VeridictError extends Error {
  override name = 'VeridictError';
  /** A stable word for programs, such as `timeout`. An `ERROR` judgment carries it as `code`. */
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Wrong configuration or input, which no retry can mend. */
export class ConfigError extends VeridictError {
  override name = 'ConfigError';

  constructor(message: string, options?: ErrorOptions) {
    super('config', message, options);
  }
}

/** A model was given text that it is not fit to judge. A judge that meets this error abstains. */
export class UnreadableTextError extends VeridictError {
  override name = 'UnreadableTextError';

  constructor(message: string) {
    super('unreadable_text', message);
  }
}

/** The message of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  try {
    return thrown instanceof Error ? String(thrown.message || thrown.name) : String(thrown);
  } catch {
    return 'a value that cannot be printed';
  }
}

/** Throws `ConfigError` unless `value` is a whole number of at least `min`. */
export function requireWholeNumber(what: string, value: unknown, min: number): void {
  if (!Number.isSafeInteger(value) || (value as number) < min) {
    throw new ConfigError(`${what} must be a whole number of at least ${min}, not ${messageOf(value)}.`);
  }
}

/** Throws `ConfigError` unless `value` lies in 0..1. */
export function requireFraction(what: string, value: unknown): void {
  if (typeof value !== 'number' || !(value >= 0 && value <= 1)) {
    throw new ConfigError(`${what} must be a number from 0 to 1, not ${messageOf(value)}.`);
  }
}
