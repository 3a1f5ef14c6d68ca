// V8 aborts the whole process if a new thread cannot reserve its address space, so that is checked first.
import { existsSync, readFileSync } from "node:fs";
import { EnvironmentError } from "../../errors/errors.ts";
import { KB, MB } from "../../errors/sizes.ts";

/** For a thread's compiled code. By default V8 reserves eight times as much, which `ulimit -v` and YARN count. */
export const CODE_RANGE_MB = 64;
/** A thread of Node 26 was measured to reserve 520 MB in all. */
const THREAD_BYTES = 600 * MB;

/** Does nothing except on Linux, where /proc gives the limit. */
export function assertAddressSpaceFor(threads: number): void {
  const figure = (file: string, label: RegExp): number => Number(label.exec(readFileSync(file, "utf8"))?.[1]);
  const limit = existsSync("/proc/self/limits") && figure("/proc/self/limits", /Max address space +(\d+)/);
  if (limit && figure("/proc/self/status", /VmSize:\s+(\d+)/) * KB + threads * THREAD_BYTES > limit) {
    throw new EnvironmentError(
      "there is too little address space for another thread; raise ulimit -v or lower --threads",
    );
  }
}
