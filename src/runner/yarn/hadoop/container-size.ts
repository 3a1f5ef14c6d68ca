import { MB } from "../../../errors/sizes.ts";
import { type Settings, setting } from "../../../fs/hdfs/configuration.ts";

// YARN ends a container whose processes together exceed its size, or reserve more address space than 2.1 times that.
// Left to their defaults, a JVM and Node each reserve over a gigabyte, so both are told to reserve less.

/** Options for every JVM that we start. They run for seconds and mostly copy bytes, so they are tuned to start fast. */
export const JAVA_OPTIONS = [
  "-XX:+IgnoreUnrecognizedVMOptions", // Java 8 has no --add-opens
  "--add-opens=java.base/java.lang=ALL-UNNAMED",
  "-XX:+DisplayVMOutputToStderr", // YARN reports only standard error when a JVM cannot start
  "-XX:+UseSerialGC",
  "-XX:TieredStopAtLevel=1",
  "-XX:CompressedClassSpaceSize=64m",
  "-XX:ReservedCodeCacheSize=48m",
].join(" ");

/** Each of glibc's arenas after the first reserves 64 MB, and by default there are eight for every core. */
export const CONTAINER_VARIABLE = "MALLOC_ARENA_MAX=1";

/** Without it, a WebAssembly memory reserves several gigabytes. */
export const NODE_OPTIONS = "--disable-wasm-trap-handler";

export const TASK_JAVA_HEAP_MB = 192;
export const SORT_BUFFER_MB = 64;
const JAVA_RESIDENT_MB = TASK_JAVA_HEAP_MB + 128;
/** Java 25 was measured to reserve 410 MB in addition to its heap. */
const JAVA_VIRTUAL_MB = TASK_JAVA_HEAP_MB + 450;
/**
 * Node 26 with one worker thread was measured to reserve 1,490 MB beside its heap and its kernels. The small kernel
 * that finds a slice's first line and the heap together take up to 56 MB more than the task's memory.
 */
const NODE_IDLE_VIRTUAL_MB = 1600;
const DEFAULT_VIRTUAL_RATIO = 2.1;
const DEFAULT_STEP_MB = 1024;

/** The container for a task whose Node process may hold `memory` bytes. */
export function taskContainerMb(memory: number, settings: Settings): number {
  const nodeMb = memory / MB;
  if (setting(settings, "yarn.nodemanager.vmem-check-enabled") === "false") return Math.ceil(JAVA_RESIDENT_MB + nodeMb);
  const ratio = Number(setting(settings, "yarn.nodemanager.vmem-pmem-ratio")) || DEFAULT_VIRTUAL_RATIO;
  // The kernel's memory is reserved in full, in addition to the heap.
  const virtualMb = JAVA_VIRTUAL_MB + NODE_IDLE_VIRTUAL_MB + 2 * nodeMb;
  return Math.ceil(Math.max(JAVA_RESIDENT_MB + nodeMb, virtualMb / ratio));
}

/** The scheduler rounds a request up to a multiple of its minimum allocation. */
export function grantedMb(askedMb: number, settings: Settings): number {
  const step = Number(setting(settings, "yarn.scheduler.minimum-allocation-mb")) || DEFAULT_STEP_MB;
  return Math.ceil(askedMb / step) * step;
}

/** The application master's heap holds a record of every task. */
export function masterSize(tasks: number): { containerMb: number; heapMb: number } {
  const containerMb = 1024 * (1 + Math.floor(tasks / 5000));
  return { containerMb, heapMb: containerMb - 400 };
}
