import { DataError, EnvironmentError, JobError, MrjoinError, UsageError } from "./errors.ts";

/** An error as JSON, so that it can be sent from a thread or a container. */
export interface SerializedError {
  name: string;
  message: string;
  stack?: string;
  file?: string;
  line?: number;
  code?: string;
  cause?: SerializedError;
}

const CLASSES = { MrjoinError, UsageError, DataError, EnvironmentError, JobError };

export function serializeError(error: unknown): SerializedError {
  if (!(error instanceof Error)) return { name: "Error", message: String(error), stack: "" };
  const { name, message, stack, file, line, code, cause } = error as Error & SerializedError;
  const hasCause = error instanceof MrjoinError && cause !== undefined;
  return { name, message, stack, file, line, code, cause: hasCause ? serializeError(cause) : undefined };
}

export function deserializeError({ cause, ...fields }: SerializedError): Error {
  const error = Reflect.construct(Error, [], CLASSES[fields.name as keyof typeof CLASSES] ?? Error);
  if (cause) error.cause = deserializeError(cause);
  return Object.assign(error, Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)));
}
