import { Session } from "node:inspector";

/** The exit code of a thread whose heap is full. It is too high to be confused with an ordinary exit code. */
export const HEAP_FULL_EXIT = 0x4ea9;

/**
 * Makes this thread exit when its heap is full. Node does that too, but leaves V8 only 16 MB to get there, so a
 * large array or Map that grows at the limit aborts the whole process. For a debugger V8 quadruples the limit.
 */
export function guardHeap(): void {
  if (!process.features.inspector) return;
  const session = new Session();
  session.connect();
  session.on("Debugger.paused", ({ params }) => {
    if (params.reason === "OOM") process.exit(HEAP_FULL_EXIT);
  });
  session.post("Debugger.enable");
}
