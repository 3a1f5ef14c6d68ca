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
 * Takes bytes to a stream on the caller's thread, and resolves once the stream is ready for more: with an earlier
 * call's buffer, if that can be used again. Getting a fresh one takes longer than filling it.
 */
export type Relay = (output: string, bytes: Uint8Array<ArrayBuffer>) => Promise<ArrayBuffer | undefined>;

/** A task's last bytes. They get their position in its turn. */
interface LastWrite {
  task: number;
  target: number;
  bytes: Uint8Array;
  position?: number;
}

/**
 * One thread's way to outputs that all tasks write in their order. A file takes one write at a time, so rather than
 * wait for its turn or for another thread's write, a thread keeps a task's last bytes and goes on to the next task.
 */
export class OrderedWriter {
  private readonly behind = new WriteBehind();
  private owed?: LastWrite;
  private spare?: ArrayBuffer;
  private readonly targets: SharedTarget[];
  private readonly relay: Relay;
  private readonly state: SharedTaskState;
  private readonly thread: number;

  constructor(targets: SharedTarget[], relay: Relay, state: SharedTaskState, thread: number) {
    this.targets = targets;
    this.relay = relay;
    this.state = state;
    this.thread = thread;
  }

  async write(task: number, output: string, bytes: Uint8Array, last = false): Promise<void> {
    const { state, behind } = this;
    const target = this.targets.findIndex((other) => other.output === output);
    const { name, fd, seekable, isDoneAfterWrite } = this.targets[target];
    await this.flush();
    if (last && seekable) return this.writeLast({ task, target, bytes });
    // A stream that keeps a few bytes must not get a large buffer with them.
    if (fd === undefined)
      return this.stream(task, output, isDoneAfterWrite ? copyInto(this.spare, bytes) : new Uint8Array(bytes));
    await state.turnOf(task);
    if (!seekable) return writeFully(name, fd, bytes, null);
    // Once its place is reserved, the next task need not wait for the write.
    return behind.start(name, fd, bytes, state.reserve(target, bytes.length));
  }

  endTask(): Promise<void> {
    return this.behind.finish();
  }

  /** If its turn has come, reserves the place of what is owed, and writes it unless another thread is writing. */
  catchUp(evenIfBusy = false): void {
    const { owed, state } = this;
    if (!owed) return;
    if (owed.position === undefined) {
      if (!state.isTurnOf(owed.task)) return;
      owed.position = state.reserve(owed.target, owed.bytes.length);
      state.passTurn(this.thread);
    }
    if (state.isWriting && !evenIfBusy) return;
    this.owed = undefined;
    const { name, fd } = this.targets[owed.target];
    state.whileWriting(() => writeFully(name, fd as number, owed.bytes, owed.position as number));
  }

  /** Writes what is owed, however long that takes. A thread can owe only one write, and none at the end of a stage. */
  async flush(): Promise<void> {
    if (this.owed && this.owed.position === undefined) await this.state.turnOf(this.owed.task);
    this.catchUp(true);
  }

  private async stream(task: number, output: string, copy: Uint8Array<ArrayBuffer>): Promise<void> {
    await this.state.turnOf(task);
    this.spare = await this.relay(output, copy);
  }

  private async writeLast(owed: LastWrite): Promise<void> {
    this.owed = owed;
    this.state.keepTurn(this.thread, owed.task);
    this.catchUp();
    if (this.owed) owed.bytes = await this.behind.copyOf(owed.bytes);
  }
}
