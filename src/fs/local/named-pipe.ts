// Opening a named pipe waits for its other end on a thread that Node cannot stop, not even to exit.

import { closeSync, constants, createReadStream, createWriteStream, openSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { attempt } from "../../errors/errors.ts";
import type { FileStatus } from "../file-system.ts";

const openAtOnce = (path: string): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

export function isPipe({ mode }: FileStatus): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFIFO;
}

/** Reads a pipe or a device. On Linux a pipe is read through the event loop, so that destroying the stream ends any wait. */
export function readSpecialFile(status: FileStatus): Readable {
  const { path } = status;
  // Elsewhere, a pipe that is opened without waiting may seem to have ended before its writer has come.
  if (!isPipe(status) || process.platform !== "linux") return createReadStream(path);
  const { Socket } = process.getBuiltinModule("node:net");
  return new Socket({ fd: attempt(`read ${path}`, () => openAtOnce(path)), writable: false });
}

/** The stream, and what ends its wait for a reader that never came. */
export function writePipe(path: string): { stream: Writable; release(): void } {
  const stream = createWriteStream(path);
  const release = (): void => {
    if (!stream.pending || stream.closed) return;
    try {
      const reader = openAtOnce(path);
      stream.once("close", () => closeSync(reader));
    } catch {
      // The error that ended the run matters more.
    }
  };
  return { stream, release };
}
