import { writeFully } from "../../fs/temp-file.ts";
import type { Board } from "./board.ts";
import type { WriteBehind } from "./write-behind.ts";

/** A shared output as a lane knows it. Without a descriptor, only the caller's thread can write to it. */
export interface SharedTarget {
  output: string;
  name: string;
  fd?: number;
  seekable?: boolean;
}

/** Takes bytes to a stream on the caller's thread, and resolves once the stream is ready for more. */
export type Relay = (output: string, bytes: Uint8Array<ArrayBuffer>) => Promise<void>;

/** One task's way to outputs that all tasks write in their order. */
export class OrderedWriter {
  constructor(
    private readonly targets: SharedTarget[],
    private readonly relay: Relay,
    private readonly behind: WriteBehind,
    private readonly board: Board,
    private readonly lane: number,
    private readonly task: number,
  ) {}

  async write(output: string, bytes: Uint8Array, last = false): Promise<void> {
    const { board } = this;
    const index = this.targets.findIndex((target) => target.output === output);
    const { name, fd, seekable } = this.targets[index];
    await board.turnOf(this.task);
    if (fd === undefined) return this.relay(output, new Uint8Array(bytes));
    if (!seekable) return writeFully(name, fd, bytes, null);
    // Once its place is reserved, the next task need not wait for the write.
    const position = board.reserve(index, bytes.length);
    if (!last) return this.behind.start(name, fd, bytes, position);
    board.passTurn(this.lane);
    writeFully(name, fd, bytes, position);
  }

  close(): Promise<void> {
    return this.behind.finish();
  }
}
