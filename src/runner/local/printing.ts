// Carries what user code prints from its thread to the caller's. Node's own way keeps all of it in the thread's heap
// until the thread is idle and the reader is ready. Here the thread blocks instead, as a process does on a full pipe.
import type { MessagePort } from "node:worker_threads";
import { KB } from "../../errors/sizes.ts";

const MOST_UNWRITTEN_BYTES = 512 * KB;
/** About what a message takes beside its text. */
const MESSAGE_BYTES = 128;

export interface Printed {
  stream: "stdout" | "stderr";
  chunk: string | Uint8Array;
  encoding: BufferEncoding;
}

/** One counter that both threads share: the bytes that were printed and are not yet written. */
export type PrintBacklog = Int32Array<SharedArrayBuffer>;

export function createPrintBacklog(): PrintBacklog {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

/** On the worker's thread: takes over the writing of its standard output and error. */
export function sendPrints(port: MessagePort, backlog: PrintBacklog): void {
  function send(printed: Printed): void {
    const size = sizeOf(printed);
    let bytes = Atomics.add(backlog, 0, size) + size;
    port.postMessage(printed);
    for (; bytes > MOST_UNWRITTEN_BYTES; bytes = Atomics.load(backlog, 0)) Atomics.wait(backlog, 0, bytes);
  }

  for (const stream of ["stdout", "stderr"] as const) {
    process[stream]._writev = (chunks, done) => {
      // A small Buffer is a part of a pool, all of which would be copied.
      for (const { chunk, encoding } of chunks)
        send({ stream, chunk: typeof chunk === "string" ? chunk : new Uint8Array(chunk), encoding });
      done();
    };
  }
}

/** On the caller's thread: writes what a worker sent. */
export function writePrinted(printed: Printed, backlog: PrintBacklog): void {
  const size = sizeOf(printed);
  process[printed.stream].write(printed.chunk, printed.encoding, () => {
    // Waking the worker for every line would be slow.
    if (Atomics.sub(backlog, 0, size) - size <= MOST_UNWRITTEN_BYTES / 2) Atomics.notify(backlog, 0);
  });
}

function sizeOf({ chunk }: Printed): number {
  return chunk.length + MESSAGE_BYTES;
}
