// Opening a named pipe blocks until its other end is opened, on a thread that Node cannot stop even to exit.

import { closeSync, constants, createReadStream, createWriteStream, openSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { attempt } from "../../errors/errors.ts";
import type { FileStatus } from "../file-system.ts";

const openNonBlocking = (path: string): number => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);

export function isPipe({ mode }: FileStatus): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFIFO;
}

/** Reads a pipe or a device. On Linux a pipe is read through the event loop, so that destroying the stream ends any wait. */
export function readSpecialFile(status: FileStatus): Readable {
  const { path } = status;
  // On other systems, a non-blocking read may report the end of the pipe before a writer has opened it.
  if (!isPipe(status) || process.platform !== "linux") return createReadStream(path);
  const { Socket } = process.getBuiltinModule("node:net");
  return new Socket({ fd: attempt(`read ${path}`, () => openNonBlocking(path)), writable: false });
}

/** Opens a pipe for writing. `release` unblocks the open if no reader has connected. */
export function writePipe(path: string): { stream: Writable; release(): void } {
  const stream = createWriteStream(path);
  const release = (): void => {
    if (!stream.pending || stream.closed) return;
    try {
      const reader = openNonBlocking(path);
      stream.once("close", () => closeSync(reader));
    } catch {
      // Do not hide the error that ended the run.
    }
  };
  return { stream, release };
}
