import { write } from "node:fs";
import { systemError } from "../../errors/errors.ts";

/** A task's writes are similar in size, so a little extra room usually lets the buffer be reused. */
const GROWTH_FACTOR = 1.05;

/** A copy at the start of `buffer`, or of a new one if that is too small. */
export function copyInto(buffer: ArrayBuffer | undefined, bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const fits = buffer && buffer.byteLength >= bytes.length;
  const room = fits ? buffer : new ArrayBuffer(Math.ceil(bytes.length * GROWTH_FACTOR));
  const copy = new Uint8Array(room, 0, bytes.length);
  copy.set(bytes);
  return copy;
}

/**
 * Writes in the background while a task makes its next rows. A task with much output holds up all later ones,
 * so without this their cores would stand idle.
 */
export class WriteBehind {
  private buffer?: ArrayBuffer;
  private pending?: Promise<Error | undefined>;

  /** The caller may reuse `bytes` once this resolves. */
  async start(name: string, fd: number, bytes: Uint8Array, position: number): Promise<void> {
    const copy = await this.copyOf(bytes);
    const size = copy.length;
    this.pending = new Promise((resolve) => {
      const from = (done: number): void =>
        write(fd, copy, done, size - done, position + done, (error, count) => {
          if (error || done + count === size) resolve(error ? systemError(`write ${name}`, error) : undefined);
          else from(done + count);
        });
      from(0);
    });
  }

  /** Returns a copy that is valid until the next call of `copyOf` or `start`. */
  async copyOf(bytes: Uint8Array): Promise<Uint8Array> {
    await this.finish();
    const copy = copyInto(this.buffer, bytes);
    // This frees a buffer that has become too small, which V8 would keep for a long time.
    if (this.buffer !== copy.buffer) this.buffer?.transfer(0);
    this.buffer = copy.buffer;
    return copy;
  }

  async finish(): Promise<void> {
    const error = await this.pending;
    this.pending = undefined;
    if (error) throw error;
  }
}
