import { write } from "node:fs";
import { systemError } from "../../errors/errors.ts";

/**
 * Writes in the background while a task makes its next rows. A task with much output holds up all later ones,
 * so without this their cores would stand idle.
 */
export class WriteBehind {
  private buffer = Buffer.alloc(0);
  private pending?: Promise<Error | undefined>;

  /** The caller may reuse `bytes` once this resolves. */
  async start(name: string, fd: number, bytes: Uint8Array, position: number): Promise<void> {
    const size = (await this.copyOf(bytes)).length;
    this.pending = new Promise((resolve) => {
      const from = (done: number): void =>
        write(fd, this.buffer, done, size - done, position + done, (error, count) => {
          if (error || done + count === size) resolve(error ? systemError(`write ${name}`, error) : undefined);
          else from(done + count);
        });
      from(0);
    });
  }

  /** A copy that lasts until the next one, or the next write. */
  async copyOf(bytes: Uint8Array): Promise<Uint8Array> {
    await this.finish();
    // Sinks overshoot their limit by a row, so a little room spares most reallocations.
    if (bytes.length > this.buffer.length) this.buffer = Buffer.allocUnsafe(Math.ceil(bytes.length * 1.05));
    this.buffer.set(bytes);
    return this.buffer.subarray(0, bytes.length);
  }

  async finish(): Promise<void> {
    const error = await this.pending;
    this.pending = undefined;
    if (error) throw error;
  }
}
