import { JobError, MrjoinError } from "../../errors/errors.ts";

/** Says where user code was when it threw. `place` is like "cities.txt:7: CityMapper.map()". */
export function failedAt(place: string, cause: unknown): Error {
  // A full disk or a broken comparator is not the fault of the record at hand.
  if (cause instanceof MrjoinError && (cause.cause !== undefined || cause.name === "DataError")) return cause;
  const message =
    cause instanceof Error && (cause.name === "Error" || cause instanceof MrjoinError) ? cause.message : String(cause);
  return new JobError(`${place} failed: ${message}`, { cause });
}

/** Runs a user's constructor, `setup` or `cleanup`. */
export async function step<T>(place: string, call: () => T | Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw failedAt(place, cause);
  }
}
