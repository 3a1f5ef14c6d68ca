import { writeFully } from "../../fs/local/descriptor.ts";
import type { SharedTaskState } from "./shared-task-state.ts";
import { copyInto, WriteBehind } from "./write-behind.ts";

/** A shared output as a thread knows it. Without a descriptor, only the caller's thread can write to it. */
export interface SharedTarget {
  output: string;
  name: string;
  fd?: number;
  seekable?: boolean;
  isDoneAfterWrite?: boolean;
}

/**
 * Sends bytes to a stream on the caller's thread, and resolves once the stream is ready for more. The result is an
 * earlier call's buffer if that can be reused, since allocating a new one takes longer than filling it.
 */
export type StreamWriter = (output: string, bytes: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer | undefined>;

/** A task's final write. Its position is reserved when the task's turn comes. */
interface LastWrite {
  task: number;
  target: number;
  bytes: Uint8Array;
  position?: number;
}

/**
 * Writes one thread's bytes to the shared outputs, in task order. A file takes one write at a time, so rather than
 * wait for its turn or for another thread's write, a thread defers a task's final write and starts the next task.
 */
export class OrderedWriter {
  private readonly behind = new WriteBehind();
  private deferred?: LastWrite;
  private spare?: ArrayBuffer;
  private readonly targets: SharedTarget[];
  private readonly writeStream: StreamWriter;
  private readonly state: SharedTaskState;
  private readonly thread: number;
  private readonly largestCopy: number;

  /** A write to a file of over `largestCopy` bytes is neither deferred nor done in the background. */
  constructor(
    targets: SharedTarget[],
    writeStream: StreamWriter,
    state: SharedTaskState,
    thread: number,
    largestCopy = Number.POSITIVE_INFINITY,
  ) {
    this.largestCopy = largestCopy;
    this.targets = targets;
    this.writeStream = writeStream;
    this.state = state;
    this.thread = thread;
  }

  async write(task: number, output: string, bytes: Uint8Array, last = false): Promise<void> {
    const { state, behind } = this;
    const target = this.targets.findIndex((other) => other.output === output);
    const { name, fd, seekable, isDoneAfterWrite } = this.targets[target];
    await this.flush();
    const mayCopy = bytes.length <= this.largestCopy;
    if (last && seekable && mayCopy) return this.writeLast({ task, target, bytes });
    // A stream that keeps a few bytes must not get a large buffer with them.
    if (fd === undefined)
      return this.stream(task, output, isDoneAfterWrite ? copyInto(this.spare, bytes) : new Uint8Array(bytes));
    await state.turnOf(task);
    if (!seekable) return writeFully(name, fd, bytes, null);
    // Once its place is reserved, the next task need not wait for the write.
    const position = state.reserve(target, bytes.length);
    return mayCopy ? behind.start(name, fd, bytes, position) : writeFully(name, fd, bytes, position);
  }

  endTask(): Promise<void> {
    return this.behind.finish();
  }

  /** Once its turn has come, reserves the deferred write's position, and writes it unless another thread is writing. */
  tryDeferredWrite(evenIfBusy = false): void {
    const { deferred, state } = this;
    if (!deferred) return;
    if (deferred.position === undefined) {
      if (!state.isTurnOf(deferred.task)) return;
      deferred.position = state.reserve(deferred.target, deferred.bytes.length);
      state.passTurn(this.thread);
    }
    if (state.isWriting && !evenIfBusy) return;
    this.deferred = undefined;
    const { name, fd } = this.targets[deferred.target];
    state.whileWriting(() => writeFully(name, fd as number, deferred.bytes, deferred.position as number));
  }

  /** Waits until the deferred write is done. A thread can defer only one write, and none past the end of a stage. */
  async flush(): Promise<void> {
    if (this.deferred && this.deferred.position === undefined) await this.state.turnOf(this.deferred.task);
    this.tryDeferredWrite(true);
  }

  private async stream(task: number, output: string, copy: Uint8Array<ArrayBuffer>): Promise<void> {
    await this.state.turnOf(task);
    this.spare = await this.writeStream(output, copy);
  }

  private async writeLast(deferred: LastWrite): Promise<void> {
    this.deferred = deferred;
    this.state.keepTurn(this.thread, deferred.task);
    this.tryDeferredWrite();
    if (this.deferred) deferred.bytes = await this.behind.copyOf(deferred.bytes);
  }
}
