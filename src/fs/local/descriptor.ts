// Reads and writes that loop until all bytes are transferred. `name` is the file's name in error messages.
import { readSync, writeSync } from "node:fs";
import { attempt, DataError } from "../../errors/errors.ts";

export function changedError(name: string): DataError {
  return new DataError(name, undefined, "changed while it was being read; run again when nothing writes to it");
}

export function readFully(name: string, fd: number, into: Uint8Array, position: number): void {
  for (let done = 0; done < into.length; ) {
    const count = attempt(`read ${name}`, () => readSync(fd, into, done, into.length - done, position + done));
    if (count === 0) throw changedError(name);
    done += count;
  }
}

/** Writes at `position`, or at the file's own position if that is null. */
export function writeFully(name: string, fd: number, bytes: Uint8Array, position: number | null): void {
  for (let done = 0; done < bytes.length; ) {
    const at = position === null ? null : position + done;
    done += attempt(`write ${name}`, () => writeSync(fd, bytes, done, bytes.length - done, at));
  }
}
