import { DataError, EnvironmentError, JobError, MrjoinError, UsageError } from "./errors.ts";

/** An error as JSON, for its way out of a thread or a container. */
export interface PackedError {
  name: string;
  message: string;
  stack?: string;
  file?: string;
  line?: number;
  code?: string;
  cause?: PackedError;
}

const CLASSES = { MrjoinError, UsageError, DataError, EnvironmentError, JobError };

export function packError(error: unknown): PackedError {
  if (!(error instanceof Error)) return { name: "Error", message: String(error), stack: "" };
  const { name, message, stack, file, line, code, cause } = error as Error & PackedError;
  const hasCause = error instanceof MrjoinError && cause !== undefined;
  return { name, message, stack, file, line, code, cause: hasCause ? packError(cause) : undefined };
}

export function unpackError({ cause, ...fields }: PackedError): Error {
  const error = Reflect.construct(Error, [], CLASSES[fields.name as keyof typeof CLASSES] ?? Error);
  if (cause) error.cause = unpackError(cause);
  return Object.assign(error, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)));
}
